import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { Browser } from "playwright-core";
import { afterAll, beforeAll, describe, expect, onTestFinished } from "vitest";
import { compareVariants } from "../../src/analysis/compare/compare-variants.ts";
import { RunTable } from "../../src/analysis/run-table.ts";
import { summaryOf } from "../../src/analysis/summarize.ts";
import { run } from "../../src/index.ts";
import { RunStore } from "../../src/runlog/store.ts";
import { startViewer } from "../../src/viewer/server.ts";
import { renderHtml } from "../../src/viewer/static-report.ts";
import { BROWSER_NAMES, browserPath, launchBrowser } from "../support/browser.ts";
import { scratchFolder } from "../support/project.ts";

let browser: Browser;

/** A suite in each real browser: `-t Firefox` picks one. Under CI, a missing browser fails it. */
export function describeInBrowser(name, suite) {
  for (const browserName of BROWSER_NAMES) {
    const isSkipped = !browserPath(browserName) && !process.env.CI;
    if (isSkipped) console.warn(`Skipped "${name}" in ${browserName}, which is not on PATH.`);
    describe.skipIf(isSkipped)(`${name} [${browserName}]`, () => {
      beforeAll(async () => {
        browser = await launchBrowser(browserName);
      });
      afterAll(() => browser?.close());
      suite();
    });
  }
}

/** An empty store, with ways to fill it and to show it. */
export function workspace() {
  const store = new RunStore(scratchFolder());
  return {
    store,
    /** Gives the run's id, even if it is invalid. */
    add: (evaluation, options = {}): Promise<string> =>
      run(evaluation, { dir: store.folder, ...options }).then(
        ({ id }) => id,
        (error) => error.run?.id ?? Promise.reject(error),
      ),
    async serve(options = {}) {
      const viewer = await startViewer({ store, ...options });
      onTestFinished(viewer.close);
      return viewer.url;
    },
    /** A static report, in which the first run is compared with the others of its evaluation. */
    html(...ids) {
      const runs = ids
        .map((id) => store.open(id))
        .map((log) => ({ summary: summaryOf(log), table: RunTable.read(log) }));
      const variants = runs.filter(({ summary }) => summary.evaluation === runs[0]?.summary.evaluation);
      return renderHtml({ runs: runs.map(({ summary }) => summary), comparisons: compareVariants(variants) }).join("");
    },
    async report() {
      const path = join(store.folder, "report.html");
      const ids = store.readable().map(({ id }) => id);
      writeFileSync(path, this.html(...ids.reverse()));
      return pathToFileURL(path).href;
    },
  };
}

/** Opens a page. The test fails if it throws, breaks its own policy, or asks any other address for anything. */
export async function open(url, options = {}) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 900 }, ...options });
  const faults: string[] = [];
  page.setDefaultTimeout(20_000);
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => /Content Security Policy/.test(message.text()) && faults.push(message.text()));
  page.on("request", (request) => request.url().startsWith(url.split("#")[0]) || faults.push(request.url()));
  onTestFinished(async () => {
    await page.close();
    expect(faults).toEqual([]);
  });
  await page.goto(url);
  return page;
}

/** `expect`, retried until the element's text fits. White space counts as one space; Firefox puts none between SVG texts. */
export const expectText = (locator) =>
  expect.poll(async () => (await locator.allInnerTexts()).join(" ").replace(/\s+/g, " "), { timeout: 20_000 });

export const rowIds = (page) => page.locator(".trial-rows code");
export const section = (page, name) => page.getByRole("region", { name, exact: true });

export async function ask(url, method, request) {
  const response = await fetch(new URL(`api/${method}`, url), { method: "POST", body: JSON.stringify(request) });
  return response.ok ? response.json() : { status: response.status, refusal: await response.text() };
}
