import { rmSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { defineEvaluation, fail, record } from "../../src/index.ts";
import { storeExplanation } from "../../src/runlog/explanation-file.ts";
import { evalFile } from "../support/eval-file.ts";
import { project } from "../support/project.ts";
import { shop } from "./evaluations.ts";
import { commitAll, view } from "./served.ts";
import { describeInBrowser, expectText, open, rowIds, section, workspace } from "./support.ts";

const gate = (page, name) => page.getByRole("list", { name: "Gates" }).getByRole("link", { name });

describeInBrowser("a verdict and its causes", () => {
  test("one of four variants reads as it did in the run's own report", async () => {
    const options = "variants: { control: 20, a: 26, b: 20, c: 21 },";
    const app = project({
      "a.eval.ts": evalFile({ samples: 40, options, subject: "(n, { variant }) => n < variant ? n : -1" }),
    });
    const { comparisons } = await app.json("run");
    const { pValue, adjustedPValue, verdict } = comparisons[0].metrics.correct;
    expect([pValue.toFixed(3), adjustedPValue.toFixed(3), verdict]).toEqual(["0.031", "0.094", "inconclusive"]);
    const page = await open((await view(app)).url);
    await page.getByRole("link", { name: "Compare with control" }).last().click();
    await expectText(section(page, "Verdict")).toMatch(/^inconclusive .* After a /i);
    await expectText(section(page, "Differences")).toContain("inconclusive p = 0.094");
  });

  test("new errors are regressions, and stand beside every mean", async () => {
    const space = workspace();
    const sums = (subject) =>
      defineEvaluation({
        name: "sums",
        dataset: Array.from({ length: 100 }, (_, n) => ({ id: `s${n}`, input: n, metadata: { half: n < 50 } })),
        sliceBy: ["half"],
        maxErrorRate: 0.15,
        subject,
      }).evaluators({ correct: ({ output }) => output === "right" });
    await space.add(sums((n) => (n < 10 ? "wrong" : "right")));
    const id = await space.add(sums(async (n) => (n < 90 ? "right" : Promise.reject(new Error("it broke")))));
    const url = await space.serve();
    const page = await open(url);
    await expectText(section(page, "Runs").locator("tbody tr").first()).toContain("100% 10 errored");
    await expect
      .poll(() =>
        page
          .getByLabel(/^100% .* 10 errored/)
          .locator(".error-ring")
          .count(),
      )
      .toBe(1);
    await page.getByRole("link", { name: "Compare with previous" }).click();
    await expectText(section(page, "Verdict")).toMatch(/^inconclusive .*10 new errors/i);
    await expectText(section(page, "Samples that moved")).toMatch(
      /Regressed 10 Improved 10 .*s90 pass → errored .*Before right After Error: it broke/,
    );
    await page.goto(`${url}#/run/${id}`);
    await expectText(section(page, "Metrics").locator(".headline")).toMatch(/^100% .* 10 errored$/);
    await expectText(section(page, "Slices")).toContain("half=false 10 errored");
  });

  test("a repeat has one number in the terminal, the address and the page", async () => {
    const subject = "(n, { repeat }) => n === 2 && repeat === 1 ? -1 : n";
    const app = project({ "a.eval.ts": evalFile({ subject, options: "repeats: 3," }) });
    const [, number] = /s2\W+repeat (\d)/.exec((await app.cli("run")).stdout) ?? [];
    const page = await open(`${(await view(app, "latest")).url}?trial=s2&repeat=${number}`);
    await expectText(page.getByRole("dialog")).toMatch(/^s2 repeat 2 of 3 failed/);
  });

  test.for(["serve", "report"])("%s: a slice's gate on a score leads to its trials, and comes first", async (show) => {
    const space = workspace();
    const id = await space.add(
      shop({ samples: 12, subject: ({ n }) => `Order ${n} has shipped` }).gates((m) => [
        m.stars.slice({ region: "north" }).mean.atLeast(3.5),
      ]),
    );
    const page = await open(`${await space[show]()}#/run/${id}`);
    await expectText(section(page, "Metrics").locator("h3").first()).toBe("stars");
    await expectText(page.locator(".titles .figure").first()).toBe("stars");
    expect(await page.getByLabel("Metric to slice").inputValue()).toBe("stars");
    await expectText(page.getByRole("navigation", { name: "Outcome" })).toContain("Failed 4");
    await gate(page, "stars [region=north]").click();
    await expectText(rowIds(page)).toBe("s5 s1 s11 s7");
  });

  test("a regression gate leads to its samples, from a baseline that only git has", async () => {
    const file = (answer) =>
      evalFile({
        samples: 30,
        subject: `(n) => n < 12 ? ${answer} : n`,
        rest: ".gates((m) => [m.correct.noSignificantRegression()])",
      });
    const app = project({ "a.eval.ts": file("n") });
    await app.cli("run");
    await app.cli("baseline");
    commitAll(app);
    for (const name of [".plumbline", "sums.baseline.jsonl"]) rmSync(join(app.root, name), { recursive: true });
    app.write({ "a.eval.ts": file('"Soon."') });
    expect((await app.cli("run", "--baseline", "main", "--report", "report.html")).code).toBe(1);
    for (const url of [pathToFileURL(join(app.root, "report.html")).href, (await view(app, "latest")).url]) {
      const page = await open(url);
      await gate(page, "correct has no significant regression").click();
      await expectText(section(page, "Verdict")).toMatch(/^worse .*Before baseline/i);
      await expectText(section(page, "Samples that moved")).toMatch(
        /Regressed 12 .*s0 pass → fail .*Before 0 After Soon\./,
      );
      await page.reload();
      await expectText(section(page, "Samples that moved")).toContain("1 to 10 of 12");
    }
  });

  test("a report leads with failed gates, regressed outputs and the prompt's diff, also with several runs", async () => {
    const file = (rule) =>
      evalFile({
        samples: 30,
        options: `variants: { a: { prompt: "Answer the customer.\\n${rule}" }, b: { prompt: "" } },`,
        subject: '(n, { variant }) => n < 12 && variant.prompt.includes("vague") ? "Soon." : n',
        rest: ".gates((m) => [m.correct.noSignificantRegression()])",
      });
    const app = project({ "a.eval.ts": file("Give the date.") });
    const [{ id: before }] = (await app.json("run")).runs;
    await app.cli("baseline");
    app.write({ "a.eval.ts": file("Stay vague.") });
    const [{ id: after }] = (await app.json("run", "--report", "both.html")).runs;
    await app.cli("report", after, "--out", "one.html");
    await app.cli("compare", before, after, "--out", "pair.html");
    const opened = (name) => open(pathToFileURL(join(app.root, name)).href);
    const diff = "What changed .*setting prompt Answer the customer. - Give the date. \\+ Stay vague.";
    const lead = new RegExp(
      `Failed 1 of 1 gate failed. correct has no significant regression .*-40.0 pts 12 samples regressed See all 12 All 12 now answer: Soon. s0 0 Before 0 After Soon. .*${diff}`,
    );
    await expectText((await opened("pair.html")).locator("main")).toMatch(new RegExp(`Worse .*${diff}`));
    await expectText((await opened("one.html")).locator("main")).toMatch(lead);
    const page = await opened("both.html");
    await expectText(page.locator("main")).toMatch(lead);
    await page.getByRole("link", { name: "s1", exact: true }).click();
    await expectText(page.getByRole("dialog")).toMatch(/^s1 failed/);
  });

  test.for(["serve", "report"])("%s: a regression gate on a slice lists that slice's samples", async (show) => {
    const space = workspace();
    const baseline = space.store.pathOf(await space.add(shop({ wrongEvery: 99 })));
    const gated = shop({ wrongEvery: 5 }).gates((m) => [
      m.correct.slice({ region: "north" }).noSignificantRegression(),
    ]);
    const page = await open(
      `${await space.add(gated, { baseline }).then(async (id) => `${await space[show]()}#/run/${id}`)}`,
    );
    await gate(page, "correct [region=north]").click();
    await expectText(page.locator(".move > header code")).toBe("s5 s15 s25");
  });

  test.for(["serve", "report"])("%s: kinds of failure lead to their trials, and say who named them", async (show) => {
    const space = workspace();
    const evaluation = defineEvaluation({
      name: "kinds",
      dataset: Array.from({ length: 8 }, (_, n) => ({ id: `s${n}`, input: n, output: n })),
    }).evaluators({ good: ({ input }) => input > 4 || fail(input % 2 ? `late by ${input} days` : "rude") });
    const id = await space.add(evaluation);
    const page = await open(`${await space[show]()}#/run/${id}`);
    await expectText(section(page, "Kinds of failure")).toMatch(
      /5 failures, by check and reason .*rude 3 60\.0% .*days 2 40\.0%/,
    );
    await section(page, "Kinds of failure").getByRole("link", { name: "late by" }).click();
    await expectText(rowIds(page)).toBe("s1 s3");

    const kind = { key: "k", name: "Off topic", count: 2, share: 1, interval: null, ids: ["s0", "s4"] };
    storeExplanation(space.store.open(id), {
      run: { id },
      failures: 5,
      read: 2,
      model: "critic",
      kinds: [kind],
    } as any);
    const explained = show === "serve" ? page : await open(await space.report());
    await expectText(section(explained, "Kinds of failure")).toContain(
      "a random 2 of 5 failures, named and sorted by a model: critic",
    );
    await explained.getByRole("link", { name: "Off topic" }).click();
    await expectText(rowIds(explained)).toBe("s0 s4");
  });

  test.for(["serve", "report"])(
    "%s: variants stand side by side, and quality is plotted against cost",
    async (show) => {
      const space = workspace();
      const prices = { small: { input: 1000, output: 0 }, large: { input: 9000, output: 0 } };
      const subject = ({ n }, { variant }) => {
        record({ usage: { inputTokens: 10, outputTokens: 1, model: variant } });
        return variant === "small" && n % 2 ? "Soon." : `Order ${n} has shipped`;
      };
      const evaluation = shop({ samples: 6, variants: { small: "small", large: "large", unpriced: "other" }, subject });
      for (const variant of ["small", "large", "unpriced"]) await space.add(evaluation, { variant, prices });
      const page = await open(await space[show]());
      await expectText(section(page, "Variants").locator("table")).toMatch(
        /correct Cost of a trial Median latency small 50\.0% .* \$0\.010 .*ms .*large 100% .* \$0\.090 .*unpriced 100% .* unknown/,
      );
      const dots = page.getByLabel("correct against cost").locator(".run-dot > svg");
      const places = await dots.evaluateAll((all) => all.map((it) => [it.textContent, it.getAttribute("x")]));
      expect(places).toEqual([
        ["large", "90.91%"],
        ["small", "10.10%"],
      ]);
    },
  );
});
