import { median } from "../../stats/describe.ts";
import { lowerThanRest } from "../../stats/lower-than-rest.ts";
import type { MeasuredRun } from "../measured-run.ts";
import type { RunTable } from "../run-table.ts";
import { scoresOf } from "../scores.ts";

/** The chance of taking samples that were picked blindly for chosen ones. */
const FALSE_ALARM_RATE = 0.001;

/**
 * Whether the samples of two runs may have been chosen by their results. Rerun failures improve by chance alone, so no
 * test holds for them. Samples named by id are taken as chosen, and a dataset made of failures is known by its scores.
 */
export function hasChosenSamples(before: MeasuredRun, after: MeasuredRun): boolean {
  if (isPickedById(before.table) || isPickedById(after.table)) return true;
  const isInOrder = before.table.header.startedAt <= after.table.header.startedAt;
  return isInOrder ? keepsOnlyFailures(before, after.table) : keepsOnlyFailures(after, before.table);
}

function isPickedById({ header: { selection, dataset } }: RunTable): boolean {
  return selection.ids !== undefined && selection.samples < dataset.samples;
}

/** Every sample that the later run kept fell short, on some metric, of the median of those that it dropped. */
function keepsOnlyFailures({ table, metrics }: MeasuredRun, later: RunTable): boolean {
  const { limit, shard } = later.header.selection;
  const isByPosition = limit !== undefined || shard !== undefined || later.header.stopEarly !== undefined;
  if (isByPosition && later.samples < later.header.dataset.samples) return false;
  const isKept = (row: number): boolean => later.firstRow(table.id(row)) !== undefined;
  const dropped = table.rows().filter((row) => !isKept(row));
  if (dropped.length === 0) return false;
  const fellShort = new Uint8Array(table.samples);
  for (const metric of metrics.values()) {
    const usual = median(scoresOf(metric, dropped).values);
    if (!metric.spec.better || usual === null) continue;
    const sign = metric.spec.better === "higher" ? 1 : -1;
    for (const row of table.rows())
      if (metric.status(row) === "errored" || sign * (metric.value(row) - usual) < 0) fellShort[table.sample(row)] = 1;
  }
  const kept = new Set(
    table
      .rows()
      .filter(isKept)
      .map((row) => table.sample(row)),
  );
  if (![...kept].every((sample) => fellShort[sample])) return false;
  const [pValue] = lowerThanRest(
    fellShort.map((fell) => 1 - fell),
    [new Uint8Array(kept.size)],
  );
  return (pValue ?? 1) < FALSE_ALARM_RATE;
}
