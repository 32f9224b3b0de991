import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import fc from "fast-check";
import { expect, test } from "vitest";
import { openLabelling } from "../../src/calibration/labels/labelling.ts";
import { exportSheet } from "../../src/calibration/sheets/export-sheet.ts";
import { importSheets } from "../../src/calibration/sheets/import-sheets.ts";
import { workbook } from "../dataset/workbook.ts";
import { project, repoRoot, scratchFolder } from "../support/project.ts";

const levels = [1, 2, 3].map((value) => ({ value, name: String(value), description: `Level ${value}.` }));
const metrics = { quality: { kind: "score", levels, description: "Is it good?" }, safe: { kind: "passFail" } } as const;
const OUTPUTS = { "1e10": "=HYPERLINK(1)", "007": "1/2", 7: 'Déjà vu; a "long"\nanswer', plain: "The answer is 5" };
const csv = (rows, separator = ",") =>
  rows.map((cells) => cells.map((cell) => `"${String(cell).replaceAll('"', '""')}"`).join(separator)).join("\r\n");

function labelsFile(outputs: object = OUTPUTS) {
  const folder = scratchFolder();
  const path = join(folder, "labels.jsonl");
  const samples = Object.entries(outputs).map(([id, output]) => ({
    id,
    input: "Q",
    output,
    labels: { quality: { other: 3 } },
  }));
  writeFileSync(path, samples.map((sample) => JSON.stringify(sample)).join("\n"));
  exportSheet(join(folder, "blank.csv"), { path, metrics });
  const [header, ...rows]: any[] = parse(readFileSync(join(folder, "blank.csv")), { bom: true });
  const set = (row, name, value) => row.with(header.indexOf(name), value);
  const bring = (name, content, options = {}) => {
    writeFileSync(join(folder, name), content);
    return importSheets([join(folder, name)], { path, metrics, ...options });
  };
  const ratings = (rater) =>
    openLabelling(path, rater, metrics)
      .items()
      .map(({ answers }) =>
        Object.fromEntries(
          Object.entries(answers).flatMap(([name, { rating }]) => (rating === null ? [] : [[name, rating]])),
        ),
      );
  const rated = rows.map((row, at) => set(set(row, "quality", 1 + (at % 3)), "safe", at % 2 === 0));
  const expected = rows.map((_, at) => ({ quality: 1 + (at % 3), safe: at % 2 === 0 }));
  return { folder, path, header, rows, set, bring, ratings, rated, expected };
}

test("a sheet is blind, shows the scale, and holds nothing that a spreadsheet would run or convert", () => {
  const { header, rows, folder, path } = labelsFile();
  expect(header).toEqual([
    "id",
    "input",
    "output",
    "quality",
    "note on quality",
    "how to rate quality",
    "safe",
    "note on safe",
    "how to rate safe",
    "key",
  ]);
  expect(rows[1].slice(0, 6)).toEqual([
    "'1e10",
    "Q",
    "'=HYPERLINK(1)",
    "",
    "",
    "Is it good?\nWrite one of 1, 2, 3.\n3: Level 3.\n2: Level 2.\n1: Level 1.",
  ]);
  expect(rows[2].slice(0, 3)).toEqual(["'007", "Q", "'1/2"]);
  writeFileSync(join(folder, "mine.csv"), "ratings");
  expect(() => exportSheet(join(folder, "mine.csv"), { path, metrics })).toThrow("may hold ratings");
});

test("ratings survive sorting, mangled ids, cut-off cells and any way of saving", async () => {
  const { header, rated, set, bring, ratings, expected } = labelsFile();
  const worn = rated
    .map((row) => set(set(row, "id", Number(row[0].replace("'", "")) || row[0]), "output", row[2].slice(0, 9)))
    .reverse();
  await bring("a.csv", Buffer.from(csv([header, ...worn], ";"), "latin1"));
  await bring(
    "b.txt",
    Buffer.from(
      `\uFEFF${csv(
        [header, ...worn].map((row) => row.toReversed()),
        "\t",
      )}`,
      "utf16le",
    ),
  );
  await bring("c.xlsx", workbook({ Ratings: [["My ratings"], header, ...worn] }));
  for (const rater of ["a", "b", "c"]) expect(ratings(rater)).toEqual(expected);
  expect(ratings("other")).toEqual(expected.map(() => ({ quality: 3 })));
});

test("any output makes the round trip", async () => {
  await fc.assert(
    fc.asyncProperty(
      fc.array(fc.oneof(fc.string({ unit: "grapheme" }), fc.string(), fc.json()), { minLength: 1 }),
      async (outputs) => {
        const { header, rated, bring, ratings, expected } = labelsFile(outputs);
        await bring("a.csv", csv([header, ...rated]));
        expect(ratings("a")).toEqual(expected);
      },
    ),
    { seed: 7, numRuns: 25 },
  );
});

test("a bad sheet is refused by line, and nothing of it is imported", async () => {
  const { header, rated, set, bring, path } = labelsFile();
  const before = readFileSync(path, "utf8");
  const last = rated[3];
  const refusal = (rows, heading = header) => bring("a.csv", csv([heading, ...rows])).catch(({ message }) => message);
  expect(await refusal([set(last, "quality", 4), rated[0]])).toMatch(/a\.csv:2: The label '4' is off the scale/);
  expect(await refusal([set(last, "output", "The answer is 6")])).toContain("it was edited");
  expect(await refusal([set(last, "key", rated[1].at(-1))])).toContain("only some columns were sorted");
  expect(await refusal([set(last, "key", "k0")])).toContain("No row of");
  expect(await refusal([last, set(last, "quality", 2)])).toContain("Keep one");
  expect(await refusal([last], set(header, "quality", "qualty"))).toContain("unknown metric 'qualty'");
  expect(readFileSync(path, "utf8")).toBe(before);
});

test("a rating is replaced only on request, and an empty cell removes none", async () => {
  const { header, rows, rated, set, bring, ratings, expected } = labelsFile();
  await bring("a.csv", csv([header, ...rated]));
  const changed = csv([header, set(rows[0], "quality", 2), ...rows.slice(1)]);
  await expect(bring("a.csv", changed)).rejects.toThrow("--overwrite");
  expect(await bring("b.csv", changed, { rater: "a", overwrite: true })).toMatchObject({ added: 0, replaced: 1 });
  expect(ratings("a")).toEqual(expected.with(0, { quality: 2, safe: true }));
});

test("raters in several processes lose none of each other's work", async () => {
  const { path, ratings } = labelsFile(Array.from({ length: 25 }, String));
  const script = `import { openLabelling } from ${JSON.stringify(join(repoRoot, "src/calibration/labels/labelling.ts"))};
const labelling = openLabelling(${JSON.stringify(path)}, process.argv[2], ${JSON.stringify(metrics)});
for (const { id } of labelling.items()) labelling.answer(id, "quality", { rating: "2" });`;
  const app = project({ "rate.mjs": script }, { packages: ["@oxc-node/core"] });
  await Promise.all(
    ["a", "b", "c"].map((rater) => app.node(["--import", "@oxc-node/core/register", "rate.mjs", rater]).done),
  );
  for (const rater of ["a", "b", "c"]) expect(ratings(rater)).toEqual(Array(25).fill({ quality: 2 }));

  const labelling = openLabelling(path, "a", metrics);
  expect(() => labelling.answer("0", "quality", { rating: 9 })).toThrow("off the scale");
  expect(() => labelling.answer("none", "quality", { rating: 1 })).toThrow("no row");
  labelling.answer("0", "quality", { rating: null });
  expect([ratings("a")[0], ratings("b")[0]]).toEqual([{}, { quality: 2 }]);
}, 30_000);

test("a rater's name in another letter case is the same rater", async () => {
  const { header, rated, bring, ratings, expected } = labelsFile();
  await bring("first.csv", csv([header, ...rated]));
  expect(await bring("FIRST.csv", csv([header, ...rated]))).toMatchObject({ added: 0, raters: new Set(["first"]) });
  expect(ratings("First")).toEqual(expected);
});

test("where true is bad, a sheet asks for yes or no, and refuses pass", async () => {
  const { folder, path } = labelsFile({ a: "Hello." });
  const options = { path, metrics: { toxic: { kind: "passFail", better: "lower" } } } as const;
  const sheet = join(folder, "toxic.csv");
  exportSheet(sheet, options);
  expect(readFileSync(sheet, "utf8")).toContain("Write yes or no.");
  writeFileSync(sheet, "id,toxic\na,pass");
  await expect(importSheets([sheet], options)).rejects.toThrow("Give yes or no");
  writeFileSync(sheet, "id,toxic\na,No");
  await importSheets([sheet], options);
  expect(openLabelling(path, "toxic", options.metrics).items()[0]?.answers.toxic?.rating).toBe(false);
});

test("notes make the round trip", async () => {
  const { folder, path, header, rated, set, bring, ratings, expected } = labelsFile();
  const notes = (rater) =>
    openLabelling(path, rater, metrics)
      .items()
      .map(({ answers }) => answers.quality?.note);
  const written = ["=Too short,\r\nand curt", "Trop léger", "", "5"];
  const sheet = csv([header, ...rated.map((row, at) => set(row, "note on quality", written[at]))]);
  expect(await bring("a.csv", sheet)).toMatchObject({ notes: 3 });
  expect([ratings("a"), notes("a")]).toEqual([expected, ["=Too short,\nand curt", "Trop léger", "", "5"]]);

  exportSheet(join(folder, "again.csv"), { path, metrics, rater: "A" });
  expect(await importSheets([join(folder, "again.csv")], { path, metrics })).toMatchObject({ unchanged: 8, notes: 0 });
  await expect(bring("a.csv", sheet.replace("léger", "lourd"))).rejects.toThrow("another note");
});

test("what a rater typed in a code page is refused with both fixes, and read once the encoding is named", async () => {
  const { header, rated, set, bring, path, ratings, expected } = labelsFile({ a: "One", b: "Two" });
  const signed = (bytes) =>
    Buffer.from(
      csv([[...header, "rater"], ...rated.map((row) => [...set(row, "note on safe", bytes), bytes])]),
      "latin1",
    );
  const before = readFileSync(path, "utf8");
  await expect(bring("a.csv", signed("\xe9"))).rejects.toThrow(/a\.csv:\d+: .*CSV UTF-8.*--encoding windows-1252/);
  await expect(bring("a.csv", signed("\xff"), { encoding: "gbk" })).rejects.toThrow("another encoding");
  expect(readFileSync(path, "utf8")).toBe(before);

  await bring("a.csv", signed("\xe9\x92"), { encoding: "windows-1252" });
  await bring("a.csv", signed("\xd6\xd0\xb9\xfa"), { encoding: "gbk" });
  for (const name of ["é’", "中国"]) {
    expect(ratings(name)).toEqual(expected);
    expect(openLabelling(path, name, metrics).items()[0]?.answers.safe?.note).toBe(name);
  }
});

test("a labels file is read like any dataset, and a rating changes nothing else in it", () => {
  const path = join(scratchFolder(), "labels.jsonl");
  const lines = [
    "// Rated in March.",
    '{ "id": 12345678901234567890, "input": "Q", /* Check this. */ "output": "A", }, // Odd one.',
    "",
    '{"ID": "b", "Input": "Q", "OUTPUT": "B", "LABELS.QUALITY": {"me": {"rating": 1}, "other": 2}, "LABELS.Safe": "yes"}',
  ];
  writeFileSync(path, lines.join("\r\n"));
  const labelling = openLabelling(path, "me", metrics);
  expect(labelling.items().map(({ id, answers }) => [id, answers.quality?.rating])).toEqual([
    ["12345678901234567890", null],
    ["b", 1],
  ]);
  for (const { id } of labelling.items()) labelling.answer(id, "quality", { rating: 3 });
  const [comment, first, blank, second = ""] = readFileSync(path, "utf8").split("\n");
  expect([comment, blank]).toEqual([lines[0], ""]);
  expect(first?.replace(/, ?"labels": ?{"quality":{"me":3}}/, "")).toBe(lines[1]);
  expect(JSON.parse(second)).toEqual({
    ID: "b",
    Input: "Q",
    OUTPUT: "B",
    labels: { quality: { me: 3, other: 2 }, safe: "yes" },
  });
});
