import type { TrialRecord } from "../../runlog/format.ts";
import { RemeasuredLog } from "../../runlog/remeasured.ts";
import type { Remark } from "../../runlog/summary.ts";
import { differenceOf } from "../../stats/compare-paired.ts";
import { mean } from "../../stats/sum.ts";
import { type MeasuredRun, measureRun } from "../measured-run.ts";
import type { Metric } from "../metric.ts";
import { listed } from "../remarks/wording.ts";
import { RunTable } from "../run-table.ts";
import { changedFiles } from "./changed-keys.ts";
import { pairedScores, pairSamples, readerOf } from "./pairing.ts";

/** Each table that `asMeasuredBy` made, and the one that it was made from. */
const storedTables = new WeakMap<RunTable, RunTable>();

/** The latest such table for each run, since the viewer asks again for every page. */
const latest = new WeakMap<object, RunTable>();

/** `before`, with the values that `after`'s evaluators gave its outputs, if it was `after`'s baseline. */
export function asMeasuredBy(before: RunTable, after: RunTable): RunTable {
  const { header, revealed, remeasured } = after;
  if (storedTables.has(before) || remeasured.end?.baseline !== before.header.id) return before;
  const known = latest.get(remeasured.end);
  if (known && storedTables.get(known) === before) return known;
  const has = ({ id }: TrialRecord): boolean => after.firstRow(id) !== undefined;
  const table = RunTable.read(new RemeasuredLog(before.log, { header, revealed, remeasured, has }, remeasured.end));
  storedTables.set(table, before);
  latest.set(remeasured.end, table);
  return table;
}

/** A run as it was stored, before any measuring again. */
export function asStored(run: MeasuredRun): MeasuredRun {
  const stored = storedTables.get(run.table);
  return stored ? measureRun(stored) : run;
}

/** Says where today's evaluators moved the baseline's figures, had to leave held-out samples out, or went unchecked. */
export function remeasuredWarnings(baseline: MeasuredRun, run: RunTable): Remark[] {
  const stored = asStored(baseline);
  if (stored === baseline) return [];
  const pairing = pairSamples([stored.table, baseline.table]);
  const moves = [...baseline.metrics].flatMap(([name, metric]) => {
    const earlier = stored.metrics.get(name);
    if (!earlier || [earlier, metric].some(({ spec }) => spec.kind === "category")) return [];
    const { values } = pairedScores(pairing, [readerOf(earlier), readerOf(metric)]);
    const [was, is] = [mean(values[0]), mean(values[1])];
    if (was === null || is === null || differenceOf(was, is) === 0) return [];
    return `${name} from ${figure(earlier, was)} to ${figure(metric, is)}`;
  });
  const left = run.remeasured.end?.withoutHoldout ?? [];
  const warnings: Remark[] = [];
  if (moves.length > 0)
    warnings.push({
      code: "measure-moved",
      message: `Today's evaluators move the baseline's ${moves.join(", and its ")}. Both sides are compared on today's measure.`,
    });
  if (left.length > 0)
    warnings.push({
      code: "holdout-not-compared",
      message: `The measure of ${left.join(", ")} has changed, and a baseline keeps no held-out outputs to measure again, so those samples aren't compared. Keep a new baseline.`,
    });
  const unchecked = run.remeasured.end?.unchecked ?? [];
  if (unchecked.length > 0)
    warnings.push({
      code: "measure-unchecked",
      message: `The baseline's outputs can't be measured again by ${unchecked.join(", ")}, so their stored scores are compared. That is wrong if the change in ${listed(changedFiles(stored.table, run))} touches a helper or constant of that measure. If it does, keep a new baseline with that edit alone.`,
    });
  return warnings;
}

function figure({ spec }: Metric, value: number): string {
  return spec.kind === "passFail" ? `${Number((value * 100).toFixed(1))}%` : String(Number(value.toPrecision(4)));
}
