import { createHash } from "node:crypto";
import { PlumblineError } from "../evaluation/errors.ts";
import { unknownUsage } from "../evaluation/usage.ts";
import type { LogRecord, SummaryRecord } from "./format.ts";
import { hasError } from "./has-error.ts";
import { type Line, looksLikeSummary } from "./lines.ts";
import type { Remark, RunSummary } from "./summary.ts";

type Counts = Pick<RunSummary, "samples" | "trials" | "errored">;

/** The log is no longer as it was when its summary was written. */
export const LOST_LINES = "lost-lines";

export const LINES_CHANGED = "The file has lost or gained lines since its summary was written, or one was edited";

/** The `bodyBytes` that a log with these lines was written with, whatever white space an editor has added since. */
export function bodyBytesOf(lines: Iterable<Line>): number {
  const sizes = { all: 0, first: 0, last: 0 };
  for (const { text } of lines) {
    if (text === "") continue;
    sizes.last = Buffer.byteLength(text) + 1;
    sizes.first ||= sizes.last;
    sizes.all += sizes.last;
  }
  return sizes.all - sizes.first - sizes.last;
}

/** The `bodyHash` of a baseline with these lines, with its summary or as yet without. */
export function bodyHashOf(lines: Iterable<Line>): string {
  const hash = createHash("sha256");
  let isBody = false;
  for (const { text } of lines) {
    if (text === "") continue;
    if (isBody && !looksLikeSummary(text)) hash.update(`${text}\n`);
    isBody = true;
  }
  return hash.digest("hex");
}

/**
 * For a summary whose size or hash of the body is wrong or absent. Unless it is absent and the counts agree, gives an invalid
 * summary to take its place, with no figures but the counts of the trials that are there.
 */
export function correctionOf(summary: SummaryRecord, entries: Iterable<{ record: LogRecord }>) {
  const { counts, damage } = countTrials(entries);
  // Some errors show only beside other trials, so a summary may count more than the lines do.
  const agrees = counts.trials === summary.trials && counts.errored <= summary.errored;
  if (agrees && !damage && (summary.bodyBytes ?? summary.bodyHash) === undefined) return undefined;
  const { id, evaluation, variant, info, startedAt, durationMs } = summary;
  const problem: Remark = { code: LOST_LINES, message: damage ?? `${LINES_CHANGED}. Restore it, or run again.` };
  return {
    ...{ id, evaluation, variant, status: "invalid" as const, ...counts, info, startedAt, durationMs },
    ...{ metrics: {}, usageMetrics: {}, aggregates: {}, slices: [], gates: [], warnings: [], notes: [], worst: [] },
    usage: { subject: unknownUsage(0), evaluators: unknownUsage(0) },
    problems: [problem, ...summary.problems],
  } satisfies Omit<RunSummary, "path">;
}

/** Counts up to a damaged line, if there is one. */
function countTrials(entries: Iterable<{ record: LogRecord }>): { counts: Counts; damage: string | undefined } {
  const samples = new Set<string>();
  const isErrored = new Map<string, boolean>();
  let damage: string | undefined;
  try {
    for (const { record } of entries) {
      if (record.type !== "trial") continue;
      samples.add(record.id);
      isErrored.set(`${record.repeat} ${record.id}`, hasError(record));
    }
  } catch (error) {
    if (!PlumblineError.is(error)) throw error;
    damage = error.message;
  }
  const errored = [...isErrored.values()].filter(Boolean).length;
  return { counts: { samples: samples.size, trials: isErrored.size, errored }, damage };
}
