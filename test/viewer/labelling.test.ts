import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { openLabelling } from "../../src/calibration/labels/labelling.ts";
import { defineEvaluation } from "../../src/index.ts";
import { startViewer } from "../../src/viewer/server.ts";
import { project } from "../support/project.ts";
import { ask, describeInBrowser, expectText, open, section, workspace } from "./support.ts";

const scale = (top: number, extra = {}) =>
  ({
    kind: "score",
    range: [1, top],
    levels: Array.from({ length: top }, (_, n) => ({ value: n + 1, name: `${n + 1}`, description: `Level ${n + 1}.` })),
    ...extra,
  }) as const;

const TWO_QUESTIONS = { plot: scale(5), style: scale(5) };

/** A labels file of three stories, and its page. `expectSaved` takes each row's answers as "4 3", with "-" for none. */
async function rating(metrics, { output = (id) => `the ${id} story`, ...options }: any = {}) {
  const space = workspace();
  const path = join(space.store.folder, "labels.jsonl");
  const rows = ["first", "second", "third"].map((id) => JSON.stringify({ id, input: "Write", output: output(id) }));
  writeFileSync(path, rows.join("\n"));
  const labelling = openLabelling(path, "me", metrics);
  const viewer = await startViewer({ store: space.store, labelling });
  onTestFinished(() => viewer.close().catch(() => {}));
  const page = await open(viewer.url, options);
  const expectShown = (id) => expectText(page.locator(".labelling")).toContain(output(id).split("\n")[0]);
  await expectShown("first");
  const saved = () =>
    labelling.items().map(({ answers }) =>
      Object.values(answers)
        .map(({ rating }) => rating ?? "-")
        .join(" "),
    );
  async function expectSaved(...expected) {
    await expectText(page.locator(".save-bar")).not.toContain("Saving");
    await expect.poll(saved).toEqual(expected);
  }
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  // The next outputs have been fetched by the time that a rater has read one.
  const fetched = () =>
    page.evaluate(() => performance.getEntriesByName(`${location.origin}/api/labelSections`).length);
  await expect.poll(fetched, { timeout: 20_000 }).toBe(3);
  return { space, path, labelling, viewer, page, press, expectShown, expectSaved };
}

/** Keeps the page's requests to this method waiting until the function that it gives is called. */
async function holdRequests(page, method) {
  await page.evaluate((name) => {
    const send = fetch;
    const released = new Promise((release) => Object.assign(globalThis, { release }));
    globalThis.fetch = async (url, init) => {
      if (String(url).endsWith(name)) await released;
      return send(url, init);
    };
  }, method);
  return () => page.evaluate(() => (globalThis as any).release());
}

const isInSight = (locator) =>
  locator.evaluate((it) => it.getBoundingClientRect().top >= 0 && it.getBoundingClientRect().bottom <= innerHeight);

describeInBrowser("labelling", () => {
  test("a double click or a held key rates one output, and another tab resumes after it", async () => {
    const { page, viewer, expectShown, expectSaved } = await rating({ plot: scale(5) });
    // Firefox's driver doesn't count clicks, and on a busy machine it leaves a long gap between them.
    await page.evaluate(() => Object.assign(performance, { now: () => 0 }) && null);
    await page.getByRole("button", { name: "Level 4." }).dblclick({ delay: 30 });
    await expectShown("second");
    await expectSaved("4", "-", "-");
    await page.keyboard.down("2");
    await expectShown("third");
    await page.keyboard.down("2");
    await page.keyboard.up("2");
    await expectSaved("4", "2", "-");
    await expectText((await open(viewer.url)).locator("main")).toMatch(/Output 3 of 3 third · 2 rated by me/);
  });

  test.each([
    ["a continuous scale", scale(5, { continuous: true }), "3.5", "3.5"],
    ["a continuous scale, with a comma", scale(5, { continuous: true }), "3,5", "3.5"],
    ["a ten-point scale", scale(10), "10", "10"],
    ["a free category", { kind: "category" }, "junk", "junk"],
  ])("a rating typed on %s is one rating", async (_, spec, typed, stored) => {
    const { press, expectShown, expectSaved } = await rating({ plot: spec });
    await press(...typed);
    await expectSaved("-", "-", "-");
    await press("Enter", "Enter");
    await expectShown("second");
    await expectSaved(stored, "-", "-");
  });

  test("what is off the scale rates nothing more, and the page says so", async () => {
    const { page, press, expectSaved } = await rating({ plot: scale(5), style: scale(10) });
    await press("3", ".", "5");
    await expectText(page.locator(".save-bar")).toContain("whole levels only");
    await press("1", "1", "Enter");
    await expectText(page.locator(".save-bar")).toContain('"11" was not saved');
    await expectSaved("3 -", "- -", "- -");
  });

  test("keys answer the questions in order, also on an output that was rated", async () => {
    const { press, expectShown, expectSaved } = await rating(TWO_QUESTIONS);
    await press("4", "3");
    await expectShown("second");
    await press("ArrowLeft");
    await expectShown("first");
    await press("1", "2");
    await expectSaved("1 2", "- -", "- -");
  });

  test("the last change is shown, and undo takes back just that", async () => {
    const { page, press, expectShown, expectSaved } = await rating(TWO_QUESTIONS);
    await press("4", "3", "2", "2", "5", "1");
    await expectText(page.locator(".save-bar")).toContain("Saved style: 1 for output 3 (third)");
    await press("Backspace");
    await expectSaved("4 3", "2 2", "5 -");
    await press("ArrowLeft", "1");
    await expectSaved("4 3", "1 2", "5 -");
    await page.getByRole("button", { name: "Undo" }).click();
    await expectSaved("4 3", "2 2", "5 -");
    await expectShown("second");
    await press("Delete");
    await expectSaved("4 3", "- 2", "5 -");
  });

  test("keys that are pressed during a save go to their own questions", async () => {
    const { page, press, expectSaved } = await rating(TWO_QUESTIONS);
    const release = await holdRequests(page, "saveAnswer");
    await press("1", "2", "3", "4");
    await expectText(page.locator(".save-bar")).toContain("Saving style: 4 for output 2");
    await release();
    await expectSaved("1 2", "3 4", "- -");
  });

  test("an output that hasn't arrived can't be rated", async () => {
    const { page, path, press, expectShown, expectSaved } = await rating({ plot: scale(5) });
    const rows = Array.from({ length: 6 }, (_, n) => JSON.stringify({ id: n, input: "Write", output: `story ${n}` }));
    writeFileSync(path, `${readFileSync(path)}\n${rows.join("\n")}`);
    await page.reload();
    await expectShown("first");
    const release = await holdRequests(page, "labelSections");
    await page.getByRole("button", { name: "All outputs" }).click();
    await page.getByRole("button", { name: /^9 5/ }).click();
    await press("3");
    await expectText(page.locator(".save-bar")).toContain("Nothing was rated");
    await release();
    await expectText(page.locator(".labelling")).toContain("story 5");
    await expectSaved(...Array(9).fill("-"));
  });

  test("a tab that outlives its command saves nothing as the next rater", async () => {
    const metrics = { plot: scale(5) };
    const { space, path, viewer, page, press, expectSaved } = await rating(metrics);
    await viewer.close();
    const next = openLabelling(path, "other", metrics);
    next.answer("first", "plot", { rating: 5 });
    await space.serve({ labelling: next, port: Number(new URL(viewer.url).port) });
    await press("1");
    await expectText(page.getByRole("alert")).toMatch(/1 change was not saved.*now serves other/);
    expect(next.items()[0]?.answers.plot?.rating).toBe(5);
    await expectSaved("-", "-", "-");
  });

  test("a failed save is in sight on a scrolled page, stops the rating, and can be tried again", async () => {
    const output = (id) => `the ${id} story${"\nand so on".repeat(200)}`;
    const { page, path, press, expectSaved } = await rating(TWO_QUESTIONS, { output });
    const whole = readFileSync(path, "utf8");
    writeFileSync(path, `${whole}\ntorn`);
    await page.evaluate(() => scrollTo(0, 2000));
    await press("4");
    await expectText(page.getByRole("alert")).toMatch(/not saved.*labels\.jsonl:4/);
    expect([await page.evaluate(() => scrollY > 1000), await isInSight(page.getByRole("alert"))]).toEqual([true, true]);
    await press("2");
    writeFileSync(path, whole);
    await page.getByRole("button", { name: "Try again" }).click();
    await expectSaved("4 -", "- -", "- -");
  });

  test("a note goes beside its rating, before or after it, and the list leads to any output", async () => {
    const { page, path, press, expectShown, expectSaved } = await rating({ plot: scale(5) });
    await press("w", ..."2 weak", "Enter", "1");
    await expectShown("second");
    await press("5");
    await page.getByRole("button", { name: "Add a note" }).click();
    await expect.poll(() => page.evaluate(() => document.activeElement?.tagName)).toBe("TEXTAREA");
    await press(..."apt");
    await page.getByRole("button", { name: "All outputs" }).click();
    await expectSaved("1", "5", "-");
    await expectText(page.getByRole("navigation", { name: "Outputs" })).toBe(
      "1 first 1 · note 2 second 5 · note 3 third –",
    );
    const labels = readFileSync(path, "utf8").match(/"labels": ?.*?}}}/g);
    expect(labels?.map((text) => JSON.parse(`{${text}}`).labels.plot.me)).toEqual([
      { rating: 1, note: "2 weak" },
      { rating: 5, note: "apt" },
    ]);
    await page.getByLabel("Find an output by its id").fill("thi");
    await press("Enter");
    await expectShown("third");
    await page.reload();
    await expectShown("third");
  });

  test("on a phone, the question stays in sight and each output starts at its top", async () => {
    const { page, press, expectShown } = await rating(TWO_QUESTIONS, { viewport: { width: 390, height: 600 } });
    const current = page.locator(".question[aria-current=true]");
    await press("4");
    await expectText(current).toMatch(/^style/);
    expect(await isInSight(current.locator("h3"))).toBe(true);
    await press("1");
    await expectShown("second");
    expect(await page.evaluate(() => scrollY)).toBe(0);
  });

  test("yes and no, and a judge's categories, have their keys", async () => {
    const choices = ["vague", "wrong"].map((name) => ({ name, description: `It is ${name}.` }));
    const metrics = { toxic: { kind: "passFail", better: "lower" }, kind: { kind: "category", choices } };
    const { page, press, expectSaved } = await rating(metrics);
    await expectText(page.locator(".questions")).toMatch(/toxic y yes n no kind 1 vague It is vague/);
    await press("n", "2");
    await expectSaved("false wrong", "- -", "- -");
  });

  test("each line of an output takes its own direction", async () => {
    const { page } = await rating({ plot: scale(5) }, { output: (id) => `هذه دالة ${id}\ndef fib(n):` });
    const colonIsLast = await page.locator(".labelling").evaluate((root) => {
      const texts = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
      while (texts.nextNode() && !texts.currentNode.textContent?.includes("def fib"));
      const leftOf = (part: string): number => {
        const range = new Range();
        const at = texts.currentNode.textContent?.indexOf(part) ?? 0;
        range.setStart(texts.currentNode, at);
        range.setEnd(texts.currentNode, at + part.length);
        return range.getBoundingClientRect().left;
      };
      return leftOf(":") > leftOf("def");
    });
    expect(colonIsLast).toBe(true);
  });

  test("a rater reads what the judges read and no more, and rates a second metric later", async () => {
    const app = project({
      "app.eval.ts": `import { defineEvaluation, judge, pairwiseJudge } from "plumbline";
import { rubric } from "plumbline/evaluators";
const replying = (reply) => async () => JSON.stringify(reply);
const verdict = { rationale: "Secret reasons.", score: "pass" };
const scale = { pass: "Good.", fail: "Bad." };
export default defineEvaluation({
  name: "app",
  dataset: [1, 2].map((n) => ({ input: "Question " + n, metadata: { policy: "Thirty days.", old: "An old reply.", gold: "The gold answer." } })),
  subject: () => ({ text: "A reply.", trace: "Hidden steps." }),
}).evaluators({
  rules: rubric({ model: replying(verdict), criteria: ["Apologises once."], output: ({ output }) => output.text }),
  tone: judge({
    model: replying({ warmth: verdict }),
    instructions: "These go to a bank's customers.",
    dimensions: { warmth: { description: "Is it warm?", scale } },
    target: ({ output }) => output.text,
    reference: ({ metadata }) => ({ Policy: metadata.policy }),
  }),
  better: pairwiseJudge({
    model: replying({ rationale: "Secret reasons.", winner: "tie" }),
    instructions: "Prefer the shorter.",
    target: ({ output }) => output.text,
    against: ({ metadata }) => metadata.old,
  }),
  short: ({ input }) => input.endsWith("1"),
});`,
    });
    const [run] = (await app.json("run")).runs;
    async function labelling(...flags) {
      const { child, output, done } = app.start(["label", run.id, "--no-open", ...flags]);
      onTestFinished(async () => void (child.kill("SIGINT") && (await done)));
      const [url] = await vi.waitUntil(() => /http:\S+/.exec(output.stdout + output.stderr), 20_000);
      const page = await open(url);
      await expectText(page.locator(".labelling")).toContain("A reply.");
      return page;
    }
    const page = await labelling();
    await app.cli("label", run.id, "--export", "sheet.csv");
    for (const text of [await page.locator("main").innerText(), readFileSync(join(app.root, "sheet.csv"), "utf8")]) {
      for (const part of ["Apologises once.", "bank's customers", "Is it warm?", "Thirty days.", "An old reply."])
        expect(text).toContain(part);
      expect(text).not.toMatch(/gold answer|Hidden steps|Secret/);
    }

    const later = await labelling("--metric", "short");
    for (const done of [1, 2]) {
      await expectText(later.locator(".labelling")).toContain("A reply.");
      await later.keyboard.press((await later.locator("main").innerText()).includes("Question 1") ? "p" : "f");
      await expectText(later.locator(".save-bar")).toContain(`Saved short: `);
      await expectText(later.getByRole("status")).toContain(`${done} rated`);
    }
    await expectText(later.locator("main")).toContain("Every output is rated");
    const { status, runs } = await app.json("run");
    expect([status, runs.at(-1).metrics.short.agreement.kappa]).toEqual(["passed", 1]);
  }, 90_000);

  test("a continuous calibration leads with its quadratic kappa", async () => {
    const space = workspace();
    const dataset = [0.123, 0.456, 0.789].map((output) => ({ input: output, output, labels: { near: output } }));
    const id = await space.add(
      defineEvaluation({ name: "near", dataset }).evaluators({ near: ({ output }) => output }),
    );
    const page = await open(`${await space.serve()}#/run/${id}`);
    await expectText(section(page, "Calibration")).toMatch(/quadratic kappa against the labels 1\.000/);
  });
});

test("while labelling, no run and no other rater's answer is served", async () => {
  const space = workspace();
  const path = join(space.store.folder, "labels.jsonl");
  const labels = { safe: { other: { rating: true, note: "Fine." } } };
  writeFileSync(path, JSON.stringify({ id: "a", input: "in", output: "out", metadata: { score: 1 }, labels }));
  const url = await space.serve({ labelling: openLabelling(path, "me", { safe: { kind: "passFail" } }) });
  expect(await ask(url, "run", { run: "latest" })).toMatchObject({ status: 404 });
  const { token, items } = await ask(url, "labelSheet", {});
  expect(items).toEqual([{ id: "a", answers: { safe: { rating: null, note: "" } } }]);
  expect((await ask(url, "labelSections", { token, id: "a" })).map(({ title }) => title)).toEqual(["input", "output"]);
  const offScale = await ask(url, "saveAnswer", { token, id: "a", metric: "safe", change: { rating: 7 } });
  expect(offScale).toMatchObject({ status: 400, refusal: expect.stringContaining("off the scale") });
});
