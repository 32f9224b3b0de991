// What the page shows of an optimisation. The server words it, as the terminal does.

import type { ClimbPoint, OptimizationVerdict } from "../../optimize/optimization.ts";
import type { TextDiff } from "../../runlog/comparison.ts";
import type { Remark } from "../../runlog/summary.ts";

export interface OptimizationListing {
  id: string;
  evaluation: string;
  startedAt: string;
  state: OptimizationVerdict | "running" | "interrupted";
  /** What is tuned, and for what. */
  title: string;
}

export interface OptimizationView extends OptimizationListing {
  /** What the state means. */
  grounds: string;
  facts: Record<string, string | undefined>;
  warnings: Remark[];
  /** The winner against the start. */
  diffs: TextDiff[];
  climb: (ClimbPoint & { score: number })[];
  candidates: CandidateView[];
}

export interface CandidateView {
  number: number;
  tookLead: boolean;
  fate: string;
  rationale: string | undefined;
  /** Against the candidate that it was written from. */
  diffs: TextDiff[];
}
