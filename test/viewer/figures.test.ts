import { readFileSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { defineEvaluation, judge, pairwiseJudge } from "../../src/index.ts";
import { RELEVANCE, shop } from "./evaluations.ts";
import { ask, describeInBrowser, expectText, open, section, workspace } from "./support.ts";

const judged = (instructions) =>
  defineEvaluation({
    name: "stories",
    dataset: Array.from({ length: 6 }, (_, input) => ({ input })),
    variants: { a: {}, b: {} },
    subject: () => "a story",
  })
    .evaluators({
      apt: judge({ model: async () => '{"rationale":"So.","score":4}', instructions, scale: RELEVANCE }),
      even: ({ input }) => input % 2 === 0,
    })
    .gates((m) => [m.even.mean.lower.atLeast(0.1)]);

test("a pairwise judge that flips with the order fails no trial", async () => {
  const space = workspace();
  const model = async () => '{"rationale":"The first.","winner":"A"}';
  const run = await space.add(
    defineEvaluation({ name: "duel", dataset: [{ input: 1, expected: "old" }], subject: () => "new" }).evaluators({
      duel: pairwiseJudge({ model, instructions: "Which is better?" }),
    }),
  );
  const { items } = await ask(await space.serve(), "trials", { run, query: {}, offset: 0, limit: 1 });
  expect(items).toMatchObject([{ outcome: "measured", measurements: { "duel.consistent": { value: false } } }]);
});

describeInBrowser("figures", () => {
  test("of variants that started at once, the one written first is always the one before", async () => {
    const space = workspace();
    const evaluation = shop({ samples: 4, variants: { control: {}, candidate: {} } });
    const ids: string[] = [];
    for (const variant of ["control", "candidate"]) ids.push(await space.add(evaluation, { variant }));
    // The command line gives all the variants one starting time.
    for (const path of ids.map((id) => space.store.pathOf(id)))
      writeFileSync(path, readFileSync(path, "utf8").replace(/(?<="startedAt":")[^"]+/g, "2026-01-01T00:00:00.000Z"));
    const url = await space.serve();
    const page = await open(url);
    const leadsTo = (link) => link.getAttribute("href");
    const pair = `#/compare/${ids.join("/")}`;
    expect(await leadsTo(page.getByRole("link", { name: "Compare with control" }))).toBe(pair);
    for (const box of await page.getByRole("checkbox").all()) await box.check();
    expect(await leadsTo(page.getByRole("link", { name: "Compare", exact: true }))).toBe(pair);
    for (const id of ids) {
      await page.goto(`${url}#/run/${id}`);
      await expectText(page.locator("dd code").first()).toBe(id);
      await page.locator(".menu summary").click();
      expect(await leadsTo(page.locator(".menu a"))).toBe(pair);
    }
  });

  test("variants that ran together share a step of the history, with one mark for a change", async () => {
    const space = workspace();
    for (const instructions of ["Is it apt?", "Is it fit?"])
      for (const variant of ["a", "b"]) await space.add(judged(instructions), { variant });
    const chart = (await open(await space.serve())).getByLabel("apt over time");
    await expect.poll(() => chart.locator(".change text").allTextContents(), { timeout: 20_000 }).toEqual(["judge"]);
    expect(await chart.locator(".change line").getAttribute("x1")).toBe("50.00%");
    const places = await chart.locator(".run-dot svg").evaluateAll((dots) => dots.map((it) => it.getAttribute("x")));
    expect(places).toEqual(["21.25%", "28.75%", "71.25%", "78.75%"]);
  });

  test("a run compares a rewritten judge with its baseline measured again, and says which figure a gate holds", async () => {
    const space = workspace();
    const baseline = space.store.pathOf(await space.add(judged("Is it apt?")));
    const id = await space.add(judged("Is it fit?"), { baseline });
    const page = await open(`${await space.serve()}#/run/${id}`);
    await expectText(section(page, "Against the baseline")).toMatch(
      /stories › a · 6 paired samples.*apt 6 paired · no sample moved/,
    );
    expect(await page.locator(".threshold text").allTextContents()).toEqual(["gate (lower bound) ≥ 10%"]);
  });

  test("two runs with different judges aren't compared on that metric", async () => {
    const space = workspace();
    const ids = [await space.add(judged("Is it apt?")), await space.add(judged("Is it fit?"))];
    const page = await open(`${await space.serve()}#/compare/${ids.join("/")}`);
    await expectText(page.locator("main")).toContain("apt is not compared: its judge changed.");
    await expectText(section(page, "What changed")).toContain("judge: apt");
  });

  test("a boolean whose true is bad reads as yes and no, in a run and to a rater", async () => {
    const space = workspace();
    const id = await space.add(
      defineEvaluation({ name: "chat", dataset: [0, 1, 2].map((input) => ({ input, output: "Hi." })) })
        .evaluators({ toxic: ({ input }) => input === 0 })
        .metrics({ toxic: { better: "lower" } }),
    );
    const page = await open(`${await space.serve()}#/run/${id}?outcome=failed`);
    await expectText(section(page, "Metrics")).toMatch(/1 yes ?2 no/);
    await expectText(page.locator(".trial-rows .figure")).toBe("yes");
  });

  test("two judges are compared by the samples that moved from their labels", async () => {
    const space = workspace();
    const calibration = (score) =>
      defineEvaluation({
        name: "apt",
        dataset: [1, 1, 2, 3, 5].map((apt, at) => ({ id: `s${at}`, input: at, output: "a story", labels: { apt } })),
      }).evaluators({
        apt: judge({
          model: async () => JSON.stringify({ rationale: "So.", score }),
          instructions: `Give it ${score}.`,
          scale: RELEVANCE,
        }),
      });
    const ids = [await space.add(calibration(2)), await space.add(calibration(4))];
    const page = await open(`${await space.serve()}#/compare/${ids.join("/")}`);
    await expectText(section(page, "Samples that moved")).toMatch(
      /Further from the label 3 Nearer 1 .*s0 2 → 4, labelled 1 .*s2 2 → 4, labelled 2 .*1 to 3 of 3$/,
    );
  });

  test("runs older than the history keep their means, and a partial run is no run to compare with", async () => {
    const space = workspace();
    const id = await space.add(shop({ samples: 6 }));
    const log = readFileSync(space.store.pathOf(id), "utf8");
    for (let copy = 0; copy < 122; copy++) writeFileSync(space.store.pathOf(`copy${copy}`), log);
    await space.add(shop({ samples: 6 }), { limit: 3 });
    await space.add(shop({ samples: 6 }));
    const page = await open(await space.serve());
    const runs = section(page, "Runs");
    await runs.getByRole("button", { name: "Show more" }).click();
    await expect.poll(() => runs.getByText("66.7%").count(), { timeout: 20_000 }).toBe(125);
    expect(await page.getByLabel("correct over time").locator(".run-dot").count()).toBe(120);
    await runs.getByRole("link", { name: "Compare with previous" }).first().click();
    await expectText(page.locator(".lede")).toBe("6 paired samples");
  });

  test("the samples that moved add up to their count, with those held out", async () => {
    const space = workspace();
    const ids: string[] = [];
    for (const wrongEvery of [99, 1]) ids.push(await space.add(shop({ holdout: 0.4, wrongEvery })));
    const page = await open(`${await space.serve()}#/compare/${ids.join("/")}`);
    await expectText(section(page, "Samples that moved")).toMatch(/Regressed 28 .*more held out/);
    const [, shown, heldOut] = /of (\d+) · (\d+) more/.exec(await page.locator(".pager").innerText()) ?? [];
    expect(Number(shown) + Number(heldOut)).toBe(28);
  });
});
