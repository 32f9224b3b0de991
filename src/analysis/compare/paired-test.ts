import type { Range } from "../../evaluation/metric.ts";
import { comparePaired, type PairedComparison } from "../../stats/compare-paired.ts";
import type { MeasuredRun } from "../measured-run.ts";
import type { Rows } from "../run-table.ts";

/** Tests the change between two lists of sample means. `rows` are theirs in `run`, whose clusters it uses. */
export function pairedTest(
  run: MeasuredRun,
  rows: Rows,
  [before, after]: readonly [Float64Array, Float64Array],
  range: Range | undefined,
): PairedComparison | null {
  const clusters = run.clusters.joinsSamples ? rows.map((row) => run.clusters.of(row)) : undefined;
  return comparePaired(before, after, { range, clusters });
}
