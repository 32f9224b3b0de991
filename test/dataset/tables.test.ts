import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { readTable } from "../../src/dataset/read-table.ts";
import { project } from "../support/project.ts";
import { JEST } from "../support/test-runners.ts";
import { all, asInput, csvOf, load, refusalOf, rowsOf, save } from "./support.ts";
import { workbook } from "./workbook.ts";

const table = [
  ["id", "input", "expected", "genre"],
  ["007", "Café, “nice” €5", "NO", "noir"],
  ["9007199254740993", 'two\nlines; "quoted"', "yes", "saga"],
];
const samples = table.slice(1).map(([id, input, expected, genre]) => ({ id, input, expected, metadata: { genre } }));
const clean = csvOf(table);
const utf16 = Buffer.from(`\ufeff${csvOf(table, "\t", "\r\n")}`, "utf16le");

describe("a table gives the same samples", () => {
  test.each(
    Object.entries({
      "as it is": clean,
      "with a byte-order mark": `\ufeff${clean}`,
      "in UTF-16": utf16,
      "in big-endian UTF-16": Buffer.from(utf16).swap16(),
      "with semicolons and CR LF": csvOf(table, ";", "\r\n"),
      "with bars and CR": csvOf(table, "|", "\r"),
      "with a space after each comma": csvOf(table, ", "),
      "with a sep= line": `sep=;\n${csvOf(table, ";")}`,
      "under a title": `Reading list,,,\n,,,\n${clean}`,
      "under a title with a comma, split by semicolons": `Books, March\n\n${csvOf(table, ";")}`,
      "under export notes": `# Exported: 2026-01-01\n# By: a, b, c, d, e\n${clean}`,
      "under group headings": `Case,,Answer,\n${clean}`,
      "with blank rows": `\n${clean.replace("noir\n", "noir\n,\n  \n")},,,\n\n`,
      "with a separator after each row": csvOf(table, ",", ",\n"),
      "with a separator after each row but the header": csvOf(table, ",", ",\n").replace(",\n", "\n"),
      "with padded names in capitals": clean.replace("id,input,expected", "ID , Input,EXPECTED\u00a0"),
      "in a Markdown code fence": `\`\`\`csv\n${clean}\`\`\`\n`,
      "with no last line end": clean.trimEnd(),
    }),
  )("%s", async (_, content) => {
    expect(await load("books.CSV", content)).toEqual(samples);
    const map = (row) => ({ input: row.input, expected: row.expected });
    expect(await load("books.csv", content, { map })).toEqual(samples.map(map));
  });

  test("whatever its cells hold, with the line that each row starts on", async () => {
    const cell = fc.string({ unit: fc.constantFrom(...'ab é😀,;|\t"\n\r'), maxLength: 6 });
    const rows = fc.array(
      fc.tuple(
        cell.map((text) => `${text}x`),
        cell,
      ),
      { minLength: 1, maxLength: 5 },
    );
    const property = fc.asyncProperty(
      rows,
      fc.constantFrom(...",;\t|"),
      fc.constantFrom("\n", "\r\n"),
      async (rows, delimiter, end) => {
        const lines = [["a", "b"], ...rows];
        const expected = rows.map(([a, b], at) => ({
          position: csvOf(lines.slice(0, at + 1), delimiter, end).split(/\r\n?|\n/).length,
          sample: { input: { a, b } },
        }));
        const read = await rowsOf("any.csv", csvOf(lines, delimiter, end), { map: asInput });
        // A cell whose every line is a whole row can't be told from two stray quotes, and is refused.
        fc.pre(!read.some(({ problem }) => problem?.includes("looks like a row of its own")));
        expect(read).toEqual(expected);
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 150 });
  });

  test("when it is long, and its first accent comes late", async () => {
    const text = `input,expected\r\n${'"one\r\ntwo",x\r\n'.repeat(10_000)}café,y\r\n`;
    for (const encoding of ["utf8", "latin1"]) {
      const rows = await rowsOf("long.csv", Buffer.from(text, encoding), { encoding });
      expect(rows).toHaveLength(10_001);
      expect(rows.at(-1)).toEqual({ position: 20_002, sample: { input: "café", expected: "y" } });
    }
  });
});

describe("cells", () => {
  test("that hold bare quotes are read literally", async () => {
    expect(await load("a.csv", 'input,expected\nq1,{"answer":""}\n5" nail,"Hi" she said\n')).toEqual([
      { input: "q1", expected: '{"answer":""}' },
      { input: '5" nail', expected: '"Hi" she said' },
    ]);
  });

  test("of a single column aren't split", async () => {
    expect(await load("a.csv", "input\na;b\nc;d\n")).toEqual([{ input: "a;b" }, { input: "c;d" }]);
  });

  test("that look like a code fence are text, unless one opens the file", async () => {
    expect(await load("a.csv", "input\na\n```\n")).toEqual([{ input: "a" }, { input: "```" }]);
  });

  test("that equal a column's name don't move the header", async () => {
    expect(await refusalOf("a.csv", "question,kind\nwhy,other\nhow,input\nwho,other\n")).toContain(
      '"question", "kind"',
    );
  });

  test("that equal two fields' names don't either", async () => {
    expect(await load("a.csv", "input,topic,area\nhello,usage,messages\n")).toHaveLength(1);
  });

  test("under a data frame's unnamed index are kept", async () => {
    expect(await load("a.csv", ",input\n0,a\n")).toEqual([{ input: "a", metadata: { "column 1": "0" } }]);
  });

  test("fill every field of a recorded sample", async () => {
    const csv = csvOf([
      [
        "ID",
        "Input",
        "Expected",
        "Output",
        "Duration ms",
        "Metadata",
        "Usage",
        "Labels.quality.tone",
        "labels.safe",
        "Genre",
      ],
      [" 1 ", "q", "a", "b", "12.5", '{"n":1}', '{"inputTokens":2}', "3", '{"ann":"yes"}', "noir"],
      ["", "r", "", "", "", "", "", "", "", ""],
    ]);
    expect(await load("a.csv", csv)).toStrictEqual([
      {
        ...{ id: "1", input: "q", expected: "a", output: "b", durationMs: 12.5, usage: { inputTokens: 2 } },
        ...{ metadata: { n: 1, Genre: "noir" }, labels: { "quality.tone": "3", safe: { ann: "yes" } } },
      },
      { input: "r", output: "" },
    ]);
  });

  test("named __proto__ stay data", async () => {
    const [{ metadata }] = await load("a.csv", "input,__proto__\na,b\n");
    expect(Object.entries(metadata)).toEqual([["__proto__", "b"]]);
  });
});

test("bad rows are reported in place, and blank ones skipped", async () => {
  expect(await rowsOf("a.csv", "input,expected,note\n,\na,b,c,d\nok,1,\na,b\n")).toEqual([
    { position: 3, problem: expect.stringContaining("4 fields and the header has 3") },
    { position: 4, sample: { input: "ok", expected: "1" } },
    { position: 5, problem: expect.stringContaining("2 fields and the header has 3") },
  ]);
});

test.each([
  ["a repeated header", "input,expected,Input\na,b,c\n", /a\.csv:1: The header repeats "Input", in columns 1 and 3/],
  ["a header among the rows", "input,expected\na,b\ninput,expected\nc,d\n", /:3: This row repeats the header/],
  ["a file cut off in a quote", 'input,expected\na,b\nc,"d\ne', /:3: A quote opens.*cut off/],
  ["a stray quote that swallows a row", 'input,expected\na,"5 inch\nb,say "hi\nc,d\n', /:2: A quote opens.*line 3/],
  ["a split cell before an empty one", "input,note\na,b\nhello, world,\n", /:3: This row has 3 fields/],
  ["a cell beyond the last name", "input,note,\na,b,\nhello, world,x\n", /:3: Column 3 holds 'x' and has no name/],
  ["a totals row", "input,expected\na,1\nTotal,1\n", /:3: The last row looks like totals/],
  ["an empty input", "input,expected\n,1\n", /:2: "input" is empty/],
  ["a rounded id", "id,input\n1.23457E+17,a\n", /:2: .*a spreadsheet has rounded it/],
  [
    "a cell that should be JSON",
    "input,trajectory\na,search\n",
    /:2: "trajectory" is 'search', which isn't valid JSON/,
  ],
  ["a duration in words", "input,output,durationMs\na,b,slow\n", /:2: "durationMs" is 'slow'/],
  [
    "no input column",
    "question,Best answer\na,b\n",
    /"question", "Best answer".*input: row.question, expected: row\["Best answer"\]/,
  ],
  [
    "a damaged byte",
    Buffer.concat([Buffer.from("input\néé\n"), Buffer.from([0xe9, 10])]),
    /:3: The text isn't valid UTF-8/,
  ],
  ["a workbook by another name", workbook({ a: [["input"]] }), /isn't (valid )?UTF-8/],
])("%s is refused", async (_, content, message) => {
  expect(await refusalOf("a.csv", content)).toMatch(message);
});

describe("a workbook", () => {
  test("gives the text that a CSV file would, and hides no error", async () => {
    const cells = [0.1, 9007199254740993n, true, new Date("2026-03-04"), new Date("2026-03-04T13:07:11Z")];
    const odd = [
      { type: "e", xml: "<f>NA()</f><v>#N/A</v>" },
      { xml: "<f>1+1</f><v></v>" },
      { xml: "<f>1+2</f><v>3</v>" },
    ];
    const samples = await load("a.xlsx", workbook({ data: [["input"], ...[...cells, ...odd].map((cell) => [cell])] }));
    expect(samples.map(({ input }) => input)).toEqual([
      ...["0.1", "9007199254740993", "true", "2026-03-04", "2026-03-04T13:07:11.000Z", "#N/A", "=1+1", "3"],
    ]);
  });

  test("is read from the sheet with the columns, or the one named", async () => {
    expect(await load("a.xlsx", workbook({ notes: [["Read me"]], data: [["Books"], [], ...table] }))).toEqual(samples);
    const two = workbook({ train: table.slice(0, 2), test: table });
    expect(await refusalOf("a.xlsx", two)).toContain('"train", "test". Choose one with { sheet: "train" }');
    expect(await load("a.xlsx", two, { sheet: "test" })).toEqual(samples);
    expect(await refusalOf("a.xlsx", two, { sheet: "tset" })).toContain('Did you mean "test"?');
  });

  test("is refused when cut off", async () => {
    expect(await refusalOf("a.xlsx", workbook({ table }).subarray(0, 500))).toContain("cut off");
  });
});

test("readTable gives columns, cells and positions", async () => {
  const ratings = await readTable(
    save("r.xlsx", workbook({ a: [["Ratings"], [], ["id ", "rating"], ["a", 3], ["b", null]] })),
  );
  expect(ratings.columns).toEqual(["id", "rating"]);
  expect((await all(ratings.batches())).flat()).toEqual([
    { position: 4, value: { id: "a", rating: 3 } },
    { position: 5, value: { id: "b", rating: "" } },
  ]);
});

test("quotes escaped with a backslash are refused, and a backslash before a doubled quote is text", async () => {
  expect(await refusalOf("a.csv", 'input,expected\n"say \\"hi\\"",x\n')).toMatch(/:2: A backslash/);
  const input = '"say \\"hi\\""';
  expect(await load("a.csv", csvOf([["input"], [input]]))).toEqual([{ input }]);
});

test("the line under a Markdown table's header is no sample", async () => {
  expect(await refusalOf("a.txt", "| input | expected |\n|---|:--|\n| a | b |\n")).toMatch(/:2: .*underlines/);
});

describe("in a workbook", () => {
  test("a cell merged down several rows belongs to each, and makes no sample of a blank one", async () => {
    const cells = '<mergeCells><mergeCell ref="B2:B3"/><mergeCell ref="A4:A5"/></mergeCells>';
    const data = [["input", "expected"], ["a", "x"], ["b"], ["c", "y"], [], ["d"]];
    expect(await load("a.xlsx", workbook({ notes: [], data }, { sheets: "", cells }))).toEqual([
      { input: "a", expected: "x" },
      { input: "b", expected: "x" },
      { input: "c", expected: "y" },
      { input: "d" },
    ]);
  });

  test("a 0 that only stands in for a formula's result isn't read as one", async () => {
    const data = [["input"], [{ xml: "<f>1+1</f><v>0</v>" }]];
    const uncalculated = workbook({ data }, { sheets: '<calcPr fullCalcOnLoad="1"/>', cells: "" });
    expect(await load("a.xlsx", uncalculated)).toEqual([{ input: "=1+1" }]);
    expect(await load("a.xlsx", workbook({ data }))).toEqual([{ input: "0" }]);
  });
});

test("a misspelt column inside a mapped input is refused", async () => {
  const map = (row) => ({ input: { question: row.question, context: row.contxt } });
  expect(await refusalOf("a.csv", "question,context\na,b\n", { map })).toContain('map reads "contxt"');
});

test("elapsed time in a workbook is hours, minutes and seconds, however long", async () => {
  const cells = [
    { style: 2, xml: "<v>1.5</v>" },
    { style: 2, xml: "<v>0.25</v>", type: "n" },
    { style: 2, xml: "<f>A2*300</f><v>450</v>" },
    { style: 2, xml: '<f t="shared" si="0"/><v>-0.125</v>' },
    { style: 3, xml: `<v>${90.25 / 86_400}</v>` },
    { style: 2, xml: "<v>#N/A</v>", type: "e" },
    new Date("2026-01-31"),
  ];
  const samples = await load("a.xlsx", workbook({ rows: [["input"], ...cells.map((cell) => [cell])] }));
  expect(samples.map(({ input }) => input).join(" ")).toBe(
    "36:00:00 06:00:00 10800:00:00 -03:00:00 00:01:30.250 #N/A 2026-01-31",
  );
});

test("a damaged byte is explained under Jest too, where Node's errors belong to another realm", async () => {
  const app = project({
    "a.csv": Buffer.concat([Buffer.from("input\néé\n"), Buffer.from([0xe9, 10])]),
    "a.test.js": `import { loadSamples } from "plumbline";
      test("refused", () => expect(loadSamples("a.csv").rows().next()).rejects.toThrow("a.csv:3: The text isn't valid"));`,
  });
  const { code, text } = await app.node(JEST).done;
  expect(code, text).toBe(0);
});
