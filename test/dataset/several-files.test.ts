import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { defineEvaluation, loadSamples } from "../../src/index.ts";
import { project } from "../support/project.ts";
import { failureOf } from "../support/run.ts";

const all = async (samples) => {
  const inputs = [];
  for await (const { input } of samples) inputs.push(input);
  return inputs;
};

const files = () =>
  join(
    project({
      "(shop)/[id]/first.csv": "a,1\n",
      "(shop)/[id]/more/2.jsonl": '{"id":"c","input":"c"}\n',
      "(shop)/[id]/more/1.jsonl": '{"id":"b","input":"b"}\n',
      "(shop)/[id]/again.jsonl": '\n{"id":"b","input":"b"}\n',
    }).root,
    "(shop)/[id]",
  );

test("a list and a glob make one dataset, with each file once, and a table's options apply to tables", async () => {
  const folder = files();
  const paths = [join(folder, "first.csv"), pathToFileURL(join(folder, "more/*.jsonl")), join(folder, "more/1.jsonl")];
  expect(await all(loadSamples(paths, { columns: ["input", "expected"] }))).toEqual(["a", "b", "c"]);
  expect(await all(loadSamples(join(folder, "more/*.jsonl")))).toEqual(["b", "c"]);
});

test("a glob that matches nothing, and an empty list, are refused", async () => {
  await expect(all(loadSamples([join(files(), "*.yaml")]))).rejects.toMatchObject({ code: "missing-file" });
  expect(() => loadSamples([])).toThrow(/takes a path/);
});

test("an id that two files share is refused, with both places", async () => {
  const dataset = loadSamples(["more/*", "again.jsonl"].map((name) => join(files(), name)));
  const { message } = await failureOf(defineEvaluation({ name: "a", dataset, subject: String }));
  expect(message).toMatch(/again\.jsonl:2: repeats the id "b" of .*more\/1\.jsonl:1/);
});
