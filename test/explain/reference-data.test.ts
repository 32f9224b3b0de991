import { expect, test } from "vitest";
import { project } from "../support/project.ts";
import { describeWithSharedData, sharedData } from "../support/shared-data.ts";

async function explained(evalFile) {
  const app = project({
    "a.eval.ts": `import { defineEvaluation, fail, loadSamples, trajectory } from "plumbline";\n${evalFile}`,
  });
  await app.cli("run");
  return app.json("explain", "latest");
}

describeWithSharedData("kinds of failure in public data", () => {
  test("GSM8K (Cobbe and others 2021): the 6B model's wrong answers are one kind, and its missing ones another", async () => {
    const { failures, kinds } = await explained(`
      const answer = (text) => /^A: (.*)$/.exec(text.split("\\n").at(-1))?.[1].replaceAll(",", "").trim();
      const dataset = loadSamples(${JSON.stringify(sharedData("gsm8k/example_model_solutions.jsonl"))}, {
        map: (row) => ({ input: row.question, output: row["6b_finetuning"].solution, expected: answer(row.ground_truth) }),
      });
      export default defineEvaluation({ name: "gsm8k", dataset }).evaluators({
        correct: ({ output, expected }) =>
          answer(output) === expected || fail(answer(output) ? "answered " + answer(output) + ", not " + expected : "gives no answer"),
      });`);
    // The data marks 286 of the 1,319 solutions as correct.
    expect(failures).toBe(1319 - 286);
    expect(kinds.slice(0, 2)).toMatchObject([
      { name: "correct failed: answered …, not …", count: 1028 },
      { name: "correct failed: gives no answer", count: 4 },
    ]);
  });

  test("tau-bench (Yao, Shinn, Razavi and Narasimhan 2024): failures are grouped by the first call that went wrong", async () => {
    const { failures, kinds } = await explained(`
      const expected = ({ name, kwargs }) => ({ tool: name, args: Object.fromEntries(Object.entries(kwargs).map(([key, exact]) => [key, { exact }])) });
      const dataset = loadSamples(${JSON.stringify(sharedData("tau-bench/gpt-4o-airline.jsonl"))}, {
        map: (row) => ({
          id: row.task_id + "/" + row.trial, input: row.instruction, output: row.reward, messages: row.messages,
          trajectory: { unordered: row.expected_actions.filter(({ name }) => /^(book|cancel|update|send)_/.test(name)).map(expected), allowExtraCalls: true },
        }),
      });
      export default defineEvaluation({ name: "airline", dataset }).evaluators({ solved: ({ output }) => output === 1, path: trajectory() });`);
    // 116 are unsolved, and one that was solved lacks an expected call.
    expect(failures).toBe(117);
    expect(new Set(kinds.map(({ key }) => key)).size).toBe(kinds.length);
    expect(kinds[0]).toMatchObject({ name: "solved failed", count: 34 });
    expect(kinds[1].name).toMatch(/Missing: \w+ with … was never called$/);
    expect(kinds.slice(0, 4).map(({ count }) => count)).toEqual([34, 14, 11, 10]);
  });
});
