// Which of a stored run's trials `show` and `export` take. Held-out trials are never among them.

import { Failures } from "../analysis/failures/failures.ts";
import { explainByReason, rowsOfKind } from "../analysis/failures/kinds.ts";
import { type MeasuredRun, measureRun } from "../analysis/measured-run.ts";
import type { Metric } from "../analysis/metric.ts";
import { RunTable } from "../analysis/run-table.ts";
import { matchesWhere, metadataValue, type Where } from "../analysis/where.ts";
import { RefusalError } from "../evaluation/errors.ts";
import { booleanNames } from "../evaluation/metric.ts";
import type { FailureKind } from "../runlog/explanation.ts";
import { storedExplanation } from "../runlog/explanation-file.ts";
import type { LogReader } from "../runlog/reader.ts";
import type { JsonObject } from "../values/json.ts";
import { clip, suggest } from "../values/text.ts";

const MAX_KEYS_SUGGESTED = 200;

/** A trial must meet every condition that is given. */
export interface TrialFilter {
  readonly ids?: readonly string[] | undefined;
  readonly failed?: boolean | undefined;
  /** A key names a field of the metadata or, if no sample has that, a metric. */
  readonly where?: Where | undefined;
  /** The key or name of a kind of failure. */
  readonly kind?: string | undefined;
}

export interface SelectedTrials {
  readonly run: MeasuredRun;
  readonly failures: Failures;
  /** In dataset order. */
  readonly rows: number[];
}

type Test = (row: number) => boolean;

/** Throws a `RefusalError` for an id, key or kind that the run doesn't have, so that a typo never reads as "none". */
export function selectTrials(
  log: LogReader,
  { ids = [], failed, where = new Map(), kind }: TrialFilter,
): SelectedTrials {
  const { table, matches, keys } = readWithMetadata(log, where);
  const run = measureRun(table);
  const failures = new Failures(run);
  const tests: Test[] = [(row) => !table.heldOut(row)];
  if (ids.length > 0) tests.push(hasId(table, ids));
  if (failed) tests.push((row) => failures.has(row));
  for (const [key, values] of where) {
    const matching = matches.get(key);
    const metric = run.metrics.get(key);
    if (keys.has(key) && matching) tests.push((row) => matching.has(table.id(row)));
    else if (metric) tests.push(hasValue(metric, values));
    else {
      const hint = suggest(key, [...keys, ...run.metrics.keys()]);
      throw new RefusalError(`No sample has "${key}" in its metadata, and no metric has that name. ${hint}`, {
        code: "unknown-key",
        data: { key },
      });
    }
  }
  if (kind !== undefined) {
    const rows = new Set(rowsOfKind(table, kindNamed(run, failures, kind)));
    tests.push((row) => rows.has(row));
  }
  return { run, failures, rows: Array.from(table.rows().filter((row) => tests.every((test) => test(row)))) };
}

/** A table keeps no metadata, so the conditions are tried as the log is read. Gives the matching ids by key. */
function readWithMetadata(log: LogReader, where: Where) {
  const table = new RunTable(log);
  const conditions = [...where].map(([key, values]) => ({
    key,
    only: new Map([[key, values]]),
    ids: new Set<string>(),
  }));
  const keys = new Set<string>();
  for (const entry of log.entries()) {
    table.take(entry);
    if (entry.record.type !== "trial") continue;
    const { id, metadata } = entry.record;
    for (const { key, only, ids } of conditions) {
      if (matchesWhere(metadata, only)) ids.add(id);
      if (!keys.has(key)) noteKeys(keys, key, metadata);
    }
  }
  return { table, keys, matches: new Map(conditions.map(({ key, ids }) => [key, ids])) };
}

/** Adds the key that is wanted if this metadata has it, and otherwise those that it has, to suggest. */
function noteKeys(keys: Set<string>, wanted: string, metadata: JsonObject | undefined): void {
  if (metadataValue(metadata, wanted) !== undefined) keys.add(wanted);
  else if (keys.size < MAX_KEYS_SUGGESTED) for (const other in metadata) keys.add(other);
}

function hasId(table: RunTable, ids: readonly string[]): Test {
  const samples = new Set<number>();
  for (const id of ids) {
    const row = table.firstRow(id);
    if (row === undefined) {
      const shown = Array.from(
        table.rows().filter((other) => !table.heldOut(other)),
        (other) => table.id(other),
      );
      throw new RefusalError(
        `Run ${table.header.id} has no sample "${clip(id, 80)}". ${suggest(id, [...new Set(shown)])}`,
        {
          code: "unknown-sample",
          data: { id },
        },
      );
    }
    if (table.heldOut(row)) {
      throw new RefusalError(`The sample "${clip(id, 80)}" is held out, so it is never shown.`, {
        code: "held-out-sample",
        data: { id },
      });
    }
    samples.add(table.sample(row));
  }
  return (row) => samples.has(table.sample(row));
}

/** A pass/fail metric's value may be written as 1 or 0, true or false, or in the words that reports use. */
function hasValue(metric: Metric, wanted: readonly string[]): Test {
  const [ifTrue, ifFalse] = booleanNames(metric.spec);
  return (row) => {
    const value = metric.reading(row);
    if (value === null) return wanted.includes(metric.status(row));
    const words = metric.spec.kind === "passFail" ? [String(value === 1), value === 1 ? ifTrue : ifFalse] : [];
    return [String(value), ...words].some((text) => wanted.includes(text));
  };
}

function kindNamed(run: MeasuredRun, failures: Failures, wanted: string): FailureKind {
  const isWanted = ({ key, name }: FailureKind): boolean => key === wanted || name === wanted;
  const kind =
    storedExplanation(run.table.log)?.kinds.find(isWanted) ?? explainByReason(run, failures).kinds.find(isWanted);
  if (kind) return kind;
  const { id } = run.table.header;
  throw new RefusalError(
    `Run ${id} has no kind of failure "${clip(wanted, 80)}". "plumbline explain ${id}" lists them.`,
    {
      code: "unknown-kind",
      data: { kind: wanted },
    },
  );
}
