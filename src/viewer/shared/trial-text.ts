import type { TrialRecord } from "../../runlog/format.ts";
import { type Json, mapEntries } from "../../values/json.ts";
import { leavesOf, oneLine } from "./encoded.ts";
import type { TrialRow, TrialView } from "./source.ts";

const VALUE_FIELDS = ["input", "output", "expected", "metadata", "messages"] as const;

/** A trial's line in the table. */
export function rowOf(trial: TrialView): TrialRow {
  const { id, repeat, outcome, failedMetrics, input, output, error, usageValues, measurements } = trial;
  return {
    id,
    repeat,
    outcome,
    failedMetrics,
    input: oneLine(input),
    output: oneLine(output),
    error: error && oneLine(error.message),
    usageValues,
    measurements: mapEntries(measurements, ({ status, value }) => ({ status, value })),
  };
}

/** Finds `text` as it stands, in either case. */
export function patternFor(text: string): RegExp {
  return new RegExp(text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "i");
}

/** The fields of a trial that hold users' values. */
export type TrialValues = Partial<Record<(typeof VALUE_FIELDS)[number], Json | undefined>>;

export function* leavesIn(trial: TrialValues): ReturnType<typeof leavesOf> {
  for (const field of VALUE_FIELDS) yield* leavesOf(trial[field]);
}

type Searched = TrialValues & Pick<TrialView, "id" | "error"> & Pick<TrialRecord, "measurements">;

/** Searches what a trial says. Field names and judges' prompts are in every trial, so they are left out. */
export function mentions(trial: Searched, pattern: RegExp): boolean {
  const found = (text: unknown): boolean => typeof text === "string" && pattern.test(text);
  if (found(trial.id) || found(trial.error?.message)) return true;
  for (const leaf of leavesIn(trial)) if (leaf.kind !== "file" && found(leaf.text)) return true;
  return Object.values(trial.measurements).some(
    (it) => typeof it === "object" && (found(it.value) || found(it.rationale) || found(it.error?.message)),
  );
}
