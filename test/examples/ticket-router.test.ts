import { join } from "node:path";
import { expect, test } from "vitest";
import { project, repoRoot } from "../support/project.ts";

const file = (name) => join(repoRoot, "examples/ticket-router", name);

test("the ticket router's rules are improved with no model", async () => {
  const flags = "--tune rules --metric correct --budget 600 --seed 1 --model".split(" ");
  const result = await project().json("optimize", file("ticket-router.eval.ts"), ...flags, file("keyword-model.ts"));
  expect(result).toMatchObject({ code: 0, verdict: "better", warnings: [] });
  expect(result.holdout.difference).toBeGreaterThan(0.2);
});
