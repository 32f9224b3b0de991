import { copyFileSync, readFileSync, rmSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { get } from "node:http";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readTrials } from "../../src/analysis/trials.ts";
import { category, defineEvaluation, file } from "../../src/index.ts";
import { contentHash } from "../../src/values/hash.ts";
import { evalFile } from "../support/eval-file.ts";
import { project, repoRoot } from "../support/project.ts";
import { awkward, MARKUP, shop } from "./evaluations.ts";
import { ask, workspace } from "./support.ts";

const statusOf = (url, headers) =>
  new Promise((resolve) => get(url, { headers }, (response) => resolve(response.resume().statusCode)));
const trialsOf = (url, run, query = {}) => ask(url, "trials", { run, query, offset: 0, limit: 1000 });
const editLines = (path, edit) => writeFileSync(path, edit(readFileSync(path, "utf8").split("\n")).join("\n"));
const embedded = (html, id) => JSON.parse(new RegExp(`id="${id}">(.*?)</script>`).exec(html)?.[1] ?? "");

test("only its own page is answered, and only from the run folder", async () => {
  const space = workspace();
  const id = await space.add(shop());
  copyFileSync(space.store.pathOf(id), join(space.store.folder, "outside.jsonl"));
  const url = await space.serve();
  const { hostname, port, origin } = new URL(url);
  expect(hostname).toBe("127.0.0.1");
  expect(await statusOf(url, { origin })).toBe(200);
  expect(await statusOf(url, { host: `localhost:${port}` })).toBe(200);
  for (const headers of [
    { host: "localhost.example" },
    { origin: "http://other.example" },
    { origin: "null" },
    { origin: "http://127.0.0.1:1" },
  ])
    expect(await statusOf(url, headers)).toBe(403);
  expect(await ask(url, "run", { run: "../outside" })).toMatchObject({
    status: 400,
    refusal: expect.stringContaining("There is no run"),
  });
  expect(await ask(url, "constructor", {})).toMatchObject({ status: 404 });
  expect(await statusOf(`${url}files/..%2F${id}.jsonl`, {})).toBe(404);
  expect((await fetch(url)).headers.get("content-security-policy")).toMatch(
    /^default-src 'none'; script-src 'sha256-[^ ]+';/,
  );
  await expect(space.serve({ port: Number(port) })).rejects.toThrow(`Port ${port} is in use`);
});

test("stored files can't run script, and a link among them is not followed", async () => {
  const space = workspace();
  const run = await space.add(awkward());
  const sound = [...readTrials(space.store.open(run))].map(({ output }: any) => output.sound)[0];
  rmSync(sound.path);
  symlinkSync(space.store.pathOf(run), sound.path);
  const url = await space.serve();
  const { items } = await trialsOf(url, run, { search: "NEEDLE" });
  const { output } = await ask(url, "trial", { run, id: items[0].id, repeat: 0 });
  const served = (name) => fetch(`${url}files/${output[name].value.hash}`);
  expect((await served("picture")).headers.get("content-security-policy")).toMatch(/^sandbox; default-src 'none'/);
  expect(Object.fromEntries((await served("page")).headers)).toMatchObject({
    "content-type": "application/octet-stream",
    "content-disposition": "attachment",
    "x-content-type-options": "nosniff",
  });
  const part = await fetch(`${url}files/${output.picture.value.hash}`, { headers: { range: "bytes=0-3" } });
  expect([part.status, await part.text()]).toEqual([206, "<svg"]);
  expect((await served("sound")).status).toBe(404);
});

test("a held-out sample is counted, and never sent", async () => {
  const space = workspace();
  const evaluation = defineEvaluation({
    name: "held",
    dataset: Array.from({ length: 20 }, (_, n) => ({ id: `id-${n}-`, input: `text-${n}-` })),
    holdout: 0.5,
    repeats: 2,
    variants: { a: { passes: 1 }, b: { passes: 0 } },
    subject: (text, { variant, repeat }) => ({
      passes: repeat < variant.passes,
      file: file(Buffer.from(text), "image/png"),
    }),
  }).evaluators({ good: ({ output }) => output.passes });
  const [before, after] = [
    await space.add(evaluation, { variant: "a" }),
    await space.add(evaluation, { variant: "b" }),
  ];
  const trials = [...readTrials(space.store.open(before))];
  const hidden = trials.filter(({ holdout }) => holdout);
  const url = await space.serve();
  const page = await trialsOf(url, before);
  expect(page).toMatchObject({ total: 40 - hidden.length, heldOut: hidden.length });
  const moves = await ask(url, "moves", {
    before,
    after,
    metric: "good",
    direction: "regressed",
    offset: 0,
    limit: 99,
  });
  expect(moves.total).toBe(page.total / 2);
  const html = space.html(before, after);
  const sent = JSON.stringify([
    page,
    moves,
    await ask(url, "run", { run: before }),
    await ask(url, "comparison", { before, after }),
    html,
  ]);
  for (const { id, input, holdout } of trials)
    expect([sent.includes(id), sent.includes(`${input}`)]).toEqual([!holdout, !holdout]);
  const { id, input } = hidden[0] as any;
  expect(await ask(url, "trial", { run: before, id, repeat: 0 })).toMatchObject({ status: 400 });
  expect((await trialsOf(url, before, { search: input })).total).toBe(0);
  expect(await statusOf(`${url}files/${contentHash(input)}`, {})).toBe(404);
});

test("a log that loses a line while it is shown has no figures, and lists the trials that are left", async () => {
  const space = workspace();
  const [before, run] = [await space.add(shop()), await space.add(shop())];
  const url = await space.serve();
  expect((await trialsOf(url, run)).total).toBe(30);
  editLines(space.store.pathOf(run), (lines) => lines.filter((line) => !line.includes('"trial","id":"s1"')));
  const { state, summary } = await ask(url, "run", { run });
  expect([state, summary.trials, summary.metrics]).toEqual(["invalid", 29, {}]);
  expect(summary.problems).toMatchObject([{ code: "lost-lines" }]);
  expect((await ask(url, "runs", {})).runs.find(({ id }) => id === run)).toMatchObject({ state: "invalid" });
  expect((await trialsOf(url, run)).items.slice(0, 3).map(({ id }) => id)).toEqual(["s0", "s2", "s3"]);
  expect((await ask(url, "comparison", { before, after: run })).refusal).toContain("is invalid");
});

test("damage that keeps a log's size takes its figures away once it is met, and other runs still open", async () => {
  const space = workspace();
  const [sound, run] = [await space.add(shop()), await space.add(shop())];
  editLines(space.store.pathOf(run), (lines) => lines.with(3, lines[3].replace("{", "?")));
  const url = await space.serve();
  const revision = await ask(url, "revision", { run });
  expect((await trialsOf(url, run)).refusal).toContain(".jsonl:4 is damaged");
  expect(await ask(url, "revision", { run })).not.toBe(revision);
  expect((await ask(url, "run", { run })).refusal).toContain(".jsonl:4 is damaged");
  expect(await ask(url, "runs", {})).toMatchObject({ runs: [{ id: sound }], unreadable: [{ id: run }] });
  expect((await trialsOf(url, sound)).total).toBe(30);
});

test("searches that overlap each get their own rows", async () => {
  const space = workspace();
  const run = await space.add(shop({ subject: ({ n }) => `${"word ".repeat(20_000)}end-${n}.` }));
  const url = await space.serve();
  const pages = await Promise.all(["end-1", "end-12", "END-2."].map((search) => trialsOf(url, run, { search })));
  expect(pages.map(({ total }) => total)).toEqual([11, 1, 1]);
});

test("samples that moved come furthest first, each with the repeats that show it", async () => {
  const space = workspace();
  const scores = {
    a: [
      [1, 5],
      [2, 2],
      [9, 7],
      [4, 4],
    ],
    b: [
      [6, 2],
      [3, 9],
      [0, 2],
      [4, 4],
    ],
  };
  const evaluation = defineEvaluation({
    name: "waits",
    dataset: [0, 1, 2, 3].map((input) => ({ id: `s${input}`, input })),
    repeats: 2,
    variants: scores,
    subject: (n, { variant, repeat }) => variant[n]?.[repeat] as number,
  })
    .evaluators({ wait: ({ output }) => output, size: ({ output }) => category(output > 2 ? "long" : "short") })
    .metrics({ wait: { better: "lower" } });
  const pair = { before: await space.add(evaluation), after: await space.add(evaluation, { variant: "b" }) };
  const url = await space.serve();
  const moved = async (metric, direction, offset = 0) =>
    (await ask(url, "moves", { ...pair, metric, direction, offset, limit: 9 })).items.map(
      ({ id, before, after }) => `${id}: ${before.value} #${before.repeat} to ${after.value} #${after.repeat}`,
    );
  expect(await moved("wait", "regressed")).toEqual(["s1: 2 #0 to 6 #1", "s0: 3 #0 to 4 #0"]);
  expect(await moved("wait", "improved")).toEqual(["s2: 8 #0 to 1 #0"]);
  expect(await moved("size", "regressed", 1)).toEqual(["s1: short #0 to long #0", "s2: long #0 to short #0"]);
});

test("a report of three variants holds each comparison, and the outputs of the samples that moved most", async () => {
  const space = workspace();
  const evaluation = defineEvaluation({
    name: "three",
    dataset: Array.from({ length: 3500 }, (_, input) => ({ id: `s${input}`, input })),
    variants: { a: -1, b: 3498, c: 3499 },
    subject: (n, { variant }) => Number(n === variant),
  }).evaluators({ size: ({ output }) => output });
  const ids: string[] = [];
  for (const variant of ["a", "b", "c"]) ids.push(await space.add(evaluation, { variant }));
  const html = space.html(...ids);
  const { runs, comparisons } = embedded(html, "page-head");
  expect(runs.map(({ listing }) => listing.id)).toEqual(ids);
  expect(comparisons.map(({ after }) => after.variant)).toEqual(["b", "c"]);
  const { trials } = embedded(html, "report-body");
  const late = ids.map((run) => trials[run].filter(({ input }) => input > 3400).map(({ id }) => id));
  expect(late).toEqual([["s3498", "s3499"], ["s3498"], ["s3499"]]);
});

test("a report that is short of room keeps errored and failed trials, and counts the rest", async () => {
  const space = workspace();
  const id = await space.add(shop({ samples: 12_000 }));
  const html = space.html(id);
  expect(embedded(html, "page-head").runs[0]).toMatchObject({ leftOut: 2000, view: { summary: { trials: 12_000 } } });
  const outcomes = embedded(html, "report-body").trials[id].map(({ outcome }) => outcome);
  expect(["errored", "failed"].map((wanted) => outcomes.filter((it) => it === wanted).length)).toEqual([1, 4000]);
  expect(html).not.toContain(space.store.folder);
});

test("no text can end the report's data, and the page's own code is at most 200 KB", async () => {
  const space = workspace();
  const id = await space.add(awkward());
  const html = space.html(id);
  expect(html.match(/<\/script|<!--/gi)).toEqual(Array(3).fill("</script"));
  expect(embedded(html, "report-body").trials[id][0].input).toBe(MARKUP);
  expect(statSync(join(repoRoot, "dist/viewer/page.js")).size).toBeLessThanOrEqual(200_000);
});

test("plumbline view prints its address, opens a log by path, and stops on Ctrl-C", async () => {
  const app = project({ "sums.eval.ts": evalFile() });
  const [{ id, path }] = (await app.json("run")).runs;
  copyFileSync(path, join(app.root, "downloaded.jsonl"));
  rmSync(path);
  const { child, output, done } = app.start(["view", "downloaded.jsonl"]);
  await expect
    .poll(() => output.stdout, { timeout: 20_000 })
    .toMatch(new RegExp(`^http://127.0.0.1:\\d+/#/run/${id}\n$`));
  const { total } = await trialsOf(output.stdout.trim(), id).finally(() => child.kill("SIGINT"));
  expect([total, (await done).code]).toEqual([6, 0]);
  expect(await app.cli("view", "nothing")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('No run is named "nothing"'),
  });
  expect(await app.cli("view", "--port", "http")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("0 to 65535"),
  });
});
