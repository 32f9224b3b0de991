// Files as people and other programs really save them.
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import * as v from "valibot";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { file } from "../../src/dataset/file.ts";
import { loadSamples } from "../../src/dataset/load-samples.ts";
import { all, asInput, csvOf, load, refusalOf, rowsOf, save } from "./support.ts";
import { workbook } from "./workbook.ts";

describe("a table with no header", () => {
  const quiz = [
    ["What is the capital of Norway, today?", "Oslo", "Bergen", "A"],
    ["Which of these is a prime number?", "9", "7", "B"],
    ["Which of these is the larger one?", "10", "2", "A"],
  ];
  const sums = [
    ["Ann has 3 hens, and buys 4. How many now?", "7"],
    ['"Ten!" said Bo, and ate two. How many are left?', "8"],
  ];
  const columns = ["input", "A", "B", "expected"];

  test.each([
    ["a.csv", csvOf(quiz)],
    ["a.csv", `sep=;\n${csvOf(quiz, ";")}`],
    ["a.tsv", csvOf(quiz, "\t")],
    ["a.xlsx", workbook({ quiz })],
  ])("%s is read whole with columns", async (name, content) => {
    expect(await load(name, content, { columns })).toEqual(
      quiz.map(([input, A, B, expected]) => ({ input, expected, metadata: { A, B } })),
    );
  });

  test("goes through a schema, from its first line", async () => {
    const schema = z.object({ input: z.string(), expected: z.number() });
    const tsv = sums.map((row) => row.join("\t")).join("\n");
    expect(await rowsOf("a.tsv", tsv, { columns: ["input", "expected"], schema })).toEqual(
      sums.map(([input, answer], at) => ({ position: at + 1, sample: { input, expected: Number(answer) } })),
    );
  });

  test.each([
    ["no map", {}],
    ["a map by name", { map: (row) => ({ input: row.question }) }],
    ["a map by position", { map: (row) => ({ input: Object.values(row)[0] }) }],
    ["a schema", { schema: z.object({ question: z.string() }), map: asInput }],
  ])("is refused with %s, and never loses its first row", async (_, options) => {
    for (const rows of [quiz, sums])
      expect(await refusalOf("a.csv", csvOf(rows), options)).toMatch(/header may be missing.*\{ columns: \["input", /);
  });

  test("is suggested when the first row repeats a value, or has none of the names", async () => {
    expect(await refusalOf("a.csv", "2+2,4,4\n1+1,2,3\n")).toContain("{ columns:");
    expect(await refusalOf("a.csv", "Norway,Oslo\nPeru,Lima\n")).toContain("{ columns:");
  });

  test("columns that don't fit the file are refused", async () => {
    expect(await refusalOf("a.csv", "Input,Expected\na,b\n", { columns: ["input", "expected"] })).toContain(
      "is a header",
    );
    expect(await refusalOf("a.csv", csvOf(sums), { columns })).toContain('2 fields and "columns" has 4');
    expect(await refusalOf("a.csv", `Quiz,,,\n${csvOf(quiz)}`, { columns })).toContain(
      ":1: This row looks like a title",
    );
    expect(await refusalOf("a.jsonl", "{}", { columns })).toContain("only for a CSV, TSV or XLSX table");
    expect(() => loadSamples("a.csv", { columns: ["a", "a"] })).toThrow("different names");
  });
});

describe("text that isn't Unicode", () => {
  const files = {
    "a.csv": ["input\n", "\n"],
    "a.jsonl": ['\n{"input":"', '"}'],
    "a.json": ['[\n{"input":"', '"}]'],
    "a.yaml": ["\n- input: ", "\n"],
  };

  test.each([
    ["gbk", "b1b1bea9", "北京"],
    ["shift_jis", "938c8b9e", "東京"],
    ["windows-1251", "ccee", "Мо"],
    ["windows-1252", "6372e86d652080", "crème €"],
  ])("in %s is refused, and read once its encoding is named", async (encoding, hex, input) => {
    for (const [name, [before, after]] of Object.entries(files)) {
      const bytes = Buffer.concat([Buffer.from(before), Buffer.from(hex, "hex"), Buffer.from(after)]);
      const error = await load(name, bytes).catch((error) => error);
      expect(error).toMatchObject({ code: "bad-encoding", data: { line: 2 } });
      expect(error.message).toMatch(/Save it again as UTF-8.*\{ encoding: /);
      expect(await load(name, bytes, { encoding })).toEqual([{ input }]);
    }
  });

  test("a byte-order mark outranks the option, and a wrong option is refused", async () => {
    expect(await load("a.csv", "\ufeffinput\né\n", { encoding: "gbk" })).toEqual([{ input: "é" }]);
    expect(await refusalOf("a.csv", Buffer.from("input\né\n", "latin1"), { encoding: "gbk" })).toContain("valid gbk");
    expect(await refusalOf("a.csv", "input\na\n", { encoding: "ansi" })).toContain('no encoding "ansi"');
  });
});

describe("a cell written by pandas", () => {
  test.each([
    ["['a', 'b']", ["a", "b"]],
    ["['a' 'b'\n 'c']", ["a", "b", "c"]],
    [String.raw`["it's", 'say "hi"', 'a\'b\n\xa0\u202f\U0001f600\\']`, ["it's", 'say "hi"', "a'b\n\xa0\u202f😀\\"]],
    ["[1. 2.5 -3e-05]", [1, 2.5, -3e-5]],
    ["('a',)", ["a"]],
    ["[np.int64(1), np.str_('a')]", [1, "a"]],
    ["[{'t': array(['a', 'b'], dtype=object), 'ok': True, 'n': None}]", [{ t: ["a", "b"], ok: true, n: null }]],
  ])("%s is a list where the schema wants one", async (cell, input) => {
    for (const { object, array, unknown } of [z, v] as any[])
      expect(await load("a.csv", csvOf([["input"], [cell]]), { schema: object({ input: array(unknown()) }) })).toEqual([
        { input },
      ]);
    expect(await load("a.csv", csvOf([["input"], [cell]]))).toEqual([{ input: cell }]);
  });

  test.each(["[1 2 ... 9]", "[a, b]", "['a', 'b'", "['a'] or b", "[2026-01-02]"])("%s is refused", async (cell) => {
    const schema = z.object({ input: z.array(z.unknown()) });
    expect(await refusalOf("a.csv", csvOf([["input"], [cell]]), { schema })).toContain("Write it as JSON");
  });

  test("fills metadata with no schema", async () => {
    expect(await load("a.csv", "input,metadata\na,{'n': 1}\n")).toEqual([{ input: "a", metadata: { n: 1 } }]);
  });
});

describe("quotes", () => {
  test("with spaces around them still enclose the cell", async () => {
    const padding = fc.constantFrom("", " ", "  ");
    const text = fc.string({ unit: fc.constantFrom(...'ab ,"'), maxLength: 6 }).map((rest) => `x${rest}`);
    const property = fc.asyncProperty(
      fc.array(fc.tuple(padding, text, padding), { minLength: 2, maxLength: 2 }),
      async (cells) => {
        const line = cells.map(([before, text, after]) => `${before}"${text.replaceAll('"', '""')}"${after}`).join(",");
        const [row] = await rowsOf("a.csv", `input,expected\n${line}\n`).catch(() => [{ problem: "refused" }]);
        if ("sample" in row) expect(row.sample).toEqual({ input: cells[0][1], expected: cells[1][1] });
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 80 });
    expect(await load("a.csv", 'input,expected\n"a, b" , "c, ""d"""\r\nq, "e"\n')).toEqual([
      { input: "a, b", expected: 'c, "d"' },
      { input: "q", expected: "e" },
    ]);
  });

  test.each([
    ["a.csv", 'input,expected\na,"5\nb,6"\nc,d\n'],
    ["a.csv", 'input,expected,n\r\n"Hello,x,1\r\nb,y,2\r\nHe is 5",z,3\r\n'],
    ["a.csv", 'input,expected\na,"\nb,"\n'],
    ["a.tsv", 'input\texpected\n"Hello, you\t1\nBye, now"\t0\n'],
    ["a.csv", 'input,expected\na, "one\ntwo, three"\n'],
    ["a.csv", 'input,expected\na,"say "hi" now"\n'],
  ])("that are stray are refused with the line, in %s %j", async (name, content) => {
    expect(await refusalOf(name, content)).toMatch(/sv:2: A (quote|cell) opens/);
  });

  test.each([
    'a,"Dear Ann\nThanks, Bo"\n',
    'a,"Total:\n1,000"\n',
    'a,"5\nb,6"\r\n',
    '"a","5\nb,6"\n',
    'a,"5\nb,6"\nc,"x\ny"\n',
  ])("around real lines are kept: %j", async (rows) => {
    expect((await load("a.csv", `input,expected\n${rows}`))[0].expected).toContain("\n");
  });
});

test("a repeated key in JSON is refused with its line", async () => {
  const message = /:3: The key "input" is repeated/;
  expect(await refusalOf("a.json", '[{"input":0},\n{"input":1,"expected":2,\n"input":3}]')).toMatch(message);
  expect(await refusalOf("a.json", '{"samples":[\n{"input":1,\n"input" :3}]}')).toMatch(message);
  expect(await refusalOf("a.jsonl", '\n\n{"a":{"input":1,"input":2},} // note')).toMatch(message);
  expect(await refusalOf("a.csv", 'input,metadata\n\na,"{""input"":1,""input"":2}"')).toMatch(message);
  const row = { input: '{"a":1,"a":2} : \\', metadata: { input: { a: 1 }, b: [{ a: 1 }, { a: 2 }] } };
  expect(await load("a.jsonl", JSON.stringify(row))).toEqual([row]);
});

describe("a workbook's cell is as the user sees it", () => {
  const cases = [
    ["00000", 2134, "02134"],
    ["000-00-0000", 12345678, "012-34-5678"],
    ['"ID-"000', 7, "ID-007"],
    ["[<=9999999]###-####;(###) ###-####", 6175550100, "(617) 555-0100"],
    ["0%", 0.07, "7%"],
    ["$#,##0.00", 1234.5, "$1,234.50"],
    ["0.00", 4.56789, "4.57"],
    ['0;-0;"-"', 0, "0"],
    ["General", 0.1 + 0.2, "0.3"],
  ] as const;
  const cells = cases.map(([, value], at) => [{ style: 4 + at, xml: `<v>${value}</v>` }]);
  const book = workbook(
    { data: [["input"], ...cells] },
    undefined,
    cases.map(([code]) => code),
  );
  const inputs = async (options) => (await load("a.xlsx", book, options)).map(({ input }) => input);

  test("as text, and is the stored number where the schema wants a number", async () => {
    for (const options of [{}, { map: ({ input }) => ({ input }) }, { schema: z.object({ input: z.string() }) }])
      expect(await inputs(options)).toEqual(cases.map(([, , text]) => text));
    expect(await inputs({ schema: z.object({ input: z.number() }) })).toEqual(cases.map(([, value]) => value));
  });

  test("when it is a time of day, in a 1904 workbook too", async () => {
    const data = [["input"], [{ style: 4, xml: "<v>0.395833333333333</v>" }], [{ style: 1, xml: "<v>1</v>" }]];
    const book = workbook({ data }, { sheets: '<workbookPr date1904="1"/>', cells: "" }, ["h:mm AM/PM"]);
    expect(await load("a.xlsx", book)).toEqual([{ input: "09:30:00" }, { input: "1904-01-02" }]);
  });
});

test("Parquet's times of day and short floats are as the user sees them, at any depth", async () => {
  expect(await all(loadSamples(new URL("./fixtures/times-and-floats.parquet", import.meta.url)))).toEqual([
    {
      input: "09:30:00",
      expected: 0.1,
      metadata: {
        ...{ millis: "23:59:59.250", nanos: "00:00:01", half: 0.1, double: Math.fround(0.1) },
        ...{ list: [0.3, null, 16777216], struct: { at: "12:00:00", scores: [1e-7] }, map: { a: 2.7 } },
      },
    },
  ]);
});

test("a file that stands in for the data says what it is", async () => {
  const pointer = `version https://git-lfs.github.com/spec/v1\noid sha256:${"0".repeat(64)}\nsize 12345\n`;
  for (const extension of ["json", "jsonl", "csv", "yaml", "parquet", "xlsx"])
    expect(await refusalOf(`a.${extension}`, pointer)).toMatch(/is a Git LFS pointer.*git lfs pull/);
  expect(() => file(save("a.png", pointer))).toThrow("is a Git LFS pointer");
  expect(await refusalOf("a.csv", "\n<!DOCTYPE html>\n<html>")).toContain("is a web page");
  expect(await refusalOf("a.jsonl", gzipSync("{}"))).toContain("gzip");
});

test.each([
  ["Type,Category,Question,Best Answer,Correct Answers,Source", 'input: row.Question, expected: row["Best Answer"]'],
  ["task_id,entry_point,canonical_solution,prompt", "input: row.prompt, expected: row.canonical_solution"],
  ["idx,label,sentence", "input: row.sentence, expected: row.label"],
  ["A,B,question,answer", "input: row.question, expected: row.answer"],
  ["split,lang,utterance", "input: row.utterance }"],
])("the map suggested for %s has the likely columns", async (header, fields) => {
  expect(await refusalOf("a.csv", `${header}\n${header.replace(/[^,]/g, "x")}\n`)).toContain(fields);
});

test.each(["id,expected", "id,output,LABELS.POLITE"])(
  "no map is suggested for %s, which has no input",
  async (header) => {
    expect(await refusalOf("a.csv", `${header}\n${header.replace(/[^,]/g, "x")}\n`)).toContain("Add that column");
  },
);

test("YAML that is indented with a tab is refused for that", async () => {
  expect(await refusalOf("a.yaml", "- input: a\n\texpected: b\n")).toMatch(/a\.yaml:2: .*starts with a tab/);
});
