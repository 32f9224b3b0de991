import { existsSync, readFileSync } from "node:fs";
import { types } from "node:util";
import type { RunTable } from "../analysis/run-table.ts";
import { loadSamples } from "../dataset/load-samples.ts";
import { RefusalError } from "../evaluation/errors.ts";
import { openOutput } from "../generation/output-file.ts";
import type { TrialRecord } from "../runlog/format.ts";
import type { LogReader } from "../runlog/reader.ts";
import { redactedFields } from "../runlog/redact-trial.ts";
import { fingerprint } from "../values/hash.ts";
import { isPlainObject, typeName } from "../values/json.ts";
import { clip } from "../values/text.ts";

export interface Exported {
  added: number;
  /** Samples whose input the file already had. */
  skipped: number;
  /** How many of those added have no expected value. */
  withoutExpected: number;
}

interface Row {
  id?: string;
  input: unknown;
  expected?: unknown;
}

/**
 * Appends the samples of these trials to a JSON Lines dataset, one for each input that it lacks. Outputs are left
 * out, so that a subject can be run on them. If any sample can't be written, none is.
 */
export async function exportSamples(table: RunTable, rows: readonly number[], out: string): Promise<Exported> {
  const file = openOutput(out);
  try {
    const { inputs, ids } = await samplesIn(file.path);
    const added: Row[] = [];
    const seen = new Set<string>();
    for (const record of table.records(rows)) {
      if (seen.has(record.id)) continue;
      seen.add(record.id);
      const sample = sampleOf(record, table.log);
      const input = fingerprint(sample.input);
      if (inputs.has(input)) continue;
      inputs.add(input);
      // A sample with no id goes by the hash of its input, which also serves one whose id is taken.
      const keepsId = record.inputHash !== undefined && !ids.has(record.id);
      added.push(keepsId ? { id: record.id, ...sample } : sample);
    }
    for (const row of added) file.samples.append(row);
    const withoutExpected = added.filter(({ expected }) => expected === undefined).length;
    return { added: added.length, skipped: seen.size - added.length, withoutExpected };
  } finally {
    file.close();
  }
}

async function samplesIn(path: string): Promise<{ inputs: Set<string>; ids: Set<string> }> {
  const known = { inputs: new Set<string>(), ids: new Set<string>() };
  if (!existsSync(path) || readFileSync(path, "utf8").trim() === "") return known;
  for await (const { id, input } of loadSamples(path)) {
    known.inputs.add(fingerprint(input));
    if (id !== undefined) known.ids.add(String(id));
  }
  return known;
}

/** The sample as it will be read back. A date or a URL becomes text. */
function sampleOf(record: TrialRecord, log: LogReader): Row {
  const { id, input, expected, metadata, trajectory } = record;
  const refusal = (why: string): RefusalError =>
    new RefusalError(`The sample ${clip(id, 60)} ${why}, so nothing was exported. Copy it from its own dataset.`, {
      code: "unexportable-sample",
      data: { id },
    });
  const redacted = redactedFields(record, log).find((field) => field !== "output" && field !== "messages");
  if (redacted) throw refusal(`had a credential in its ${redacted}, which the log doesn't keep`);
  const fields = Object.entries({ input, expected, metadata, trajectory });
  const sample = Object.fromEntries(fields.map(([name, field]) => [name, log.blobs.value(field)]));
  const text = JSON.stringify(sample, function (this: Record<string, unknown>, key, value: unknown) {
    const lost = whatJsonLoses(this[key]);
    if (lost === undefined) return value;
    throw refusal(`holds ${lost}, which JSON Lines can't keep`);
  });
  return JSON.parse(text) as Row;
}

function whatJsonLoses(value: unknown): string | undefined {
  if (typeof value === "bigint") return "a BigInt";
  if (typeof value === "number" && !Number.isFinite(value)) return String(value);
  if (typeof value !== "object" || value === null || Array.isArray(value) || isPlainObject(value)) return undefined;
  return types.isDate(value) || value instanceof URL ? undefined : `a ${typeName(value)}`;
}
