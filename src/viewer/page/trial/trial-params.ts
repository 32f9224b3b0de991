import type { TrialRow } from "../../shared/source.ts";
import type { Params } from "../route.ts";

export const NO_TRIAL: Params = { trial: undefined, repeat: undefined, at: undefined };

/** An address counts repeats from 1, as people read them. `at` is the trial's row, from which its neighbours are found. */
export function trialParams({ id, repeat }: Pick<TrialRow, "id" | "repeat">, at?: number): Params {
  return { trial: id, repeat: repeat > 0 ? String(repeat + 1) : undefined, at: at?.toString() };
}

export function trialIn({ trial, repeat = "1", at = "" }: Params) {
  if (trial === undefined) return undefined;
  return { id: trial, repeat: Number(repeat) - 1, at: /^\d+$/.test(at) ? Number(at) : undefined };
}

export type OpenTrial = NonNullable<ReturnType<typeof trialIn>>;
