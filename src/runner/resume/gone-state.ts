// A log can't hold all that a trial's evaluators could see. Nothing is measured on what is gone.

import type { Definition } from "../../evaluation/definition.ts";
import type { MeasuredField, OutputRecord, TrialRecord } from "../../runlog/format.ts";
import type { LogReader } from "../../runlog/reader.ts";
import { redactedFields } from "../../runlog/redact-trial.ts";
import { isStoredWhole } from "../../runlog/stored-trial.ts";

const STORED_FIELDS = ["output", "input", "expected", "metadata"] as const;

export type GoneField = Exclude<MeasuredField, "messages"> | "transcript" | "fixture";

/** The fields of a stored trial that an evaluator would no longer find as they were. */
export function goneFields(log: LogReader, record: TrialRecord | OutputRecord, { setup }: Definition): GoneField[] {
  const partial = STORED_FIELDS.filter(
    (field) => record[field] !== undefined && !isStoredWhole(record[field], log.blobs),
  );
  const gone = [...new Set([...partial, ...redactedFields(record, log).map(asRead)])];
  return setup && !log.header.recorded ? [...gone, "fixture"] : gone;
}

/** The name that an evaluator knows a stored field by. */
export const asRead = (field: MeasuredField): GoneField => (field === "messages" ? "transcript" : field);

export function describeGoneRead(evaluator: string, field: GoneField): string {
  const why =
    field === "fixture"
      ? "and what the subject left there is gone"
      : "which the log doesn't hold whole: it had a credential, a class instance, a function or a cycle in it";
  return `The evaluator "${evaluator}" reads "${field}", ${why}.`;
}
