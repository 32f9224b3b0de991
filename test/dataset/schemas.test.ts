import { type } from "arktype";
import fc from "fast-check";
import * as v from "valibot";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import * as mini from "zod/mini";
import { z as z3 } from "zod/v3";
import { asInput, csvOf, load, refusalOf, rowsOf } from "./support.ts";
import { workbook } from "./workbook.ts";

const zodLike = (z) =>
  z.object({
    ...{ code: z.string(), unitPrice: z.number(), ok: z.boolean(), day: z.date(), big: z.bigint() },
    ...{ tags: z.array(z.object({ on: z.date() })), note: z.optional(z.number()), rank: z.nullable(z.number()) },
  });

test.each(
  Object.entries({
    zod: zodLike(z),
    "zod/v3": zodLike(z3),
    "zod/mini": zodLike(mini),
    valibot: zodLike(v),
    "an async schema": zodLike(z).refine(async () => true),
    arktype: type({
      ...{ code: "string", unitPrice: "number", ok: "boolean", day: "Date", big: "bigint" },
      ...{ tags: type({ on: "Date" }).array(), "note?": "number", rank: "number | null" },
    }),
  }),
)("cells become what %s asks for", async (_, schema) => {
  const csv = csvOf([
    [" Code", "Unit price", "OK", "Day", "big", "tags", "NOTE ", "rank"],
    ["007", "1.5", "TRUE", "2026-03-04", "9007199254740993", '[{"on":"2026-01-02"}]', "4", ""],
    ["", "2", "no", "5 Mar 2026", "1", "[]", "", "2"],
    ["x", "cheap", "no", "5 Mar 2026", "1", "[]", "", "2"],
  ]);
  const first = { code: "007", unitPrice: 1.5, ok: true, day: new Date("2026-03-04"), big: 9007199254740993n };
  expect(await rowsOf("a.csv", csv, { schema, map: asInput })).toEqual([
    { position: 2, sample: { input: { ...first, tags: [{ on: new Date("2026-01-02") }], note: 4, rank: null } } },
    {
      position: 3,
      sample: { input: { code: "", unitPrice: 2, ok: false, day: new Date("2026-03-05"), big: 1n, tags: [], rank: 2 } },
    },
    { position: 4, problem: expect.stringContaining(`"unitPrice" is 'cheap'`) },
  ]);
});

const column = (cells, delimiter = ";") =>
  csvOf([["input", "expected"], ...cells.map((cell) => ["q", cell])], delimiter);
const withSchema = (expected, options) => ({ schema: z.object({ input: z.string(), expected }), ...options });
const read = async (expected, cells, options) =>
  (await load("a.csv", column(cells), withSchema(expected, options))).map((row) => row.expected);
const refusal = (expected, cells, options) => refusalOf("a.csv", column(cells), withSchema(expected, options));

describe("numbers", () => {
  test.each([
    ...[
      ["1234,5"],
      ["1.234,5"],
      ["1,234.5"],
      ["1\u00a0234,5"],
      ["1'234.5"],
      ["1.2345E+03"],
      ["$1,234.50"],
      ["1.234,50 €"],
    ],
    ...[
      ["１２３４.５"],
      ["−3", -3],
      ["(3)", -3],
      ["3-", -3],
      ["-$3", -3],
      ["0,123", 0.123],
      [".5", 0.5],
      ["7%", 0.07],
      [" 12 ", 12],
    ],
  ])("%s is read", async (cell, value = 1234.5) => {
    expect(await read(z.number(), [cell])).toEqual([value]);
  });

  test.each(["1,2,3", "1.2.3", "12 kg", "NaN", "0x10", "1e999", "9007199254740993", "1 2", "-", "1$2", ""])(
    "%j is refused",
    async (cell) => {
      expect(await refusal(z.number(), [cell])).toContain('a.csv:2: "expected" is');
    },
  );

  test("in any locale's spelling come back", async () => {
    const locale = fc.constantFrom("en-US", "de-DE", "fr-FR", "de-CH", "en-IN", "sv-SE");
    const property = fc.asyncProperty(fc.array(fc.integer(), { maxLength: 6 }), locale, async (thousandths, locale) => {
      const numbers = [...thousandths.map((amount) => amount / 1000), 0.5];
      expect(
        await read(
          z.number(),
          numbers.map((number) => number.toLocaleString(locale)),
        ),
      ).toEqual(numbers);
    });
    await fc.assert(property, { seed: 2, numRuns: 60 });
  });

  test("that are ambiguous are settled by the column, the file or the option", async () => {
    expect(await read(z.number(), ["1.234", ...Array(20_000).fill("1"), "0,5"])).toHaveProperty("0", 1234);
    expect(await read(z.number(), ["1.234"], { decimal: "," })).toEqual([1234]);
    expect(await load("a.csv", "input;expected;w\nq;1,234;2,5\n", withSchema(z.number()))).toMatchObject([
      { expected: 1.234 },
    ]);
    expect(await load("a.csv", column(["1.234"], ","), withSchema(z.number()))).toMatchObject([{ expected: 1.234 }]);
    const sheet = workbook({
      a: [
        ["input", "expected"],
        [7, 1.234],
        ["r", "2,5"],
      ],
    });
    expect(await load("a.xlsx", sheet, withSchema(z.number()))).toEqual([
      { input: "7", expected: 1.234 },
      { input: "r", expected: 2.5 },
    ]);
  });

  test("that nothing settles are refused", async () => {
    expect(await refusal(z.number(), ["5", "1.234"])).toMatch(
      /:3: "expected" is '1.234', which is ambiguous.*decimal: ","/,
    );
    expect(await refusal(z.number(), ["1.234", "1.5", "2,5"])).toContain("doesn't fit");
    expect(await refusal(z.number(), ["1.5"], { decimal: "," })).toContain("doesn't fit");
  });
});

describe("dates", () => {
  test.each([
    ...["2026-01-31", "2026/1/31", "31/01/2026", "1/31/2026", "1/31/26", "31.01.2026", "31 Jan 2026", "31-Jan-26"],
    ...[
      "January 31, 2026",
      "Saturday, January 31st, 2026",
      "2026-01-31 00:00:00",
      "1/31/2026 12:00 AM",
      "2026-01-31T02:00:00+02:00",
    ],
  ])("%s is read", async (cell) => {
    expect(await read(z.date(), [cell])).toEqual([new Date("2026-01-31")]);
    expect(await read(z.iso.date(), [cell])).toEqual(["2026-01-31"]);
  });

  test.each(["2026-02-30", "13/13/2026", "46053", "2026-01-01 25:00", "1 Foo 2026"])("%s is refused", async (cell) => {
    expect(await refusal(z.date(), [cell])).toContain(`"expected" is '${cell}'`);
  });

  test("that are ambiguous are settled by the column or the option, or else refused", async () => {
    expect(await read(z.iso.date(), ["03/04/2026", "25/12/2026"])).toEqual(["2026-04-03", "2026-12-25"]);
    expect(await read(z.iso.date(), ["03/04/2026"], { dateOrder: "mdy" })).toEqual(["2026-03-04"]);
    expect(await refusal(z.date(), ["03/04/2026"])).toMatch(
      /:2: .*'03\/04\/2026', which is ambiguous.*dateOrder: "dmy"/,
    );
    expect(await read(z.string(), ["03/04/2026"])).toEqual(["03/04/2026"]);
  });
});

describe("a schema that converts by itself", () => {
  test("is not left to guess", async () => {
    expect(await read(z.coerce.boolean(), ["true", "false", "0"])).toEqual([true, false, false]);
    expect(await read(z.coerce.number(), ["1.234", "2,5"])).toEqual([1234, 2.5]);
    expect(await read(z.coerce.number().nullable(), ["", "0", ""])).toEqual([null, 0, null]);
    expect(await read(z.coerce.string(), ["", "a", ""])).toEqual(["", "a", ""]);
    expect(await refusal(z.coerce.number(), ["1", ""])).toContain(':3: "expected" is empty');
    expect(await refusal(z.coerce.date(), ["2026-01-01", "03/04/2026"])).toContain("ambiguous");
  });

  test("is not left to guess in its own code either", async () => {
    expect(await read(z.preprocess(Number, z.number()), ["1.234", "2,5"])).toEqual([1234, 2.5]);
    expect(await refusal(z.preprocess(Number, z.number()), [""])).toContain("is empty");
    const date = z.preprocess((text) => new Date(text), z.date());
    expect(await refusal(date, ["03/04/2026"])).toContain("ambiguous");
    expect(await refusal(z.coerce.number(), ["no"])).toContain("'no'");
  });

  test("keeps its own rules", async () => {
    expect(
      await read(
        z.string().transform((text) => text.length),
        ["10", "", "abc"],
      ),
    ).toEqual([2, 0, 3]);
    expect(
      await read(
        z.preprocess((text) => text === "yes", z.boolean()),
        ["no", "yes", "true"],
      ),
    ).toEqual([false, true, false]);
    expect(
      await read(
        z.preprocess((text) => text.split("/"), z.array(z.string())),
        ["a/b", ""],
      ),
    ).toEqual([["a", "b"], [""]]);
  });
});

test("defaults fill empty cells, and padding doesn't spoil a choice", async () => {
  expect(await read(z.number().default(9), ["1", ""])).toEqual([1, 9]);
  expect(await read(z.enum(["a", "b"]), [" a ", "b"])).toEqual(["a", "b"]);
});

test("a cell's value doesn't depend on the rows above it", async () => {
  expect(await read(z.union([z.number(), z.boolean()]), ["yes", "1", "no", "0"])).toEqual([true, 1, false, 0]);
  expect(await read(z.string().max(3), [" abc ", " a "])).toEqual(["abc", " a "]);
});

test("each branch of a union gets its own types", async () => {
  const branches = [
    z.object({ input: z.literal("n"), expected: z.number() }),
    z.object({ input: z.literal("s"), expected: z.string() }),
  ];
  for (const schema of [z.discriminatedUnion("input", branches), z.union(branches)]) {
    const samples = await load("a.csv", "input,Expected\nn,1\ns,1\nn,2\n", { schema });
    expect(samples.map(({ expected }) => expected)).toEqual([1, "1", 2]);
  }
});

test("the message is about the type that the schema wants", async () => {
  expect(await refusal(z.number().max(10), ["12"])).toContain("<=10");
  expect(await refusal(z.date(), ["46053"])).toContain("format the column as dates");
  expect(await refusal(z.email(), ["12"])).toContain("email");
  expect(await refusal(z.array(z.string()), ["a, b"])).toContain("Write it as JSON");
  expect(await refusalOf("a.csv", "input,answer\na,b\n", withSchema(z.string()))).toMatch(
    /"expected" is missing.*"input", "answer"/,
  );
});

test("with no map, other columns become metadata", async () => {
  const csv = "id,input,year,genre,labels.tone\n7,a,1999,noir,3\n";
  const sample = { id: "7", input: "a", metadata: { year: 1999, genre: "noir" }, labels: { tone: "3" } };
  expect(await load("a.csv", csv, { schema: z.object({ input: z.string(), year: z.number() }) })).toEqual([sample]);
  const metadata = z.object({ year: z.number(), genre: z.string() });
  expect(await load("a.csv", csv, { schema: z.object({ input: z.string(), metadata }) })).toEqual([sample]);
});

test("text in JSON becomes the type that the schema asks for, unless it is no such thing", async () => {
  const schema = z.object({ input: z.object({ on: z.date(), n: z.bigint() }), expected: z.number() });
  const lines = '{"input":{"on":"2026-01-02","n":1},"expected":"2"}\n{"input":{"on":"soon","n":1},"expected":""}\n';
  expect(await rowsOf("a.jsonl", lines, { schema })).toEqual([
    { position: 1, sample: { input: { on: new Date("2026-01-02"), n: 1n }, expected: 2 } },
    { position: 2, problem: expect.stringMatching(/"input.on" is 'soon'.*"expected" is empty/) },
  ]);
});

test("quoted numbers and YAML's yes and no are read only where the schema rejects the text", async () => {
  const yaml = (...values) => values.map((value) => `- { input: "1", expected: ${value} }\n`).join("");
  const expectedOf = async (schema, ...values) =>
    (await load("a.yaml", yaml(...values), withSchema(schema))).map(({ expected }) => expected);
  expect(await expectedOf(z.number(), '"1.234"', 7, '"0.5"')).toEqual([1.234, 7, 0.5]);
  expect(await expectedOf(z.boolean(), "yes", "No", true)).toEqual([true, false, true]);
  expect(await expectedOf(z.union([z.string(), z.number()]), '"12"', 12)).toEqual(["12", 12]);
  expect(await refusalOf("a.yaml", yaml('"1,234"'), withSchema(z.number()))).toContain("ambiguous");
});

test("a strict schema lets a sample have an id and metadata, and nothing else", async () => {
  const schema = z.strictObject({ input: z.string() });
  const sample = { id: "7", input: "a", metadata: { n: "1" } };
  expect(await load("a.jsonl", JSON.stringify(sample), { schema })).toEqual([sample]);
  expect(await load("a.csv", "ID,input,metadata.n\n7,a,1\n", { schema })).toEqual([sample]);
  expect(await refusalOf("a.csv", "id,input,note\n7,a,b\n", { schema })).toContain("note");
});

test("dates inside lists are read alike in every row, and a contradiction is still refused", async () => {
  const schema = z.object({ input: z.array(z.object({ at: z.date(), note: z.string().optional() })) });
  const lines = (...days) =>
    days
      .map((at) =>
        JSON.stringify({
          input: [
            { at, note: null },
            { at, note: at },
          ],
        }),
      )
      .join("\n");
  const samples = await load("a.jsonl", lines("2026-01-02", "03/04/2026", "25/04/2026"), { schema });
  expect(samples[1].input).toStrictEqual([
    { at: new Date("2026-04-03") },
    { at: new Date("2026-04-03"), note: "03/04/2026" },
  ]);
  expect(await refusalOf("a.jsonl", lines("03/04/2026", "25/04/2026", "04/25/2026"), { schema })).toMatch(
    /:3: .*doesn't fit/,
  );
});

test("where a schema takes text or a list, a JSON list is a list", async () => {
  const schema = z.object({
    input: z.string(),
    expected: z.union([z.string(), z.array(z.string())]),
    note: z.unknown(),
  });
  expect(await load("a.csv", 'input,expected,note\n[1],["a"],[2]\nb,[sic],x\n', { schema })).toEqual([
    { input: "[1]", expected: ["a"], metadata: { note: "[2]" } },
    { input: "b", expected: "[sic]", metadata: { note: "x" } },
  ]);
});

describe("a date that the schema coerces inside a list or an object", () => {
  const schema = z.object({ input: z.object({ stays: z.array(z.object({ on: z.coerce.date() })) }) });
  const inputs = (rows) => rows.map((days) => JSON.stringify({ stays: days.map((on) => ({ on })) }));
  const files = {
    "a.jsonl": (rows) =>
      inputs(rows)
        .map((input) => `{"input":${input}}\n`)
        .join(""),
    "a.csv": (rows) => csvOf([["input"], ...inputs(rows).map((input) => [input])]),
  };

  test.each(Object.entries(files))("is settled or refused in %s", async (name, fileOf) => {
    const days = async (rows, options = {}) =>
      (await load(name, fileOf(rows), { schema, ...options })).flatMap(({ input }) =>
        input.stays.map(({ on }) => on.toISOString().slice(5, 13)),
      );
    expect(await days([["25/04/2026", "2026-01-02"]])).toEqual(["04-25T00", "01-02T00"]);
    if (name === "a.jsonl") expect(await days([["03/04/2026"], ["25/04/2026"]])).toEqual(["04-03T00", "04-25T00"]);
    expect(await days([["03/04/2026"], ["05/06/2026"]], { dateOrder: "dmy" })).toEqual(["04-03T00", "06-05T00"]);
    expect(await refusalOf(name, fileOf([["2026-01-02"], ["2026-01-02", "03/04/2026"]]), { schema })).toMatch(
      /"input.stays\[1\].on" is .*ambiguous/,
    );
  });

  test("is left to a schema that has its own rule for it", async () => {
    const own = z.object({ input: z.object({ on: z.string().transform((text) => new Date(text.length)) }) });
    const samples = await load("a.jsonl", '{"input":{"on":"03/04/2026"}}\n'.repeat(2), { schema: own });
    expect(samples.map(({ input }) => input.on.getTime())).toEqual([10, 10]);
  });
});

describe("a branch that takes anything keeps its text, whatever another branch converted", () => {
  const branches = (z, number) => [
    z.object({ input: z.literal("n"), expected: number }),
    z.object({ input: z.literal("any"), expected: z.unknown() }),
  ];

  test.each(
    Object.entries({
      zod: z.discriminatedUnion("input", branches(z, z.number())),
      "zod/v3": z3.discriminatedUnion("input", branches(z3, z3.number())),
      "z.coerce": z.discriminatedUnion("input", branches(z, z.coerce.number())),
      "a plain union": z.union(branches(z, z.coerce.number())),
      valibot: v.variant("input", branches(v, v.number())),
      arktype: type({ input: "'n'", expected: "number" }).or({ input: "'any'", expected: "unknown" }),
    }),
  )("with %s", async (_, schema) => {
    const samples = await load("a.csv", "input,expected\nn,1\nany,007\nn,2\n", { schema });
    expect(samples.map(({ expected }) => expected)).toEqual([1, "007", 2]);
  });

  test("inside a row", async () => {
    const schema = z.object({ input: z.discriminatedUnion("input", branches(z, z.date())) });
    const rows = ["n", "any"].map((input) => ({ input: { input, expected: "2026-01-02" } }));
    const samples = await load("a.json", JSON.stringify(rows), { schema });
    expect(samples.map(({ input }) => input.expected)).toEqual([new Date("2026-01-02"), "2026-01-02"]);
  });
});

test("a schema's own code sees the file's rows, and no made-up ones", async () => {
  const seen: unknown[] = [];
  const schema = z.object({ input: z.string(), expected: z.coerce.number(), tags: z.array(z.string()).optional() });
  const { validate } = schema["~standard"];
  const watched = {
    ...schema,
    _zod: schema._zod,
    "~standard": { vendor: "zod", validate: (row) => seen.push(row) && validate(row) },
  };
  await load("a.csv", "input,expected,tags\na,1,\nb,2,[]\n", { schema: watched });
  expect(seen).toEqual([
    { input: "a", expected: 1 },
    { input: "b", expected: 2, tags: [] },
  ]);
});

test("a schema that doesn't describe itself gets other types for the cells that it rejects", async () => {
  const { validate } = z.object({ input: z.string(), expected: z.number(), ok: z.boolean() })["~standard"];
  const schema = { "~standard": { version: 1, vendor: "other", validate } };
  expect(await load("a.csv", "input,expected,ok\n007,1.5,yes\n", { schema })).toEqual([
    { input: "007", expected: 1.5, metadata: { ok: true } },
  ]);
});

test("a schema may refer to itself", async () => {
  const tree = z.lazy(() => z.object({ on: z.date(), parts: z.array(tree) }));
  const input = (on) => ({ on, parts: [{ on, parts: [] }] });
  expect(
    await load("a.json", JSON.stringify([{ input: input("2026-01-02") }]), { schema: z.object({ input: tree }) }),
  ).toEqual([{ input: input(new Date("2026-01-02")) }]);
});
