import { execFile } from "node:child_process";
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { builtinModules } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { parse } from "es-module-lexer";
import { parquetWriteBuffer } from "hyparquet-writer";
import { afterAll, beforeAll, expect, test } from "vitest";
import { workbook } from "../dataset/workbook.ts";
import { gsm8kEvalFile } from "../support/gsm8k.ts";
import { repoRoot, scratchFolder } from "../support/project.ts";
import { describeWithSharedData } from "../support/shared-data.ts";

// What `npm test` sets would point the inner npm back at this checkout.
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_(package|lifecycle|config_(local_)?prefix)/i.test(name)),
);
const sh = async (cwd, command, ...args) =>
  (await promisify(execFile)(command, args, { cwd, env, maxBuffer: 1 << 26 })).stdout;
const plumbline = (cwd, ...args) => sh(cwd, join(cwd, "node_modules/.bin/plumbline"), ...args);

async function install(folder, from) {
  writeFileSync(join(folder, "package.json"), "{}");
  await sh(folder, "npm", "install", "--no-audit", "--no-fund", "--prefer-offline", from);
}

const app = mkdtempSync(join(tmpdir(), "plumbline-installed-"));
afterAll(() => rmSync(app, { recursive: true, force: true }));
beforeAll(async () => {
  // Packing a copy keeps npm from rebuilding `dist` under the other tests.
  const manifest = JSON.parse(readFileSync(join(repoRoot, "package.json"), "utf8"));
  const copy = mkdtempSync(join(app, "copy-"));
  for (const name of [...manifest.files, "LICENSE", "README.md"])
    cpSync(join(repoRoot, name), join(copy, name), { recursive: true });
  writeFileSync(join(copy, "package.json"), JSON.stringify({ ...manifest, scripts: {} }));
  await sh(copy, "npm", "pack", "--pack-destination", app);
  rmSync(copy, { recursive: true });
  await install(app, `./plumbline-${manifest.version}.tgz`);
}, 300_000);

test("the tarball installs small, with no install script, and its starter evaluation passes", async () => {
  const modules = join(app, "node_modules");
  const files = readdirSync(modules, { recursive: true }).map((name) => statSync(join(modules, String(name))));
  expect(files.reduce((bytes, file) => bytes + file.size, 0)).toBeLessThan(19e6);
  expect(readFileSync(join(app, "package-lock.json"), "utf8")).not.toContain("hasInstallScript");
  await plumbline(app, "init");
  expect(JSON.parse(await plumbline(app, "run", "--json"))).toMatchObject({
    status: "passed",
    runs: [{ warnings: [] }],
  });
});

test("every entry point loads without its optional peers", async () => {
  const script =
    'for (const entry of ["", "/evaluators", "/stats", "/local", "/track"]) console.log(Object.keys(await import("plumbline" + entry)).length > 0)';
  expect(await sh(app, process.execPath, "--input-type=module", "--eval", script)).toBe("true\n".repeat(5));
});

test("Node's own modules are imported with `node:`, so that Vitest can't take one for a path", async () => {
  const dist = join(app, "node_modules/plumbline/dist");
  const files = readdirSync(dist).filter((name) => name.endsWith(".js"));
  const modules = await Promise.all(files.map((name) => parse(readFileSync(join(dist, name), "utf8"))));
  const imported = modules.flatMap(([imports]) => imports.map(({ n }) => n));
  expect(imported).toContain("node:stream");
  expect(imported.filter((name) => builtinModules.includes(name) && !name.startsWith("node:"))).toEqual([]);
});

test("the bundled readers load every format", async () => {
  const columnData = [{ name: "input", data: ["é"], type: "STRING" as const }];
  const files = {
    "a.csv": Buffer.from("\ufeffinput\né\n", "utf16le"),
    "a.json": '[{ "input": "é" }]',
    "a.yaml": "- input: é",
    "a.xlsx": workbook({ Sheet1: [["input"], ["é"]] }),
    "a.parquet": Buffer.from(parquetWriteBuffer({ columnData })),
  };
  for (const [name, content] of Object.entries(files)) writeFileSync(join(app, name), content);
  const script = `import { loadSamples } from "plumbline";
    for (const name of process.argv.slice(1)) for await (const { input } of loadSamples(name)) console.log(input);`;
  expect(await sh(app, process.execPath, "--input-type=module", "--eval", script, ...Object.keys(files))).toBe(
    "é\n".repeat(5),
  );
});

describeWithSharedData("the installed package on GSM8K", () => {
  test("reproduces the pass counts and Wilson intervals", async () => {
    writeFileSync(join(app, "gsm8k.ts"), gsm8kEvalFile());
    const { runs } = JSON.parse(await plumbline(app, "run", "gsm8k.ts", "--json"));
    const figures = runs.map(({ variant, metrics: { correct } }) => [
      variant,
      Math.round(correct.mean * correct.scored),
      ...correct.interval.map((end) => end.toFixed(4)),
    ]);
    expect(figures).toEqual([
      ["175b_finetuning", 458, "0.3220", "0.3733"],
      ["6b_finetuning", 286, "0.1954", "0.2399"],
      ["6b_verification", 515, "0.3645", "0.4171"],
      ["175b_verification", 742, "0.5356", "0.5891"],
    ]);
  });
});

test("installs from a git URL", { timeout: 600_000 }, async () => {
  const folder = scratchFolder();
  await install(folder, `git+${pathToFileURL(repoRoot).href}`);
  await plumbline(folder, "init");
  expect(JSON.parse(await plumbline(folder, "run", "--json")).status).toBe("passed");
});
