import type { ErrorRecord } from "../evaluation/errors.ts";
import type { MetricSpec } from "../evaluation/metric.ts";
import type { StoredVerdict } from "../evaluation/verdict.ts";
import type { OutputRecord, StoredMeasurement, TrialRecord, UsageRecord } from "../runlog/format.ts";
import type { FileRef } from "../values/file-ref.ts";
import type { PartPath } from "../values/lost-parts.ts";
import type { CheckedSample } from "./samples/checked-sample.ts";

/** One trial to run. A sample that holds an output, recorded or stored by an earlier attempt, needs no subject call. */
export interface Job {
  readonly sample: CheckedSample;
  readonly repeat: number;
  readonly earlier?: EarlierAttempt;
  /** What judges told other runs, or an earlier attempt, about this sample. */
  readonly verdicts?: readonly StoredVerdict[] | undefined;
  /** Default: all of them. */
  readonly evaluators?: readonly string[];
}

export interface EarlierAttempt
  extends Pick<
    TrialRecord,
    | "reused"
    | "evaluatorUsage"
    | "reads"
    | "outputUnread"
    | "costly"
    | "verdicts"
    | "missedNames"
    | "deferred"
    | "redacted"
  > {
  /** What still stands. An evaluator with an entry here isn't run again. */
  readonly measurements: Readonly<Record<string, StoredMeasurement>>;
  /** The subject's failure, when it is to be carried over. */
  readonly error?: ErrorRecord;
  /** An evaluator that reads one of these errors, and ends the run. */
  readonly gone?: readonly PartPath[];
}

/** Where trials go: a run's log, or a worker's reply. A method that can't store its part throws. */
export interface TrialSink {
  /** A trial is written again if its code fails after its end. */
  write(record: TrialRecord | OutputRecord | UsageRecord): void;
  storeFile(file: FileRef): void;
  declare(metric: string, spec: MetricSpec): void;
  /** Ends the run, as invalid. */
  halt(problem: { code: string; message: string }): void;
}
