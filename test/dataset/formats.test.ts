import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import fc from "fast-check";
import { parquetWriteBuffer } from "hyparquet-writer";
import { dump } from "js-yaml";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { loadSamples } from "../../src/dataset/load-samples.ts";
import { describeWithSharedData, sharedData } from "../support/shared-data.ts";
import { all, asInput, csvOf, folder, load, refusalOf, rowsOf, save } from "./support.ts";
import { workbook } from "./workbook.ts";

const jsonLines = (rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join("");

test("the same rows give the same samples in every format, and a list stays one list", async () => {
  const rows = [
    { id: "007", input: "NO", expected: ["| a | b |\n|---|---|\n| 1; 2 | 3 |", "x,y"], score: 1.234, ok: true },
    { id: "8", input: "é", expected: ["a", "b", "c", "d"], score: -2, ok: false },
  ];
  const names = Object.keys(rows[0]);
  const cells = [names, ...rows.map((row) => Object.values({ ...row, expected: JSON.stringify(row.expected) }))];
  const files = {
    "a.json": JSON.stringify(rows, null, 2),
    "a.jsonl": jsonLines(rows),
    "a.yaml": dump(rows),
    "a.csv": csvOf(cells),
    "a.xlsx": workbook({ cells }),
    "a.parquet": Buffer.from(
      parquetWriteBuffer({ columnData: names.map((name) => ({ name, data: rows.map((row) => row[name]) })) }),
    ),
  };
  const schema = z.object({ input: z.string(), expected: z.array(z.string()), score: z.number(), ok: z.boolean() });
  for (const [name, content] of Object.entries(files))
    expect(await load(name, content, { schema }), name).toEqual(
      rows.map(({ score, ok, ...row }) => ({ ...row, metadata: { score, ok } })),
    );
});

describe("JSON and YAML", () => {
  const rows = [{ input: "a" }, { input: { b: ["]", '"'] } }];
  const lastRow = JSON.stringify(rows[1]);
  const fenced = (text) => `\`\`\`text\n${text}\n\`\`\`\n`;

  test.each([
    ["a.json", `\ufeff${JSON.stringify(rows)}`, [1, 1]],
    ["a.json", Buffer.from(`\ufeff${JSON.stringify(rows, null, 1)}`.replaceAll("\n", "\r\n"), "utf16le"), [2, 5]],
    ["a.json", jsonLines(rows), [1, 2]],
    ["a.json", JSON.stringify({ version: [2], samples: rows }, null, 1), [6, 9]],
    ["a.jsonl", `\ufeff\r\n${jsonLines(rows).replace("\n", "\r \r").trimEnd()}`, [2, 4]],
    ["a.jsonl", JSON.stringify(rows), [1, 1]],
    ["a.jsonl", rows.map((row) => JSON.stringify(row, null, 1)).join("\n"), [1, 4]],
    ["a.yml", `# note\n${dump(rows)}`, [2, 3]],
    ["a.yaml", dump({ tags: ["x"], samples: rows }), [4, 5]],
    ["a.yaml", `---\n${rows.map((row) => dump(row)).join("---\n")}---\n`, [2, 4]],
    ["a.json", fenced(JSON.stringify(rows, null, 1)), [3, 6]],
    ["a.json", fenced(JSON.stringify({ samples: rows }, null, 1)), [4, 7]],
    ["a.jsonl", fenced(jsonLines(rows)), [2, 3]],
    ["a.yaml", fenced(dump(rows)), [2, 3]],
    [
      "a.json",
      `// a "note, [1]\n[{ // it's 5"}\n"input": "a", /* b */},\n// {"input":2},\n${lastRow},] // end`,
      [2, 5],
    ],
    ["a.json", `// note\r\n{"samples": [\r\n// first, }\r\n{"input":"a",},\r\n${lastRow},],}`, [4, 5]],
    ["a.jsonl", `// {"input":2}\n{"input":"a",}, // note\n${lastRow}\n// end`, [2, 3]],
  ])("%s in layout %# gives its rows and their lines", async (name, content, lines) => {
    expect(await rowsOf(name, content)).toEqual(rows.map((sample, at) => ({ position: lines[at], sample })));
  });

  test("give back any value, wherever the file's chunks end", async () => {
    const property = fc.asyncProperty(
      fc.array(fc.jsonValue({ maxDepth: 3 }), { maxLength: 4 }),
      fc.nat(60),
      async (values, cut) => {
        const rows = [{ input: "x".repeat(65_536 - 14 - cut) }, { input: '\\"\\\\"é😀]' }, ...values.map(asInput)];
        const expected = JSON.parse(JSON.stringify(rows), (_, value) =>
          Math.abs(value) > 2 ** 53 && typeof value === "number" ? 0 : value,
        );
        expect(await load("any.json", JSON.stringify(expected))).toEqual(expected);
        expect(await load("any.jsonl", jsonLines(expected))).toEqual(expected);
      },
    );
    await fc.assert(property, { seed: 3, numRuns: 100 });
  });

  test("a comment is told from text, wherever the file's chunks end", async () => {
    for (let cut = 0; cut < 40; cut++) {
      const input = `${"x".repeat(65_536 - 20 - cut)}//,]`;
      const json = `[{"input":"${input}", // "}\n}, // {"input":1},\n{"input":2}]`;
      expect(await load("cut.json", json)).toEqual([{ input }, { input: 2 }]);
    }
  });

  test.each(["a.json", "a.jsonl", "a.yaml"])("%s keeps large integers", async (name) => {
    const row =
      '{"id": 9007199254740993, "input": [-12345678901234567890, 1.0e+21, 0.12345678901234567, "9007199254740993"]}';
    expect(await load(name, row)).toEqual([
      { id: 9007199254740993n, input: [-12345678901234567890n, 1e21, 0.12345678901234566, "9007199254740993"] },
    ]);
  });

  test("a large integer beside escapes is told from digits in text", async () => {
    const input = '\\" 12345678901234567890 \\';
    expect(await load("a.jsonl", `{"input":${JSON.stringify(input)},"id":12345678901234567890}`)).toEqual([
      { input, id: 12345678901234567890n },
    ]);
  });

  test("YAML leaves text as text, and follows merges", async () => {
    expect(await load("a.yaml", "- &a {input: [007, NO, 2026-03-04, 0x1F, 12]}\n- {<<: *a, Expected: 1.5}\n")).toEqual([
      { input: ["007", "NO", "2026-03-04", "0x1F", 12] },
      { input: ["007", "NO", "2026-03-04", "0x1F", 12], expected: 1.5 },
    ]);
  });

  test("fields are found in any case, and other keys join the metadata", async () => {
    expect(await load("a.jsonl", '{"id":null,"_id":1," Input":null,"metadata":{"a":2}}')).toEqual([
      { input: null, metadata: { a: 2, _id: 1 } },
    ]);
  });

  const aliases = Array.from({ length: 12 }, (_, at) => `    - &a${at + 1} [${`*a${at}, `.repeat(9)}]`).join("\n");

  test.each([
    ["a.jsonl", '{"input":1}\n{"input":"b', /a\.jsonl:2: This isn't valid JSON.*cut off/],
    ["a.jsonl", '{"input":1}\n{"question":2}\n', /:2: There is no "input"/],
    ["a.jsonl", '{"input":1,"a":1,"metadata":{"a":2}}', /"a" is both a column and a key/],
    ["a.jsonl", `{"input":${"[".repeat(5000)}${"]".repeat(5000)}}`, /nested more than 200/],
    ["a.json", '[\n{"input":1},\n{"input":', /a\.json:3: The file ends/],
    ["a.json", '[\n{"input":1},\n', /The file ends/],
    ["a.json", '[{"input":1},\n{"input":2,\n"a":1 2}]', /:3: This isn't valid JSON/],
    ["a.json", '[{"input":1},\n{"input":"a\n"}]', /:2: A quote is left open/],
    ["a.json", '[\n/*\n{"input":1},\n*/\n{"input":2}]', /:2: .*Start each line of a comment with/],
    ["a.jsonl", '{"input":1,,}', /:1: This isn't valid JSON/],
    ["a.json", '["a"]', /not an object/],
    ["a.yaml", "- input: a\n- input: b: c\n", /a\.yaml:2: This isn't valid YAML/],
    ["a.yaml", "- input: a\n  input: b\n", /:2: .*duplicate/],
    ["a.yaml", "- &a {input: *a}\n", /nested more than 200|alias/],
    ["a.yaml", `- input:\n    - &a0 ${"x".repeat(1000)}\n${aliases}\n`, /longer than 64 MB/],
    ["a.parquet", "PAR1 and no more", /can't be read as Parquet/],
    ["a.xls", "x", /names no known format/],
  ])("%s with fault %# is refused", async (name, content, message) => {
    expect(await refusalOf(name, content)).toMatch(message);
  });
});

test("Parquet from Arrow keeps wide decimals, large integers, bytes and dates", async () => {
  const samples = loadSamples(new URL("./fixtures/arrow-types.parquet", import.meta.url));
  expect(await all(samples)).toEqual([
    {
      id: 123456789012345678901n,
      input: Uint8Array.of(0x89, 80, 78, 71, 255),
      expected: [1, 9007199254740993n],
      metadata: { day: new Date("2026-03-04") },
    },
    { id: -2, input: new Uint8Array() },
  ]);
  expect(samples.place(2)).toMatch(/arrow-types\.parquet, row 2$/);
});

describe("loadSamples", () => {
  test("reads nothing until iterated, and reads afresh each time", async () => {
    const samples = loadSamples(pathToFileURL(join(folder, "late name.jsonl")));
    save("late name.jsonl", '{"input":1}');
    expect(await all(samples)).toEqual([{ input: 1 }]);
    save("late name.jsonl", '{"input":2}');
    expect(await all(samples)).toEqual([{ input: 2 }]);
  });

  test("lists bad rows up to a screenful", async () => {
    const message = await refusalOf("a.jsonl", `{"input":1}\n${"oops\n".repeat(50)}`);
    expect(message.split("\n")).toHaveLength(22);
    expect(message).toMatch(/has 50 bad rows:\n.*a\.jsonl:2: .*and 30 more rows$/s);
  });

  test("says when a missing file lies beside the eval file", async () => {
    save("beside.csv", "input\na\n");
    const rows = loadSamples("beside.csv").rows({ evalFile: join(folder, "a.eval.ts") });
    await expect(all(rows)).rejects.toThrow('new URL("./beside.csv", import.meta.url)');
    await expect(all(loadSamples(folder))).rejects.toThrow("is a folder");
  });

  test("calls map once for each row, and keeps plain data", async () => {
    let calls = 0;
    const samples = await load("a.csv", "Q\na\nb\n", { map: (row) => ({ id: calls++, input: row.q, metadata: row }) });
    expect(structuredClone(samples)).toMatchObject([
      { id: 0, input: "a" },
      { id: 1, input: "b" },
    ]);
  });

  test("refuses bad options at once", () => {
    expect(() => loadSamples("a.csv", { shema: z.string() })).toThrow('Did you mean "schema"?');
    expect(() => loadSamples("a.csv", { schema: {} })).toThrow("Standard Schema");
    expect(() => loadSamples(undefined)).toThrow("takes a path");
  });

  test("reports a map that fails or reads a missing column, and awaits one that is async", async () => {
    const csv = "q,a\n1,2\n";
    expect(await load("a.csv", csv, { map: async (row) => ({ input: row.q }) })).toEqual([{ input: "1" }]);
    expect(await refusalOf("a.csv", csv, { map: (row) => ({ input: row.x.y }) })).toMatch(/:2: map threw: TypeError/);
    expect(await refusalOf("a.csv", csv, { map: (row) => ({ input: row.x }) })).toContain('map gave no "input"');
    expect(await refusalOf("a.csv", csv, { map: (row) => ({ input: row.q, expected: row.b }) })).toContain(
      'map reads "b"',
    );
  });

  test.each([
    ["a.jsonl", '{"q":1,"answer":2}\n{"q":3,"answer":4}\n'],
    ["a.json", '[{"q":1,"answer":2}]'],
    ["a.yaml", "- { q: 1, answer: 2 }\n- { q: 3, answer: 4 }\n"],
  ])("refuses a map that reads a key which no row of %s has", async (name, content) => {
    const map = (row) => ({ input: row.q, expected: row.anwser });
    expect(await refusalOf(name, content, { map })).toMatch(/map reads "anwser", which no row has.*"q", "answer"/);
    const nested = async (row) => ({ input: { q: row.q, context: row.contxt } });
    expect(await refusalOf(name, content, { map: nested })).toContain('leaves "input.context" undefined');
  });

  test("lets a map read a key that only a late row has, or that has a fallback", async () => {
    const content = `${'{"q":1}\n'.repeat(20_000)}{"q":2,"Answer":3}\n`;
    const last = async (map) => (await load("a.jsonl", content, { map })).at(-1);
    expect(await last((row) => ({ input: row.q, expected: row.answer }))).toEqual({ input: 2, expected: 3 });
    expect(await last((row) => ({ input: row.q, expected: row.gold ?? row.answer }))).toEqual({
      input: 2,
      expected: 3,
    });
    expect(await last((row) => ({ input: row.q, expected: row.gold ?? null }))).toEqual({ input: 2, expected: null });
    const beside = (row) => ({ input: { answer: row.answer, q: row.qq } });
    expect(await refusalOf("a.jsonl", content, { map: beside })).toContain('map reads "qq", which');
  });

  test.each(["a.csv", "a.jsonl", "a.json"])(
    "refuses a row of %s past the limit",
    async (name) => {
      expect(
        await refusalOf(name, `${name === "a.csv" ? "input\n" : '{"input":'}"${"x".repeat(2 ** 26 + 1)}`),
      ).toContain("longer than 64 MB");
    },
    30_000,
  );
});

describeWithSharedData("public files", () => {
  test("csv-spectrum parses to its JSON", async () => {
    const names = readdirSync(sharedData("csv-spectrum/csvs"));
    expect(names).toHaveLength(11);
    for (const name of names) {
      const expected = JSON.parse(
        readFileSync(sharedData(`csv-spectrum/json/${name.replace(".csv", ".json")}`), "utf8"),
      );
      expect(await all(loadSamples(sharedData(`csv-spectrum/csvs/${name}`), { map: asInput })), name).toEqual(
        expected.map(asInput),
      );
    }
  });

  test.each([
    ["simple-csv.csv", 4, { language: "Pirate", body: "I'm hungry" }],
    ["csv-metadata.csv", 3, { topic: "climate change", "__metadata:tags[]": "science,global\\,warming,research" }],
    ["cases.jsonl", 2, { vars: { target_language: "Spanish" } }],
    ["tests1.yaml", 6, { vars: { topic: "quantum computing" } }],
  ])("promptfoo's %s loads", async (name, count, last) => {
    const samples = await all(loadSamples(sharedData(`promptfoo/${name}`), { map: asInput }));
    expect(samples).toHaveLength(count);
    expect(samples.at(-1).input).toMatchObject(last);
  });
});

test("a table saved by column is not taken for one sample", async () => {
  for (const json of ['{"input":{"0":"a","1":"b"},"n":{"0":1,"1":2}}', '{"input":["a","b"],"expected":["c","d"]}']) {
    expect(await refusalOf("a.json", json)).toContain('orient="records"');
    expect(await load("a.json", `[${json}]`)).toHaveLength(1);
  }
});

test("a last line with a known fault isn't said to be cut off", async () => {
  expect(await refusalOf("a.jsonl", '{"input":NaN}')).toMatch(/write null\.$/);
});
