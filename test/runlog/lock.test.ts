import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import { lock, writerOf } from "../../src/runlog/lock.ts";
import { LogReader } from "../../src/runlog/reader.ts";
import { logOf } from "../analysis/support.ts";
import { repoRoot, scratchFolder } from "../support/project.ts";

test("a lock is refused while its holder lives, and taken over once it has died", () => {
  const file = join(scratchFolder(), "file");
  const release = lock(file);
  expect(() => lock(file, 10)).toThrow(expect.objectContaining({ code: "file-locked" }));
  release();
  writeFileSync(
    `${file}.lock`,
    JSON.stringify({ pid: spawnSync(process.execPath, ["--version"]).pid, host: hostname() }),
  );
  lock(file);
  expect(JSON.parse(readFileSync(`${file}.lock`, "utf8")).pid).toBe(process.pid);
});

test("processes that update one file at once lose no update", async () => {
  const file = join(scratchFolder(), "count");
  const script = `import { updateFile } from "./src/runlog/update-file.ts";
    for (let n = 0; n < 30; n++) updateFile(process.argv[1], (bytes) => String(Number(bytes ?? 0) + 1));`;
  const args = ["--import", "@oxc-node/core/register", "--input-type=module", "--eval", script, file];
  await Promise.all([1, 2, 3].map(() => once(spawn(process.execPath, args, { cwd: repoRoot }), "close")));
  expect(readFileSync(file, "utf8")).toBe("90");
}, 60_000);

test("a damaged log's error has its line", () => {
  const { path } = logOf([{}, {}]);
  writeFileSync(path, "junk\n", { flag: "a" });
  expect(() => [...new LogReader(path).entries()]).toThrow(
    expect.objectContaining({ code: "damaged-log", data: expect.objectContaining({ path, line: 4 }) }),
  );
});

test.runIf(process.platform === "linux").each([
  ["this process's", { pid: process.pid, startTime: "1" }],
  ["this process's, with no start time", { pid: process.pid }],
  ["another live process's", { pid: process.ppid, startTime: "-1" }],
])("a killed container's lock is stale, though its id is now %s", (_what, holder) => {
  const file = join(scratchFolder(), "file");
  writeFileSync(`${file}.lock`, JSON.stringify({ ...holder, host: hostname() }));
  expect(writerOf(file)).toBeUndefined();
  lock(file);
  expect(writerOf(file)).toBe(process.pid);
});
