import type { ConversationFacts, SimulatorStamp } from "../evaluation/conversation.ts";
import type { ErrorRecord } from "../evaluation/errors.ts";
import type { Gate } from "../evaluation/gate.ts";
import type { MetricSpec } from "../evaluation/metric.ts";
import type { Labels } from "../evaluation/sample.ts";
import type { Usage } from "../evaluation/usage.ts";
import type { StoredVerdict } from "../evaluation/verdict.ts";
import type { FileHashes, FileUpdates } from "../values/files-read.ts";
import type { Json, JsonObject } from "../values/json.ts";
import type { RunSummary } from "./summary.ts";

export const FORMAT_VERSION = 1;

/** Which of the dataset's samples a run covers. */
export interface Selection {
  /** How many samples were selected. Fewer than the dataset has makes a partial run. */
  samples: number;
  limit?: number;
  ids?: string[];
  /** The runs whose failures `ids` are. */
  failedIn?: string[];
  /** Conditions on metadata, written `key=value`. */
  where?: string[];
  /** `index` counts from 1. */
  shard?: { index: number; count: number };
}

/** The first line of a log. */
export interface RunHeader {
  type: "header";
  format: number;
  id: string;
  evaluation: string;
  variant: string;
  /** All of the evaluation's variants, in the order written. */
  variants?: string[];
  /** The variant's settings, encoded. */
  settings: Json;
  info: JsonObject;
  /**
   * A short digest of each redacted part of `settings` and `info`, by its path, so that a change shows. A log without
   * this is older, and its trials don't say what was `redacted`.
   */
  secretDigests?: Record<string, string>;
  startedAt: string;
  /** The eval file, relative to the project's root, with forward slashes. */
  file?: string;
  /** True when the samples brought their own outputs. */
  recorded: boolean;
  repeats: number;
  sliceBy: string[];
  clusterBy?: string;
  holdout?: number;
  maxErrorRate: number;
  maxIgnoredRate: number;
  evaluators: string[];
  /** By evaluator, a fingerprint of its own code, or of a ready-made one's name and options. Judges have none. */
  evaluatorCode?: Record<string, string | undefined>;
  /** Of a calibration, a hash of all that its judges read. */
  promptsHash?: string;
  /** Present when the subject is a conversation with a simulated user. */
  simulator?: SimulatorStamp;
  /** The names of the custom aggregates, whose code only the eval file has. */
  aggregates?: string[];
  /** What was declared ahead of the run, judges' fingerprints included. */
  metrics: Record<string, MetricSpec>;
  gates: Gate[];
  /** The fingerprint ignores the order of the samples. */
  dataset: { fingerprint: string; samples: number; repeatedInputs: number };
  selection: Selection;
  /** `branch` is left out when none is checked out. `dirty` means that there were uncommitted changes. */
  git?: { commit: string; branch?: string; dirty?: true };
  /** A hash of each imported file of the project, by its path from the root. */
  source?: Record<string, string>;
  /** The same for the other project files read before the first trial. Trials name the rest; a baseline has all here. */
  files?: FileHashes;
  /** The same for the files that plumbline read the dataset from. */
  datasetFiles?: FileHashes;
  /** Present when the command ran several evaluations. One that resumed another has that one's start. */
  command?: { startedAt: string; evaluations: string[] };
  /** The samples were taken in an order drawn from this seed, so that the run could stop early. */
  stopEarly?: {
    seed: string;
    /** Whole clusters were drawn: how many there are, and the samples in the largest. */
    clusters?: { count: number; largest: number };
  };
  /** The run was one candidate of a search for the best, so its score is flattered if it won. It can't be a baseline. */
  search?: { kind: "race"; metric: string; variants: string[] } | { kind: "optimize" };
  /** How many regression gates the whole command had, where other runs had some too. One correction covers them all. */
  commandGates?: number;
  /** The id of the run whose outputs were measured again. */
  rescoredFrom?: string;
  /** Where the run was told to find its baseline. Resuming or merging it looks there too. */
  baseline?: string;
  /** The file is a baseline: sorted by id, and without transcripts or held-out samples' texts. */
  isBaseline?: true;
  /** Its trials have `reads`. Without this, what evaluators read is unknown. */
  recordsReads?: true;
}

/** The fields of a trial, besides its sample and its output, that a measurement may depend on. */
export const WATCHED_FIELDS = ["transcript", "usage", "durationMs", "variant", "fixture"] as const;
export type WatchedField = (typeof WATCHED_FIELDS)[number];

/** The encoded fields of a trial that evaluators see. */
export const MEASURED_FIELDS = ["input", "expected", "metadata", "trajectory", "output", "messages"] as const;
export type MeasuredField = (typeof MEASURED_FIELDS)[number];

/** A name that an evaluator read and the sample lacks, such as "metadata.maxWords", and its likely twin there. */
export interface MissedName {
  evaluator: string;
  name: string;
  twin: string;
  /** The name is also the output, or one of its keys or items. */
  fromOutput?: true;
}

/** A bare boolean or number when there is no more to say. */
export type StoredMeasurement =
  | boolean
  | number
  | {
      /** Pass/fail, a score or a category. Null when ignored or errored. */
      value: boolean | number | string | null;
      rationale?: string;
      details?: JsonObject;
      error?: ErrorRecord;
    };

/**
 * One attempt at a trial. A later line with the same id and repeat supersedes an earlier one.
 * `input`, `expected`, `metadata`, `trajectory`, `output` and `messages` are encoded values, and a large
 * one is `{ $type: "Stored", value: { hash, size } }`, with its text in the `blobs` folder beside the log.
 */
export interface TrialRecord {
  type: "trial";
  id: string;
  /** The sample's place in the dataset, from 0. Always 0 in a baseline, where a new sample mustn't touch other lines. */
  index: number;
  repeat: number;
  /** Samples with one input form one cluster. Left out when it equals the id. */
  inputHash?: string;
  /** Covers `expected` and `trajectory`. Left out when the sample has neither. */
  expectedHash?: string;
  /** A held-out sample: reports count it, but never show it. */
  holdout?: true;
  input: Json;
  expected?: Json;
  /** Always inline, since slices are drawn from it. */
  metadata?: JsonObject;
  trajectory?: Json;
  labels?: Labels;
  drawn?: Json;
  output?: Json;
  /** The transcript's messages. */
  messages?: Json;
  durationMs?: number;
  usage?: Usage;
  evaluatorUsage?: Usage;
  /** The calls of a conversation's simulated user. */
  simulatorUsage?: Usage;
  conversation?: ConversationFacts;
  /** A conversation's `Turn`s, encoded. One that broke off has those up to then. */
  turns?: Json;
  /** The `TimelineEntry`s of the subject's model calls, turns and spans. */
  timeline?: Json;
  /** The output is an earlier line's or run's, so `usage` isn't added to this run's total again. */
  reused?: true;
  /** The subject deferred a clean-up, so its evaluators may have read state that is gone. */
  deferred?: true;
  /** These held a credential, so they aren't stored as its evaluators saw them. */
  redacted?: MeasuredField[];
  /** How often the subject was called again after a network error or a 5xx. */
  retries?: number;
  /** By evaluator, which of `WATCHED_FIELDS` it read. One that read none has no entry. */
  reads?: Record<string, WatchedField[]>;
  missedNames?: MissedName[];
  /** The project files that the run has first read since its last trial's line. */
  files?: FileUpdates;
  /** The evaluators that didn't read the output. */
  outputUnread?: string[];
  /** The evaluators that were slow, or called a model. */
  costly?: string[];
  /** The judges' replies that its measurements rest on. */
  verdicts?: StoredVerdict[];
  /** In a baseline, these stand for a held-out output, and for a transcript that an evaluator read. */
  outputHash?: string;
  transcriptHash?: string;
  /** The subject failed, so every metric counts this trial as errored. */
  error?: ErrorRecord;
  /**
   * By metric name. An evaluator that errored or ignored the trial as a whole has one entry under its own
   * name, which stands for each of its metrics.
   */
  measurements: Record<string, StoredMeasurement>;
}

/**
 * A subject's output, written while its evaluators are still at work so that a crash can't lose it.
 * With `error`, the subject was cancelled, and the line only says what it had spent.
 */
export type OutputRecord = Omit<TrialRecord, "type"> & { type: "output" };

/** Calls that belong to the run and to none of its trials, such as those of `setup`. */
export interface UsageRecord extends Pick<TrialRecord, "usage" | "evaluatorUsage" | "simulatorUsage"> {
  type: "usage";
}

/** A spec that only a measurement revealed. It precedes the first trial that needs it. */
export interface MetricRecord {
  type: "metric";
  name: string;
  spec: MetricSpec;
}

/** One of the baseline's outputs, as this run's evaluators measured it. It has only what differs, or was paid for. */
export interface RemeasuredRecord
  extends Pick<TrialRecord, "id" | "repeat" | "evaluatorUsage" | "verdicts" | "measurements"> {
  type: "remeasured";
}

/** Says which of the `remeasured` lines before it count. Each list names evaluators. */
export interface RemeasuredEndRecord {
  type: "remeasured-end";
  /** The id of the run that the baseline holds. */
  baseline: string;
  /** With those lines, the baseline has this run's measure for them. */
  evaluators: string[];
  /** They have changed, and the baseline lacks its held-out outputs. */
  withoutHoldout: string[];
  /** They have changed, and some outputs couldn't be measured again. */
  incomparable: string[];
  /** Some of their stored scores stand on their own code alone, though files that they may use have changed. */
  unchecked?: string[];
  isShard?: true;
}

/** Closes a run. A resumed run goes on after it, and closes with another. */
export interface SummaryRecord extends Omit<RunSummary, "path"> {
  type: "summary";
  /** How many bytes lie between the header's line and this one. It shows at once that no line was lost or gained. */
  bodyBytes?: number;
  /** A baseline has this instead, a hash of those lines: it lies where people and git edit files. */
  bodyHash?: string;
}

export type LogRecord =
  | RunHeader
  | TrialRecord
  | OutputRecord
  | UsageRecord
  | MetricRecord
  | RemeasuredRecord
  | RemeasuredEndRecord
  | SummaryRecord;
