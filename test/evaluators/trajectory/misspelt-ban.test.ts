import { expect, test } from "vitest";
import { defineEvaluation, run, trajectory } from "../../../src/index.ts";
import { scratchFolder } from "../../support/project.ts";
import { failureOf } from "../../support/run.ts";

function banning(tool, options = {}) {
  const messages = [{ role: "assistant", text: "", toolCalls: [{ name: "delete_book", args: {} }] }];
  const dataset = [{ input: 1, output: "", messages, trajectory: { disallowed: [{ tool }] } }];
  return defineEvaluation({ name: "ban", dataset }).evaluators({ path: trajectory(options) });
}

test.each(["deleteBook", "delete_books", "delte_book", "deleet_book"])(
  "a ban on %s, which misspells a called tool, is an error and not a pass",
  async (tool) => {
    const error = await failureOf(banning(tool));
    expect(error.message).toContain(`bans "${tool}", and the agent called "delete_book"`);
  },
);

test.each([
  ["delete_shelf", {}],
  ["delete_books", { tools: ["delete_book", "delete_books"] }],
])("a ban on another tool, %s, holds with %j", async (tool, options) => {
  const { metrics } = await run(banning(tool, options), { dir: scratchFolder() });
  expect(metrics["path.allPass"].mean).toBe(1);
});
