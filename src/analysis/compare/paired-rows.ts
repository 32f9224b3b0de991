import { measureRun, metricNamed } from "../measured-run.ts";
import type { RunTable } from "../run-table.ts";
import { gainAt } from "./compare-metric.ts";
import { isHeldOut, pairedScores, pairSamples, readerOf } from "./pairing.ts";
import { EVALUATOR_EDITED, whyIncomparable } from "./why-incomparable.ts";

/** A sample whose value differs between two runs. */
export interface PairedRow {
  readonly id: string;
  /** The sample's first row in each table. */
  readonly beforeRow: number;
  readonly afterRow: number;
  /** The mean of its repeats, or its first category. */
  readonly before: number | string;
  readonly after: number | string;
  /** "changed" when the metric has no direction, or its evaluator was edited. */
  readonly direction: "improved" | "regressed" | "changed";
}

/** Every pair that moved on a metric, furthest first, without the held-out ones. None if it can't be compared. */
export function pairedRows(before: RunTable, after: RunTable, metric: string): PairedRow[] {
  const [from, to] = [before, after].map((table) => metricNamed(measureRun(table), metric));
  if (!from || !to) return [];
  const reason = whyIncomparable(from, to);
  if (reason && reason !== EVALUATOR_EDITED) return [];
  const better = reason ? undefined : to.spec.better;
  const isCategory = to.spec.kind === "category";
  const scores = pairedScores(pairSamples([before, after]), [readerOf(from), readerOf(to)]);
  const moved: { size: number; row: PairedRow }[] = [];
  for (const [at, afterRow] of scores.rows[1].entries()) {
    const beforeRow = scores.rows[0][at] as number;
    const [was, is] = isCategory
      ? [from.reading(beforeRow), to.reading(afterRow)]
      : scores.values.map((side) => side[at] as number);
    const gain = isCategory ? Number(was !== is) : gainAt(scores, at, better);
    if (gain === 0 || was == null || is == null || isHeldOut(scores, at)) continue;
    const direction = better ? (gain > 0 ? "improved" : "regressed") : "changed";
    moved.push({
      size: Math.abs(gain),
      row: { id: after.id(afterRow), beforeRow, afterRow, before: was, after: is, direction },
    });
  }
  return moved.sort((a, b) => b.size - a.size).map(({ row }) => row);
}
