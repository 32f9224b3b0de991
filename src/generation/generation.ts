import { PlumblineError } from "../evaluation/errors.ts";
import type { Untyped } from "../evaluation/sample.ts";
import type { Usage } from "../evaluation/usage.ts";
import type { Remark } from "../runlog/summary.ts";
import type { Cell } from "./cover.ts";
import type { Strategy } from "./define-generator.ts";

export type RejectionCode =
  "schema" | "trajectory" | "cell" | "duplicate" | "near-duplicate" | "paraphrase" | "validator";

export interface Rejection {
  /** Which check it failed. */
  readonly code: RejectionCode;
  readonly reason: string;
  /** As the model wrote it. */
  readonly sample: unknown;
}

export interface CellCoverage {
  readonly cell: Cell;
  /** Seeds, earlier rows and new samples together. */
  readonly count: number;
  readonly added: number;
  readonly target: number;
}

export interface BatchCounts {
  readonly value: string;
  readonly count: number;
}

/** The values of `expected`, or of one of its fields. Each item of a list counts as a value. */
export interface ExpectedSpread {
  readonly field: string;
  readonly values: number;
  readonly distinct: number;
  readonly commonest: readonly BatchCounts[];
}

/** Lengths, expected values and variety are of all generated samples, the output file's earlier rows included. */
export interface Audit {
  readonly wanted: number;
  readonly added: number;
  /** Seeds, earlier rows and new samples together. */
  readonly total: number;
  /** By check, the commonest first. The validator's are also told apart by their reasons. */
  readonly rejected: readonly { code: RejectionCode; count: number; reasons: readonly BatchCounts[] }[];
  /** Of inputs, in characters. */
  readonly lengths: { min: number; p10: number; median: number; p90: number; max: number } | null;
  readonly expected: readonly ExpectedSpread[];
  /** The mean share of wording that two inputs don't have in common, in each half. Null for too few samples. */
  readonly variety: { earlier: number; later: number; declined: boolean } | null;
  readonly seeds: { count: number; shown: number; strategy: Strategy };
  /** `shrunk` were too large for the model, and were asked for again in a smaller form. */
  readonly batches: { count: number; failed: number; shrunk: number };
  readonly usage: Usage;
  readonly warnings: readonly Remark[];
  readonly notes: readonly Remark[];
}

export interface Generation<S = Untyped> {
  /** The new samples only, in the order in which they were accepted. */
  readonly samples: S[];
  readonly rejected: Rejection[];
  /** Empty with no `cover`. */
  readonly coverage: CellCoverage[];
  readonly audit: Audit;
}

/** Generation ended with fewer samples than were asked for. Those that were made are in `result`. */
export class ShortfallError extends PlumblineError {
  override readonly name = "ShortfallError";
  /** "rejected", "exhausted", "validator", "context-overflow", "max-cost", "model-unavailable", "interrupted"… */
  declare readonly code: string;
  readonly result: Generation;

  constructor({ code, message }: Remark, result: Generation, cause?: unknown) {
    super(message, { code, ...(cause !== undefined && { cause }) });
    this.result = result;
  }
}
