import type { Metric } from "./metric.ts";
import type { Rows } from "./run-table.ts";

/** A metric's values over some rows, and what is missing from them. */
export interface Scores {
  readonly values: Float64Array;
  /** The row of each value. */
  readonly rows: Rows;
  readonly ignored: number;
  readonly errored: number;
}

/** With `standIn`, each errored row counts as the value that it gives for the nth error. */
export function scoresOf(metric: Metric, rows: Rows, standIn?: (nth: number) => number): Scores {
  const values = new Float64Array(rows.length);
  let gaps = 0;
  for (let at = 0; at < rows.length; at++) {
    values[at] = metric.value(rows[at] as number);
    if (Number.isNaN(values[at])) gaps++;
  }
  return gaps === 0 ? { values, rows, ignored: 0, errored: 0 } : closeGaps(metric, values, rows.slice(), standIn);
}

function closeGaps(metric: Metric, values: Float64Array, rows: Rows, standIn?: (nth: number) => number): Scores {
  let scored = 0;
  let errored = 0;
  for (let at = 0; at < rows.length; at++) {
    const row = rows[at] as number;
    let value = values[at] as number;
    if (Number.isNaN(value) && metric.status(row) === "errored") {
      value = standIn?.(errored) ?? value;
      errored++;
    }
    if (Number.isNaN(value)) continue;
    values[scored] = value;
    rows[scored++] = row;
  }
  const ignored = rows.length - scored - (standIn ? 0 : errored);
  return { values: values.subarray(0, scored), rows: rows.subarray(0, scored), ignored, errored };
}

/** How many values each category has, commonest first. */
export function categoryCounts({ categories }: Metric, { values }: Scores): [name: string, count: number][] {
  const counts = new Map<number, number>();
  for (const code of values) counts.set(code, (counts.get(code) ?? 0) + 1);
  return Array.from(counts, ([code, count]): [string, number] => [categories[code] as string, count]).sort(
    (a, b) => b[1] - a[1],
  );
}
