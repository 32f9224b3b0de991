import type { Interval } from "../evaluation/aggregate.ts";
import type { Usage } from "../evaluation/usage.ts";
import type { Remark, RunSummary, WorstTrial } from "./summary.ts";

/** Failed trials that have something in common. */
export interface FailureKind {
  /** A short hash of the name, for `--kind`. */
  key: string;
  name: string;
  /** What belongs in this kind, when a model named it. */
  description?: string;
  /** Without a model, the reason that its trials share, if they give one. */
  reason?: string;
  /** How many of the failures that were read are of this kind. */
  count: number;
  /** `count` as a share of the failures that were read, and its 95% interval, clustered by input. */
  share: number;
  interval: Interval | null;
  /** The samples, in dataset order. Never a held-out one. */
  ids: string[];
  /** In a run with repeats, which repeats of each of `ids`. */
  repeats?: number[][];
  example: WorstTrial;
}

/** A run's failures, grouped into kinds. */
export interface Explanation {
  run: Pick<RunSummary, "id" | "evaluation" | "variant" | "trials">;
  /** How many trials failed, apart from held-out ones. */
  failures: number;
  /** How many held-out trials failed. They are never read. */
  heldOut: number;
  /** How many of `failures` were read and put in a kind. Fewer than all are a random sample. */
  read: number;
  /** Largest first, and "other" last. Their counts add up to `read`. */
  kinds: FailureKind[];
  /** The model that wrote the names and assigned the failures. Left out when they are grouped by check and reason. */
  model?: string;
  usage?: Usage;
  /** Why the model sorted fewer failures than it was meant to, such as a cost cap. */
  incomplete?: Remark;
  /** The source of a `classify` evaluator that tracks these kinds. */
  classify?: string;
  notes: Remark[];
}
