import type { Status } from "../../analysis/metric.ts";
import type { LabelledPair } from "../../calibration/agreement/pairs.ts";
import type { SliceValue } from "../../evaluation/gate.ts";
import type { Condition, Outcome, TrialQuery, Value } from "./source.ts";

/** A run's trials, however they are held. */
export interface TrialColumns<Row> {
  /** In dataset order, with no held-out trial. */
  readonly rows: readonly Row[];
  outcome(row: Row): Outcome;
  failedMetrics(row: Row): readonly string[];
  /** The key of its kind of failure. */
  kind(row: Row): string | undefined;
  value(metric: string, row: Row): Value;
  status(metric: string, row: Row): Status | undefined;
  pair(metric: string, row: Row): LabelledPair | undefined;
  sliceValues(key: string, row: Row): readonly SliceValue[];
  /** The rows that mention `text`, in the same order. */
  search(text: string): Promise<readonly Row[]>;
}

export interface Selected<Row> {
  rows: readonly Row[];
  outcomes: Record<Outcome, number>;
}

/** The rows that meet a query, in its order. */
export async function selectTrials<Row>(columns: TrialColumns<Row>, query: TrialQuery): Promise<Selected<Row>> {
  const { search, where, slice = {}, kind, outcome, sort, descending } = query;
  const wanted = Object.entries(slice);
  const outcomes = { measured: 0, passed: 0, failed: 0, errored: 0 };
  const rows = (search ? await columns.search(search) : columns.rows).filter((row) => {
    if (kind !== undefined && columns.kind(row) !== kind) return false;
    if (where && !meets(columns, where, row)) return false;
    if (!wanted.every(([key, value]) => columns.sliceValues(key, row).includes(value))) return false;
    outcomes[columns.outcome(row)]++;
    return !outcome || columns.outcome(row) === outcome;
  });
  if (sort === undefined) return { rows: descending ? rows.reverse() : rows, outcomes };
  const keyed = rows.map((row) => ({ row, key: columns.value(sort, row) }));
  keyed.sort((a, b) => compareValues(a.key, b.key, descending ? -1 : 1));
  return { rows: keyed.map(({ row }) => row), outcomes };
}

function meets<Row>(columns: TrialColumns<Row>, where: Condition, row: Row): boolean {
  if ("status" in where) return columns.status(where.metric, row) === where.status;
  if ("fails" in where)
    return columns.status(where.metric, row) === "errored" || columns.failedMetrics(row).includes(where.metric);
  if ("label" in where) {
    const pair = columns.pair(where.metric, row);
    return pair?.label === where.label && pair.score === where.score;
  }
  const value = columns.value(where.metric, row);
  if ("is" in where) return value === where.is;
  return typeof value === "number" && value >= where.from && (where.below === undefined || value < where.below);
}

/** A trial with no value comes last either way. */
function compareValues(a: Value, b: Value, sign: number): number {
  if (a === b) return 0;
  if (a === null || b === null) return a === null ? 1 : -1;
  return a < b ? -sign : sign;
}
