import { appendFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { optimize } from "../../src/index.ts";
import { rewriter, routing, START } from "../optimize/support.ts";
import { project } from "../support/project.ts";
import { view } from "./served.ts";
import { ask, describeInBrowser, expectText, open, section, workspace } from "./support.ts";

const MARKUP = "<img src=x onerror=alert(1)>";
const write = (prompt, topics, _, call) => (call === 2 ? MARKUP : `${prompt} ${topics[0]}`);
const tune = (dir, options = {}) =>
  optimize(routing().evaluation, {
    model: rewriter(write),
    tune: ["prompt"],
    metric: "correct",
    budget: 500,
    seed: "1",
    dir,
    ...options,
  });

describeInBrowser("an optimisation", () => {
  test("is one row beside the runs, and shows its verdict, its climb and each candidate's diff", async () => {
    const { store, add, serve } = workspace();
    await add(routing().evaluation);
    const result = await tune(store.folder);
    const page = await open(await serve());
    await expectText(page.locator(".lede")).toContain("1 run,");
    await expectText(section(page, "Optimisations")).toContain('Tuning prompt of "routing" for correct better');

    await section(page, "Optimisations").getByRole("link").click();
    await expectText(section(page, "Verdict")).toMatch(/^better The held-out samples confirm/i);
    await expectText(section(page, "Result")).toContain(
      `→ 100%, +${(100 * Number(result.holdout.difference)).toFixed(1)} pts`,
    );
    await expectText(section(page, "Result").locator(".added")).toContain(result.settings.prompt);
    const candidates = section(page, "Candidates").locator("details");
    const leaders = await candidates.filter({ hasText: "Took the lead" }).count();
    expect([await candidates.count(), leaders > 1]).toEqual([result.rewrites, true]);
    expect(await section(page, "Climb").locator("circle").count()).toBe(leaders + 1);

    for (const at of [0, 1]) await candidates.nth(at).locator("summary").click();
    await expectText(candidates.nth(0)).toContain(`Some topics are unknown. prompt - ${START} + ${START} `);
    await expectText(candidates.nth(1)).toContain("Discarded. It drops the placeholder {ticket}.");
    await expectText(candidates.nth(1).locator(".added")).toContain(MARKUP);
  });

  test("has no verdict while it is unfinished, and the page follows it to its end", async () => {
    const { store, serve } = workspace();
    const controller = new AbortController();
    const onProgress = ({ done }) => done === 60 && controller.abort();
    await expect(tune(store.folder, { onProgress, signal: controller.signal })).rejects.toThrow("interrupted");
    const page = await open(await serve());
    await section(page, "Optimisations").getByRole("link").click();
    await expectText(section(page, "Verdict")).toMatch(/^interrupted .*--resume/i);
    await expectText(section(page, "Result")).not.toContain("→");

    await tune(store.folder, { resume: true });
    await expectText(section(page, "Verdict")).toMatch(/^better/i);
  });
});

test("view opens an optimisation by its id, lists no candidate of a folder, and names a damaged journal", async () => {
  const app = project();
  const { store, add, serve } = workspace();
  const { id } = await tune(join(app.root, ".plumbline"));
  expect((await view(app, id)).url).toContain(`#/optimization/${id}`);

  await add(routing().evaluation);
  const { settingsFile } = await tune(store.folder);
  expect((await ask(await serve({ folder: store.folder }), "runs", {})).runs).toHaveLength(1);

  appendFileSync(join(dirname(settingsFile), "journal.jsonl"), "oops\n");
  expect(await ask(await serve(), "runs", {})).toMatchObject({
    optimizations: [],
    unreadable: [{ problem: expect.stringContaining("journal.jsonl is damaged") }],
  });
});
