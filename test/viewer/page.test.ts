import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { defineEvaluation, judge, record } from "../../src/index.ts";
import { awkward, MARKUP, RELEVANCE, shop } from "./evaluations.ts";
import { describeInBrowser, expectText, open, rowIds, section, workspace } from "./support.ts";

describeInBrowser("the page", () => {
  test.for(["serve", "report"])("%s: filters, searches and sorts, and keeps it all in the URL", async (show) => {
    const space = workspace();
    const id = await space.add(shop({ samples: 12 }));
    const page = await open(`${await space[show]()}#/run/${id}`);
    const follow = (name) => page.getByRole("link", { name }).click();
    await follow("Errored 1");
    await expectText(page.locator(".trial-rows")).toMatch(/^s7 .*the warehouse is down errored/);
    await follow("Failed 4");
    await expectText(rowIds(page)).toBe("s0 s3 s6 s9");
    for (const [bar, ids] of [
      ["stars is 2: 3 trials", "s1 s6 s11"],
      ["weight from 0 to under 1.65: 2 trials", "s0 s1"],
      ["correct is fail", "s0 s3 s6 s9"],
      ["curt", "s0 s4 s8"],
      ["1 ignored", "s4"],
      ["region=north", "s1 s3 s5 s7 s9 s11"],
    ]) {
      await page.locator(".section:not(#trials)").getByRole("link", { name: bar }).click();
      await expectText(rowIds(page)).toBe(ids);
    }
    await section(page, "Trials").getByRole("link", { name: "stars", exact: true }).click();
    await expectText(rowIds(page)).toBe("s5 s1 s11 s3 s9 s7");
    await follow("stars ↑");
    await page.keyboard.press("/");
    await page.keyboard.type('SAYS "van');
    await expectText(rowIds(page)).toBe("s9 s3");
    await page.reload();
    await expectText(rowIds(page)).toBe("s9 s3");
  });

  test("scrolls to the last of many trials, and goes through them by keyboard", async () => {
    const space = workspace();
    const id = await space.add(shop({ samples: 3000 }));
    const page = await open(`${await space.serve()}#/run/${id}`);
    await expectText(rowIds(page)).toContain("s0 s1");
    await page.getByRole("button", { name: "Go to trials" }).press("Enter");
    await page.locator(".trial-table:focus").waitFor();
    for (const key of ["j", "ArrowDown", "Enter"]) await page.keyboard.press(key);
    await expectText(page.getByRole("dialog")).toMatch(/^s1 passed/);
    await page.locator("[aria-disabled=false]", { hasText: "Next" }).waitFor();
    await page.keyboard.press("j");
    await expectText(page.getByRole("dialog")).toMatch(/^s2 passed/);
    await page.keyboard.press("Escape");
    await expectText(page.locator(":focus")).toMatch(/^s2 /);
    await page.locator(".trial-table").evaluate((table) => table.scrollTo(0, table.scrollHeight));
    await expectText(rowIds(page)).toMatch(/s2998 s2999$/);
    expect(await rowIds(page).count()).toBeLessThan(50);
  });

  test.for(["serve", "report"])("%s: markup stays text, and files are drawn and played", async (show) => {
    const space = workspace();
    const id = await space.add(awkward());
    const page = await open(`${await space[show]()}#/run/${id}`, { viewport: { width: 390, height: 800 } });
    await rowIds(page).click();
    const trial = page.getByRole("dialog");
    await expectText(trial).toContain(`Input ${MARKUP}`);
    await expectText(trial).toMatch(/1970-01-01T00:00:00.000Z big 100000000000000000000n.*Show more/);
    await expect.poll(() => trial.locator("img").evaluate((image: any) => image.naturalWidth)).toBe(40);
    await expect.poll(() => trial.locator("audio").evaluate((sound: any) => sound.duration)).toBe(1);
    await page.keyboard.press("Escape");
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(390);
    await page.getByRole("link", { name: "awkward <b>&/?#" }).click();
    await expectText(page.locator("main")).toContain("awkward <b>&/?# 1 run");
    expect(await page.evaluate(() => (window as any).ran)).toBeUndefined();
  });

  test("history marks what changed, and unsound runs and logs say so", async () => {
    const space = workspace();
    const judged = ({ served = "a", instructions = "Is it apt?", samples = 4 }) =>
      defineEvaluation({
        name: "shop",
        dataset: Array.from({ length: samples }, (_, input) => ({ input })),
        subject: () => record({ usage: { inputTokens: 1, outputTokens: 1, model: served } }) ?? "yes",
      }).evaluators({
        apt: judge({ model: async () => '{"rationale":"So.","score":4}', instructions, scale: RELEVANCE }),
      });
    const steps = [
      {},
      { served: "b" },
      { served: "b", instructions: "Is it fit?" },
      { served: "b", instructions: "Is it fit?", samples: 5 },
    ];
    const ids: string[] = [];
    for (const step of steps) ids.push(await space.add(judged(step)));
    const partial = await space.add(shop(), { limit: 5 });
    const invalid = await space.add(shop({ maxErrorRate: 0 }));
    const lines = readFileSync(space.store.pathOf(partial), "utf8").split("\n");
    writeFileSync(space.store.pathOf("cut"), `${lines.slice(0, 3).join("\n")}\n`);
    writeFileSync(space.store.pathOf("newer"), `${lines[0]?.replace('"format":1', '"format":99')}\n`);
    appendFileSync(space.store.pathOf("noise"), "not a log\n");

    const url = await space.serve();
    const page = await open(url);
    const changes = () => page.getByLabel("apt over time").locator(".change title").allTextContents();
    await expect.poll(changes).toEqual(["Changed: model", "Changed: judge", "Changed: dataset"]);
    await expectText(section(page, "Runs")).toMatch(
      /(?=.*invalid)(?=.*interrupted)(?=.*only 5 of 30 samples \(--limit 5\))/,
    );
    await expectText(section(page, "Logs that can't be read")).toMatch(
      /newer.jsonl has format version 99.*noise.jsonl is not a run log/,
    );
    for (const [address, words] of [
      [`run/${invalid}`, /Invalid Don't rely on these figures\..*the warehouse is down.*not judged/],
      [`run/${partial}?where=%7B%22cut`, /only 5 of 30 samples/],
      ["run/cut", /Interrupted Don't rely on these figures/],
      [`compare/${ids[0]}/${invalid}`, /is invalid, so it can't be compared/],
      ["run/gone%E0%A4", /There is no run/],
    ] as const) {
      await page.goto(`${url}#/${address}`);
      await expectText(page.locator("main")).toMatch(words);
    }
  });

  test("a report says what it leaves out, and links each variant's comparison", async () => {
    const space = workspace();
    const long = shop({ samples: 6, variants: { a: {}, b: {} }, subject: ({ n }) => String(n).repeat(3_000_000) });
    for (const variant of ["a", "b"]) await space.add(long, { variant });
    const page = await open(await space.report());
    await expectText(page.locator("h2")).toBe("shop › a shop › b Variants Runs");
    await page.getByRole("link", { name: "Compare with a" }).click();
    await expectText(section(page, "Verdict")).toMatch(/^Unchanged .*Before a .*After b /);
    await section(page, "Verdict").getByRole("link", { name: "After" }).click();
    await expectText(section(page, "Trials")).toContain("This report leaves out 3 of 6 trials");
  });

  test("a run in progress appears, and is followed to its verdict", async () => {
    const space = workspace();
    const page = await open(await space.serve());
    await expectText(page.locator("main")).toContain("No runs yet");
    let finish;
    const held = new Promise((resolve) => {
      finish = resolve;
    });
    const done = space.add(shop({ samples: 6, subject: async ({ n }) => (n < 4 ? "" : held.then(() => "")) }));
    await expectText(section(page, "Runs")).toContain("running");
    await section(page, "Runs").getByRole("link").click();
    await expectText(section(page, "Verdict")).toMatch(/Running 4 of 6 trials.*not judged/);
    finish();
    await done;
    await expectText(section(page, "Verdict")).toContain("Failed 1 of 1 gate failed");
    await expectText(rowIds(page)).toBe("s0 s1 s2 s3 s4 s5");
  });
});
