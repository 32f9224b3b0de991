import { expect, test } from "vitest";
import { evalFile } from "../support/eval-file.ts";
import { project } from "../support/project.ts";

test("a cost is in dollars in a gate, its detail and the comparison", async () => {
  const costing = (dollars) => ({
    "a.eval.ts": evalFile({
      samples: 20,
      before: 'import { record } from "plumbline";',
      subject: `(n) => (record({ usage: { inputTokens: 1, outputTokens: 1, cost: ${dollars} * (20 + n) } }), n)`,
      rest: ".gates((m) => [m.usage.cost.regressionAtMost(0.00001), m.usage.cost.mean.upper.atMost(1)])",
    }),
  });
  const app = project(costing(1e-6));
  await app.cli("run");
  await app.cli("baseline");
  app.write(costing(2e-6));
  for (const args of [["run"], ["report", "latest", "--format", "markdown"]]) {
    const { stdout } = await app.cli(...args);
    expect(stdout).toMatch(/\$0\.000029\W+\$0\.000059\W+\+\$0\.000029/);
    expect(stdout).toMatch(/was\W+\$0\.000039/);
    expect(stdout).toMatch(/worse by up to\W+\$0\.0000\d+/);
    expect(stdout).toMatch(/unseen values up to\W+\$0\.0059/);
  }
});

test("a cost that misses its bound isn't told to declare a range, which usage can't have", async () => {
  const file = evalFile({
    before: 'import { record } from "plumbline";',
    subject: "(n) => (record({ usage: { inputTokens: 1, outputTokens: 1, cost: 1 + n } }), n)",
    rest: ".gates((m) => [m.usage.cost.mean.upper.atMost(10)])",
  });
  const [{ gates }] = (await project({ "a.eval.ts": file }).json("run")).runs;
  expect(gates).toMatchObject([{ passed: false, detail: expect.stringContaining("in an evaluator with a range") }]);
});
