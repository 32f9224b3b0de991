// The viewer in real Chromium. Name parts to run only those: size, shapes, extremes, memory.
// More words narrow the shapes: `shapes deep 1000`.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { Page } from "playwright-core";
import { launchBrowser } from "../test/support/browser.ts";
import { cliPath, median, peakMemory, repoRoot, report, runNode, scratchProject } from "./support/measure.ts";
import { evalFile, SHAPES, type Shape, tabulate } from "./support/shapes.ts";

/** Longer than this on the page's thread is felt as a freeze. */
const FREEZE_MS = 200;

/** Three metrics and five slices of short texts. */
const plain = (variants: string): Shape => [
  '{ id: "s" + n, input: n, expected: "answer " + n, metadata: { part: n % 5 } }',
  `sliceBy: ["part"], variants: ${variants}, subject: (n) => "answer " + n + " word".repeat(12)`,
  `.evaluators({
    m0: ({ input, variant }) => (input + variant) % 5 > 0,
    m1: ({ input, variant }) => ((input + variant) * 7919) % 1000,
    m2: ({ input, variant }) => (input + variant) % 7 > 0,
  })`,
];
const ONE_VARIANT = plain("{ a: 0 }");

type Stored = { root: string; id: string };

const KINDS = ["served", "static"];

const addressOf = (kind: string, { root, id }: Stored, server: string): string =>
  kind === "served" ? `${server}#/run/${id}` : pathToFileURL(join(root, "report.html")).href;

const projectOf = (size: number, shape: Shape): string =>
  scratchProject({ "a.eval.js": evalFile("bench", size, shape) });

/** Runs a project's variants, and gives their ids. */
const runIn = (root: string): string[] =>
  JSON.parse(runNode(root, [cliPath, "run", "--json"])).runs.map(({ id }: Stored) => id);

function stored(size: number, shape: Shape): Stored {
  const root = projectOf(size, shape);
  return { root, id: runIn(root)[0] as string };
}

const words = process.argv.slice(2);
const browser = await launchBrowser("Chromium");

/** Gives `use` a new page and a server that has read nothing yet. */
async function viewing<T>(root: string, use: (page: Page, url: string) => Promise<T>): Promise<T> {
  const server = spawn(process.execPath, [cliPath, "view"], { cwd: root });
  const page = await browser.newPage({ viewport: { width: 1280, height: 900 } });
  try {
    await page.addInitScript(`window.longest = 0; new PerformanceObserver((list) => {
      for (const { duration } of list.getEntries()) window.longest = Math.max(window.longest, duration);
    }).observe({ type: "longtask" })`);
    return await use(page, String(await once(server.stdout, "data")).trim());
  } finally {
    await page.close();
    server.kill();
  }
}

/** A promise, on the page, of the time of the frame after `selector` first matches. */
const frameAfter = (selector: string): string => `new Promise((done) => {
  const look = () => document.querySelector(${JSON.stringify(selector)}) ? setTimeout(() => done(performance.now())) : requestAnimationFrame(look);
  requestAnimationFrame(look);
})`;

/** Milliseconds from the start of navigation until each selector's element is drawn. */
async function untilShown(page: Page, url: string, ...selectors: string[]): Promise<number[]> {
  await page.addInitScript(`window.shown = Promise.all([${selectors.map(frameAfter)}])`);
  await page.goto(url, { waitUntil: "commit" });
  return page.evaluate("window.shown");
}

/** Reports how long an action takes to show its result, and the longest that it held the page's thread. */
async function interaction(page: Page, what: string, act: () => Promise<unknown>): Promise<void> {
  await page.evaluate("window.longest = 0");
  const start = performance.now();
  await act();
  report(what, performance.now() - start, " ms");
  report("  longest task on the page (0 is under 50)", await page.evaluate("window.longest"), " ms", {
    atMost: FREEZE_MS,
  });
}

const firstRow = (page: Page, id: string) =>
  page.locator(".trial-rows a:first-child").getByText(id, { exact: true }).waitFor();

async function size(): Promise<void> {
  report("the page's own code", statSync(join(repoRoot, "dist/viewer/page.js")).size / 1000, " KB", { atMost: 200 });
  const runs = [stored(100, ONE_VARIANT), stored(100_000, ONE_VARIANT)];
  for (const { root, id } of runs) runNode(root, [cliPath, "report", id, "--format", "html", "--out", "report.html"]);
  for (const kind of KINDS) {
    const times = runs.map((): number[] => []);
    for (let round = 0; round < 5; round++) {
      for (const [at, run] of runs.entries())
        times[at]?.push(
          ...(await viewing(run.root, (page, url) => untilShown(page, addressOf(kind, run, url), ".chart"))),
        );
    }
    const [small = 0, large = 0] = times.map(median);
    report(`${kind}: first screen of 100 trials`, small, " ms");
    report(`${kind}: first screen of 100,000 trials, against 100`, large / small, "x", { atMost: 2 });
  }
  const large = runs[1] as Stored;
  for (const kind of KINDS) await viewing(large.root, (page, url) => browse(page, kind, addressOf(kind, large, url)));
}

/** The static report holds 10,000 of the 100,000 trials. */
async function browse(page: Page, kind: string, url: string): Promise<void> {
  await interaction(page, `${kind}, 100,000 trials: load to the table's first rows`, async () => {
    await page.goto(url);
    await firstRow(page, "s0");
  });
  await interaction(page, `${kind}, 100,000 trials: scroll to the end in 30 frames`, async () => {
    await page.locator(".trial-table").evaluate(async (table) => {
      for (let frame = 1; frame <= 30; frame++) {
        table.scrollTo(0, (table.scrollHeight * frame) / 30);
        await new Promise(requestAnimationFrame);
      }
    });
    await page.locator(".trial-rows a:last-child code").waitFor();
  });
  await interaction(page, `${kind}, 100,000 trials: filter`, async () => {
    await page.getByRole("link", { name: /^Failed/ }).click();
    await firstRow(page, "s0");
  });
  await interaction(page, `${kind}, 100,000 trials: search`, async () => {
    await page.getByRole("searchbox").fill("answer 9995 ");
    await firstRow(page, "s9995");
  });
}

/** Milliseconds from `script` running on the page to the frame after `selector` matches. */
const untilDone = (page: Page, script: string, selector: string): Promise<number> =>
  page.evaluate(`{ const start = performance.now(); ${script}; ${frameAfter(selector)}.then((end) => end - start) }`);

const OPEN_TRIAL = ['document.querySelector(".trial-rows a").click()', ".drawer-body .pane"] as const;
const STEPS = "first screen / trial list / open a trial / compare";

/** The `STEPS` of one visit to a new server. The first two count from navigation, and the others from a click. */
function visit(root: string, [before, after]: readonly string[]): Promise<number[]> {
  return viewing(root, async (page, url) => [
    ...(await untilShown(page, `${url}#/run/${before}`, ".ruling", ".trial-rows code")),
    await untilDone(page, ...OPEN_TRIAL),
    await untilDone(page, `location.hash = "#/compare/${before}/${after}"`, ".move .pane"),
  ]);
}

/** One more metric differs from run to run, so that a comparison always has samples to show. */
const withNoise = ([sample, options, chain]: Shape): Shape => [
  sample,
  options,
  `.evaluators({ noise: () => Math.random() < 0.5 })${chain}`,
];

async function shapes(): Promise<void> {
  await tabulate(STEPS, words, async (_name, size, shape) => {
    const root = projectOf(size, withNoise(shape));
    const ids = runIn(root);
    const times = await visit(root, ids.length > 1 ? ids : [...ids, ...runIn(root)]);
    rmSync(join(root, ".plumbline"), { recursive: true });
    return times;
  });
}

async function extremes(): Promise<void> {
  const cases: Record<string, Shape> = {
    "60 outputs of 1 MB": ["{ input: n }", 'subject: (n) => n + " word".repeat(200_000)', SHAPES.trivial[2]],
    "60 transcripts of 2,000 messages": [
      "{ input: n, output: n, messages: Array.from({ length: 1000 }, (_, step) => call(n + step)).flat() }",
      "",
      SHAPES.trivial[2],
    ],
  };
  for (const [what, shape] of Object.entries(cases)) {
    const { root, id } = stored(60, shape);
    await viewing(root, async (page, url) => {
      const [rows = 0] = await untilShown(page, `${url}#/run/${id}`, ".trial-rows code");
      report(`${what}: trial list`, rows, " ms");
      await interaction(page, `${what}: open a trial`, () => untilDone(page, ...OPEN_TRIAL));
    });
  }
  const root = projectOf(30, SHAPES["50 metrics, 2 variants"]);
  const ids = runIn(root);
  const pathOf = (id: string): string => join(root, ".plumbline/runs", `${id}.jsonl`);
  for (const id of ids) {
    const log = readFileSync(pathOf(id), "utf8");
    for (let copy = 1; copy < 500; copy++) {
      const name = `${id.slice(0, 8)}${1000 + copy}`;
      writeFileSync(pathOf(name), log.replaceAll(id, name));
    }
  }
  const list = await viewing(root, (page, url) => untilShown(page, url, ".rows", ".history"));
  const steps = ["list of runs", "history", ...STEPS.split(" / ")];
  for (const [at, time] of [...list, ...(await visit(root, ids))].entries())
    report(`1,000 stored runs of 50 metrics: ${steps[at]}`, time, " ms");
}

function memory(): void {
  const { root, id } = stored(1_000_000, ONE_VARIANT);
  const args = [cliPath, "report", id, "--format", "html", "--out", "report.html"];
  report("HTML report of 1,000,000 trials: peak memory", peakMemory(root, args), " MB", { atMost: 1000 });
  report("  its size", statSync(join(root, "report.html")).size / 1e6, " MB");
  const variants = projectOf(500_000, plain("{ a: 0, b: 1 }"));
  const both = [cliPath, "run", "--report", "report.html"];
  report("run --report, two variants of 500,000 compared: peak memory", peakMemory(variants, both), " MB", {
    atMost: 1000,
  });
}

try {
  for (const part of [size, shapes, extremes, memory])
    if (words.length === 0 || words.includes(part.name)) await part();
} finally {
  await browser.close();
}
