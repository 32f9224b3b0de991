// A log can't hold all that a trial's evaluators could see. Nothing is measured on what is gone.

import type { Definition } from "../../evaluation/definition.ts";
import { MEASURED_FIELDS, type OutputRecord, type TrialRecord } from "../../runlog/format.ts";
import type { LogReader } from "../../runlog/reader.ts";
import { redactedFields } from "../../runlog/redact-trial.ts";
import { hasStandIn } from "../../runlog/stored-trial.ts";
import { lostParts, type PartPath } from "../../values/lost-parts.ts";
import { REDACTED } from "../../values/secrets/credentials.ts";

/** The parts of a stored trial that an evaluator would no longer find as they were, such as ["output", "price"]. */
export function goneParts(
  log: LogReader,
  record: TrialRecord | OutputRecord,
  { setup }: Pick<Definition, "setup"> = {},
): PartPath[] {
  const redacted = redactedFields(record, log);
  const parts = MEASURED_FIELDS.flatMap((field) => {
    const isRedacted = redacted.includes(field);
    if (field === "messages") return isRedacted ? [["transcript"]] : [];
    const isLost = (text: string): boolean => hasStandIn(text) || (isRedacted && text.includes(REDACTED));
    return lostParts(log.blobs.json(record[field]), isLost, [field]);
  });
  return setup && !log.header.recorded ? [...parts, ["fixture"]] : parts;
}

/** `part` is a path, joined by dots. */
export function describeGoneRead(evaluator: string, part: string): string {
  const why =
    part === "fixture"
      ? "and what the subject left there is gone"
      : "which the log doesn't hold whole: it had a credential, a class instance, a function or a cycle in it";
  return `The evaluator "${evaluator}" reads "${part}", ${why}.`;
}
