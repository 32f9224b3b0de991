// Turns groups of failures into the kinds that `explain` and the viewer show, and back into trials.

import type { Explanation, FailureKind } from "../../runlog/explanation.ts";
import { shuffle } from "../../stats/random.ts";
import { shortHash } from "../../values/hash.ts";
import { estimateMean, type MeasuredRun } from "../measured-run.ts";
import { listed, toRemarks } from "../remarks/wording.ts";
import type { Rows, RunTable } from "../run-table.ts";
import { describeTrial } from "./describe-trial.ts";
import { Failures } from "./failures.ts";
import { type FailureGroup, groupFailures } from "./group-failures.ts";

/** The name of the kind that takes what fits no other. */
export const OTHER = "other";
const MAX_KINDS = 20;
const KEY_LENGTH = 6;

/** A run's failures, grouped by check and reason. It costs nothing, and reads every failure that isn't held out. */
export function explainByReason(run: MeasuredRun, failures = new Failures(run)): Explanation {
  const rows = failures.shownRows();
  const groups = groupFailures(run, failures, rows);
  if (groups.length <= MAX_KINDS) return explanationOf(run, failures, groups);
  const rest = new Set(groups.slice(MAX_KINDS - 1).flatMap((group) => group.rows));
  const other = { name: OTHER, rows: [...rows.filter((row) => rest.has(row))] };
  return explanationOf(run, failures, [...groups.slice(0, MAX_KINDS - 1), other]);
}

/** `groups` hold the failures that were read, each once. `model` named them, if one did. */
export function explanationOf(
  run: MeasuredRun,
  failures: Failures,
  groups: readonly (FailureGroup & { readonly description?: string })[],
  model?: string,
): Explanation {
  const { id, evaluation, variant } = run.table.header;
  const read = Uint32Array.from(groups.flatMap(({ rows }) => rows));
  let start = 0;
  const kinds = groups.map(({ rows, ...wording }): FailureKind => {
    const values = new Float64Array(read.length).fill(1, start, start + rows.length);
    start += rows.length;
    const first = rows[0] as number;
    return {
      key: shortHash(`${model ?? ""} ${wording.name}`).slice(0, KEY_LENGTH),
      ...wording,
      count: rows.length,
      share: rows.length / read.length,
      interval: estimateMean(run, { values, rows: read, ignored: 0, errored: 0 }, [0, 1]).interval,
      ...trialsOf(run.table, rows),
      example: describeTrial(run, first, failures.metricsOf(first)),
    };
  });
  const unlined = failures.withoutLine().map(({ name }) => name);
  const shown = failures.shownRows().length;
  return {
    run: { id, evaluation, variant, trials: run.table.size },
    failures: shown,
    heldOut: failures.rows().length - shown,
    read: read.length,
    kinds,
    ...(model !== undefined && { model }),
    notes: toRemarks({
      "no-shared-reason":
        model === undefined &&
        kinds.some(({ name, reason, count }) => name !== OTHER && reason === undefined && count > 1) &&
        'Some failures share no reason. To tell them apart, return fail("why") from the evaluator, or give explain a --model.',
      "no-failure-line":
        unlined.length > 0 &&
        `No value of ${listed(unlined)} counts as a failure. A gate with a threshold would say which values do.`,
    }),
  };
}

function trialsOf(table: RunTable, rows: readonly number[]): Pick<FailureKind, "ids" | "repeats"> {
  if (table.header.repeats === 1) return { ids: rows.map((row) => table.id(row)) };
  const byId = new Map<string, number[]>();
  for (const row of rows) byId.set(table.id(row), [...(byId.get(table.id(row)) ?? []), table.repeat(row)]);
  return { ids: [...byId.keys()], repeats: [...byId.values()] };
}

/** The rows of a kind's trials. */
export function rowsOfKind(table: RunTable, { ids, repeats }: Pick<FailureKind, "ids" | "repeats">): number[] {
  return ids.flatMap((id, at) => (repeats?.[at] ?? [0]).flatMap((repeat) => table.find(id, repeat) ?? []));
}

/** At most `size` of `rows`, drawn at random and left in order. The same rows always give the same sample. */
export function sampleOf(rows: Rows, size: number): Rows {
  if (rows.length <= size) return rows;
  const drawn = new Set(shuffle(rows, "failures").slice(0, size));
  return rows.filter((row) => drawn.has(row));
}
