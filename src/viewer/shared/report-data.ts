// What a static report embeds. The head comes before the page's script, so the first screen needn't wait for the body.

import type { LabelledPair } from "../../calibration/agreement/pairs.ts";
import type { SliceValue } from "../../evaluation/gate.ts";
import type { Comparison } from "../../runlog/comparison.ts";
import type {
  HistoryPoint,
  MovePage,
  MoveQuery,
  RunListing,
  RunPair,
  RunView,
  ShownKinds,
  TrialView,
} from "./source.ts";

export type PageHead = { mode: "runs" | "label" } | ReportHead;

export interface ReportHead {
  mode: "report";
  /** With the baselines that could be found, each under the id that `baselineIdOf` gives. */
  runs: { listing: RunListing; view: RunView; point: HistoryPoint | undefined; heldOut: number; leftOut: number }[];
  comparisons: readonly Comparison[];
  /** It was written to show its comparisons. With only two runs, it opens on theirs. */
  isComparison: boolean;
}

export interface ReportBody {
  /** By run, in dataset order. */
  trials: Record<string, EmbeddedTrial[]>;
  kinds: Record<string, ShownKinds>;
  moves: MoveList[];
  /** Data URLs, by content hash. */
  files: Record<string, string>;
}

export type MoveList = RunPair & MoveQuery & MovePage;

export interface EmbeddedTrial extends TrialView {
  kind: string | undefined;
  slices: Record<string, readonly SliceValue[]>;
  pairs: Record<string, LabelledPair | undefined>;
}
