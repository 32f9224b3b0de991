import { createReadStream, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { JSONParser } from "@streamparser/json";
import { parse } from "csv-parse";
import { asyncBufferFromFile, parquetReadObjects } from "hyparquet";
import { compressors } from "hyparquet-compressors";
import { parquetWriteBuffer } from "hyparquet-writer";
import { load } from "js-yaml";
import { loadSamples } from "plumbline";
import { readSheet } from "read-excel-file/node";
import { z } from "zod";
import { workbook } from "../test/dataset/workbook.ts";
import { peakMemory, race, report, scratchProject } from "./support/measure.ts";

// Each reader beside its bare library. Name formats to run only those: `… bench/readers.ts csv jsonl`.

const ROWS = 100_000;
const COLUMNS = ["id", "input", "expected", "genre", "price"] as const;
type Row = Record<(typeof COLUMNS)[number], string | number>;

const makeRows = (length: number): Row[] =>
  Array.from({ length }, (_, n) => ({
    id: `s${n}`,
    input: `Review ${n}: a slow start, then a café scene that makes the other ${n % 400} pages worth it.`,
    expected: n % 5,
    genre: ["horror", "romance", "history"][n % 3] as string,
    price: (n % 4000) / 4,
  }));

interface Format {
  write(rows: Row[]): string | Uint8Array;
  bare(path: string): unknown;
  streamed?: boolean;
}

const FORMATS: Record<string, Format> = {
  csv: {
    write: (rows) =>
      `${COLUMNS}\n${rows.map((row) => `${Object.values({ ...row, input: `"${row.input}"` })}\n`).join("")}`,
    bare: (path) =>
      new Promise((done) =>
        createReadStream(path)
          .pipe(parse({ columns: true }))
          .on("end", done)
          .resume(),
      ),
    streamed: true,
  },
  jsonl: {
    write: (rows) => rows.map((row) => JSON.stringify(row)).join("\n"),
    bare(path) {
      for (const line of readFileSync(path, "utf8").split("\n")) JSON.parse(line);
    },
    streamed: true,
  },
  json: {
    write: (rows) => JSON.stringify(rows, null, 2),
    async bare(path) {
      const parser = new JSONParser({ paths: ["$.*"], keepStack: false });
      parser.onValue = () => {};
      for await (const chunk of createReadStream(path)) parser.write(chunk);
    },
    streamed: true,
  },
  yaml: {
    write: (rows) =>
      rows.map((row) => `- ${COLUMNS.map((name) => `${name}: ${JSON.stringify(row[name])}`).join("\n  ")}\n`).join(""),
    bare: (path) => load(readFileSync(path, "utf8")),
  },
  xlsx: {
    write: (rows) => workbook({ data: [COLUMNS, ...rows.map(Object.values)] }),
    bare: (path) => readSheet(path),
  },
  parquet: {
    write: (rows) =>
      Buffer.from(
        parquetWriteBuffer({
          columnData: COLUMNS.map((name) => ({ name, data: rows.map((row) => row[name]) })),
          rowGroupSize: 10_000,
        }),
      ),
    bare: async (path) => parquetReadObjects({ file: await asyncBufferFromFile(path), compressors }),
    streamed: true,
  },
};

const schema = z.object({
  id: z.string(),
  input: z.string(),
  expected: z.number(),
  genre: z.string(),
  price: z.number(),
});

async function read(samples: ReturnType<typeof loadSamples>, expected: number): Promise<void> {
  let good = 0;
  for await (const batch of samples.rows()) for (const row of batch) if ("sample" in row) good++;
  if (good !== expected) throw new Error(`${samples.path} gave ${good} of ${expected} samples`);
}

const root = scratchProject({
  "read.js": 'import { loadSamples } from "plumbline"; for await (const _ of loadSamples(process.argv[2]));',
});

for (const [name, { write, bare, streamed }] of Object.entries(FORMATS)) {
  if (process.argv.length > 2 && !process.argv.includes(name)) continue;
  const save = (length: number): string => {
    const path = join(root, `${length}.${name}`);
    writeFileSync(path, write(makeRows(length)));
    return path;
  };
  const [tenth, whole] = [save(ROWS / 10), save(ROWS)];
  const times = await race(
    {
      bare: () => bare(whole),
      plain: () => read(loadSamples(whole), ROWS),
      checked: () => read(loadSamples(whole, { schema }), ROWS),
      async tenTenths() {
        for (let turn = 0; turn < 10; turn++) await read(loadSamples(tenth), ROWS / 10);
      },
    },
    streamed ? 5 : 3,
  );
  report(`${name}: 100,000 rows`, times.plain, " ms");
  report(`${name}: against the bare library`, times.plain / times.bare, "x", { atMost: 2 });
  report(`${name}: with a Zod schema, against the bare library`, times.checked / times.bare, "x", { atMost: 2 });
  report(`${name}: 100,000 rows against 10,000`, (times.plain / times.tenTenths) * 10, "x", { atMost: 11 });
  if (!streamed) continue;
  report(`${name}: peak memory, 100,000 rows`, peakMemory(root, ["read.js", whole]), " MB");
  report(`${name}: peak memory, 500,000 rows`, peakMemory(root, ["read.js", save(ROWS * 5)]), " MB");
}
