import { join } from "node:path";
import { expect, test } from "vitest";
import { openLabelling } from "../../src/calibration/labels/labelling.ts";
import { labelSource } from "../../src/viewer/label-source.ts";
import { project } from "../support/project.ts";

test.each([
  [true, { rival: "Hi." }],
  [false, undefined],
])("a rater sees metadata only for a pairwise judge (pairwise: %s)", async (pairwise, metadata) => {
  const row = { id: "a", input: "Greet me.", output: "Hello.", metadata: { rival: "Hi." } };
  const path = join(project({ "labels.jsonl": `${JSON.stringify(row)}\n` }).root, "labels.jsonl");
  const labelling = openLabelling(path, "me", { wins: { judge: { fingerprint: "f", models: [], pairwise } } });
  expect((await labelSource(labelling, () => {}).labelItem({ id: "a" })).metadata).toEqual(metadata);
});
