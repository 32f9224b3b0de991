// What a static report embeds. The head comes before the page's script, so the first screen needn't wait for the body.

import type { LabelledPair } from "../../calibration/agreement/pairs.ts";
import type { SliceValue } from "../../evaluation/gate.ts";
import type { Comparison } from "../../runlog/comparison.ts";
import type { Direction, HistoryPoint, MovePage, RunListing, RunPair, RunView, TrialView } from "./source.ts";

export type PageHead = { mode: "runs" | "label" } | ReportHead;

export interface ReportHead {
  mode: "report";
  runs: { listing: RunListing; view: RunView; point: HistoryPoint | undefined; heldOut: number; leftOut: number }[];
  comparisons: readonly Comparison[];
}

export interface ReportBody {
  /** By run, in dataset order. */
  trials: Record<string, EmbeddedTrial[]>;
  moves: MoveList[];
  /** Data URLs, by content hash. */
  files: Record<string, string>;
}

export type MoveList = RunPair & { metric: string; direction: Direction } & MovePage;

export interface EmbeddedTrial extends TrialView {
  slices: Record<string, readonly SliceValue[]>;
  pairs: Record<string, LabelledPair | undefined>;
}
