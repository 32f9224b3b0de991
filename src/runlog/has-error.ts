import type { TrialRecord } from "./format.ts";

/** Whether a trial's own line shows an error, of its subject or of an evaluator. */
export function hasError({ error, measurements }: Pick<TrialRecord, "error" | "measurements">): boolean {
  for (const name in measurements) if ((measurements[name] as { error?: unknown } | null)?.error) return true;
  return Boolean(error);
}
