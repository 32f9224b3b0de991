import { expect, test } from "vitest";
import { contains, exactMatch, matchesPattern, numericMatch } from "../../src/evaluators/index.ts";
import { compare, defineEvaluation } from "../../src/index.ts";
import { numbered, runHere } from "../support/run.ts";

const runWith = (right) =>
  runHere(
    defineEvaluation({ name: "sums", dataset: numbered(30), subject: (n) => String(n + 1) }).evaluators({ right }),
  );

test.each([
  ["another option", numericMatch(), numericMatch({ tolerance: 1 })],
  ["another evaluator", exactMatch(), contains()],
  ["another pattern", matchesPattern(/x/), matchesPattern(/\d/)],
  ["another place to look", numericMatch(), numericMatch({ expected: ({ expected }) => expected + 1 })],
  ["code in its place", exactMatch(), () => true],
])("a ready-made evaluator changed to %s gets no verdict", async (_, before, after) => {
  const { metrics } = await compare(await runWith(before), await runWith(after));
  expect(metrics.right).toMatchObject({ evaluatorEdited: true, verdict: "inconclusive", pValue: null });
});

test("the same options in another order are no change", async () => {
  const before = await runWith(numericMatch({ tolerance: 1, pick: "first" }));
  const { metrics } = await compare(before, await runWith(numericMatch({ pick: "first", tolerance: 1 })));
  expect([metrics.right.evaluatorEdited, metrics.right.pValue]).toEqual([undefined, 1]);
});
