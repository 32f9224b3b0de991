// Version 0.1.0 kept the fixture's baseline. It compiled imports to other text, so never keep that baseline again.
import { cpSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { project } from "../support/project.ts";

const fixture = new URL("fixtures/released-baseline", import.meta.url);
const header = (log) => JSON.parse(readFileSync(log, "utf8").split("\n")[0]);

test.each(["module", "commonjs"])("a baseline of 0.1.0 still gates a project of type %s", async (type) => {
  const app = project({ "package.json": JSON.stringify({ type }) });
  cpSync(fixture, app.root, { recursive: true });
  const same = await app.cli("run");
  expect(same.code, same.text).toBe(0);
  const [before, after] = [`${app.root}/shout.baseline.jsonl`, app.logs()[0]].map(header);
  expect(after.evaluatorCode).toEqual(before.evaluatorCode);
  expect(after.source).toEqual(before.source);
  const broken = await app.start(["run"], { env: { BROKEN: "1" } }).done;
  expect(broken.code, broken.text).toBe(1);
});
