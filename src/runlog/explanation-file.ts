// What a model found in a run is kept beside the run's log, since it was paid for.

import { existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { replaceFile } from "../values/replace-file.ts";
import { Redactor } from "../values/secrets/redactor.ts";
import { tryParseJson } from "../values/try-parse-json.ts";
import type { Explanation } from "./explanation.ts";
import { FORMAT_VERSION } from "./format.ts";
import type { LogReader } from "./reader.ts";
import { writeFailure } from "./writer.ts";

interface ExplanationFile extends Explanation {
  format: number;
  /** The size of the log that was explained. A resumed run has grown since, and may have other failures. */
  logBytes: number;
}

export const explanationPath = (logPath: string): string => `${logPath.replace(/\.jsonl$/, "")}.explanation.json`;

/** Replaces any earlier explanation of the run. */
export function storeExplanation(log: LogReader, explanation: Explanation): void {
  const path = explanationPath(log.path);
  const file: ExplanationFile = { format: FORMAT_VERSION, logBytes: statSync(log.path).size, ...explanation };
  try {
    replaceFile(path, (draft) => writeFileSync(draft, `${JSON.stringify(new Redactor().value(file))}\n`));
  } catch (error) {
    throw writeFailure(path, error);
  }
}

/** What `explain --model` last found. Undefined if it never ran, or if the run has changed since. */
export function storedExplanation(log: LogReader): Explanation | undefined {
  const path = explanationPath(log.path);
  const file = existsSync(path) && (tryParseJson(readFileSync(path, "utf8")) as ExplanationFile | null | undefined);
  if (!file) return undefined;
  const { format, logBytes, ...explanation } = file;
  const isCurrent = format === FORMAT_VERSION && file.run?.id === log.header.id && logBytes === statSync(log.path).size;
  return isCurrent ? explanation : undefined;
}
