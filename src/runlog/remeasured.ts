import { evaluatorOf } from "../evaluation/declaration.ts";
import type { MetricSpec } from "../evaluation/metric.ts";
import type { StoredVerdict } from "../evaluation/verdict.ts";
import { mapEntries } from "../values/json.ts";
import type { RemeasuredEndRecord, RemeasuredRecord, RunHeader, TrialRecord } from "./format.ts";
import type { Location } from "./lines.ts";
import { type Entry, LogReader } from "./reader.ts";

type Measurements = TrialRecord["measurements"];
type TrialKey = Pick<TrialRecord, "id" | "repeat">;

/** Equals no real fingerprint. */
const ANOTHER = "another";
const NOT_MEASURED = { value: null, rationale: "The baseline's output couldn't be measured with today's evaluator." };

const keyOf = ({ id, repeat }: TrialKey): string => `${repeat} ${id}`;

/** The entries of these evaluators, or with `wanted` false, of all the others. */
export function ofEvaluators<T>(
  byMetric: Readonly<Record<string, T>>,
  evaluators: readonly string[],
  wanted = true,
): Record<string, T> {
  return Object.fromEntries(
    Object.entries(byMetric).filter(([name]) => evaluators.includes(evaluatorOf(name)) === wanted),
  );
}

/** What a run's log says of its baseline's outputs under the run's own evaluators. */
export class Remeasured {
  /** Joined over the shards of a merged run. Undefined while every stored value stands. */
  end: Omit<RemeasuredEndRecord, "type"> | undefined;
  readonly #measurements = new Map<string, Measurements>();
  readonly #verdicts = new Map<string, StoredVerdict[]>();
  #pending: RemeasuredRecord[] = [];

  add(record: RemeasuredRecord | RemeasuredEndRecord): void {
    if (record.type === "remeasured-end") {
      this.#apply(record);
      return;
    }
    this.#pending.push(record);
    if (record.verdicts) this.#verdicts.set(keyOf(record), [...record.verdicts, ...this.verdictsOf(record)]);
  }

  /** Only those that differ from the stored ones. */
  measurementsOf(trial: TrialKey): Measurements {
    return this.#measurements.get(keyOf(trial)) ?? {};
  }

  /** What has been paid for, even in a pass that was interrupted. */
  verdictsOf(trial: TrialKey): StoredVerdict[] {
    return this.#verdicts.get(keyOf(trial)) ?? [];
  }

  #apply(end: RemeasuredEndRecord): void {
    const earlier = this.end?.baseline === end.baseline ? this.end : undefined;
    if (!earlier) this.#measurements.clear();
    for (const record of this.#pending) {
      const added = ofEvaluators(record.measurements, end.evaluators);
      const kept = ofEvaluators(this.measurementsOf(record), Object.keys(added).map(evaluatorOf), false);
      this.#measurements.set(keyOf(record), { ...kept, ...added });
    }
    this.#pending = [];
    const joined = (list: "evaluators" | "withoutHoldout" | "incomparable" | "unchecked"): string[] => [
      ...new Set([...(earlier?.[list] ?? []), ...(end[list] ?? [])]),
    ];
    // A resume may succeed in measuring what failed before, but one shard can't make up for another.
    const incomparable = end.isShard ? joined("incomparable") : end.incomparable;
    const evaluators = joined("evaluators").filter((name) => !incomparable.includes(name));
    const [withoutHoldout, unchecked] = [joined("withoutHoldout"), joined("unchecked")];
    this.end = { baseline: end.baseline, evaluators, withoutHoldout, incomparable, unchecked };
  }
}

interface Measurer {
  readonly header: RunHeader;
  readonly revealed: ReadonlyMap<string, MetricSpec>;
  readonly remeasured: Remeasured;
  /** Whether the run has this sample, and so has looked at its output. */
  has(trial: TrialRecord): boolean;
}

/** A baseline's file, read as if a later run's evaluators had measured it. */
export class RemeasuredLog extends LogReader {
  override readonly header: RunHeader;
  readonly #run: Measurer;
  readonly #end: NonNullable<Remeasured["end"]>;

  constructor(stored: LogReader, run: Measurer, end: NonNullable<Remeasured["end"]>) {
    super(stored.path);
    this.#run = run;
    this.#end = end;
    this.header = remeasuredHeader(stored.header, run, end);
  }

  override *entries(start = 0): Generator<Entry> {
    for (const entry of super.entries(start)) {
      const { record } = entry;
      if (record.type === "trial") yield { ...entry, record: this.#remeasured(record) };
      else if (record.type !== "metric" || !this.#end.evaluators.includes(evaluatorOf(record.name))) yield entry;
    }
  }

  override *trialsAt(locations: Iterable<Location>): Generator<TrialRecord> {
    for (const trial of super.trialsAt(locations)) yield this.#remeasured(trial);
  }

  #remeasured(trial: TrialRecord): TrialRecord {
    if (trial.error) return trial;
    const { evaluators, withoutHoldout } = this.#end;
    const left = this.#run.has(trial) ? (trial.holdout ? withoutHoldout : []) : evaluators;
    const measured = ofEvaluators(this.#run.remeasured.measurementsOf(trial), evaluators);
    const changes = {
      ...ofEvaluators(measured, left, false),
      ...Object.fromEntries(left.map((name) => [name, NOT_MEASURED])),
    };
    const kept = ofEvaluators(trial.measurements, Object.keys(changes).map(evaluatorOf), false);
    return { ...trial, measurements: { ...kept, ...changes } };
  }
}

function remeasuredHeader(stored: RunHeader, run: Measurer, end: NonNullable<Remeasured["end"]>): RunHeader {
  const { evaluators, incomparable } = end;
  const todays = { ...Object.fromEntries(run.revealed), ...run.header.metrics };
  const others = mapEntries(ofEvaluators(stored.metrics, evaluators, false), (spec, name) =>
    spec.judge && incomparable.includes(evaluatorOf(name))
      ? { ...spec, judge: { ...spec.judge, fingerprint: ANOTHER } }
      : spec,
  );
  return {
    ...stored,
    evaluators: [...new Set([...stored.evaluators, ...evaluators])],
    evaluatorCode: {
      ...stored.evaluatorCode,
      ...Object.fromEntries(evaluators.map((name) => [name, run.header.evaluatorCode?.[name]])),
      ...Object.fromEntries(incomparable.map((name) => [name, ANOTHER])),
    },
    metrics: {
      ...others,
      ...mapEntries(ofEvaluators(todays, evaluators), (spec, name) => ({ ...run.revealed.get(name), ...spec })),
    },
  };
}
