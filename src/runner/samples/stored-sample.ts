import type { OutputRecord, TrialRecord } from "../../runlog/format.ts";
import type { LogReader } from "../../runlog/reader.ts";
import { redactedFields } from "../../runlog/redact-trial.ts";
import { decode } from "../../values/decode.ts";
import { encode, type Findings } from "../../values/encode.ts";
import type { Json } from "../../values/json.ts";
import type { CheckedSample } from "./checked-sample.ts";

const FIELDS = [
  "input",
  "expected",
  "metadata",
  "trajectory",
  "labels",
  "drawn",
  "output",
  "messages",
  "usage",
  "durationMs",
  "timeline",
  "turns",
  "conversation",
  "simulatorUsage",
] as const;

/**
 * A stored trial as a recorded sample, so that measuring it again needs no subject call.
 * `fresh` is the same sample from today's dataset, whose live values the log couldn't hold.
 */
export function storedSample(log: LogReader, record: TrialRecord | OutputRecord, fresh?: CheckedSample): CheckedSample {
  const fields = Object.fromEntries(FIELDS.map((name) => [name, log.blobs.json(record[name] as Json | undefined)]));
  const text = JSON.stringify(fields);
  const findings: Findings = {};
  if (text.includes('"File"')) encode(decode(JSON.parse(text), log.blobs.locate), findings);
  const live =
    findings.files || fresh?.live ? { fields: fresh?.live?.fields ?? {}, files: findings.files ?? [] } : undefined;
  const { id, index, inputHash = id, expectedHash } = record;
  return { id, index: fresh?.index ?? index, inputHash, expectedHash, text, live };
}

/** The trial with what was redacted from its sample put back from `fresh`, where today's dataset has it. */
export function withWholeSample<T extends TrialRecord | OutputRecord>(
  log: LogReader,
  record: T,
  fresh: () => CheckedSample | undefined,
): T {
  const redacted = redactedFields(record, log);
  if (redacted.length === 0) return record;
  const fields = JSON.parse(fresh()?.text ?? "{}") as Partial<TrialRecord>;
  const restored = Object.fromEntries(redacted.filter((name) => name in fields).map((name) => [name, fields[name]]));
  return { ...record, ...restored, redacted: redacted.filter((name) => !(name in restored)) };
}
