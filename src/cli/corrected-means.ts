import { resolve } from "node:path";
import { Grouping } from "../analysis/grouping.ts";
import { measureRun } from "../analysis/measured-run.ts";
import { RunTable } from "../analysis/run-table.ts";
import { scoresOf } from "../analysis/scores.ts";
import { correctMean, leftOutLabels, replayDraw } from "../calibration/correct-mean.ts";
import { ratedMetrics, readLabelRows } from "../calibration/labels/labels-file.ts";
import { shownPath } from "../dataset/paths.ts";
import type { LogReader } from "../runlog/reader.ts";
import type { MetricSummary, Remark, RunSummary } from "../runlog/summary.ts";
import { MIN_LABELS } from "../stats/corrected-mean.ts";
import { count } from "../values/text.ts";

const notCorrected = (message: string): Remark => ({ code: "not-corrected", message });
const skippedLabels = (message: string): Remark => ({ code: "skipped-labels", message });
const skippedRows = (rows: number): string =>
  `the interval allows for any rating of the ${count(rows, "skipped row")}. Rate every row of the draw to narrow it.`;

/** The summary with each labelled metric's mean corrected for its bias, or with a note on why it can't be. */
export async function withCorrectedMeans(summary: RunSummary, log: LogReader, labelsPath: string): Promise<RunSummary> {
  const path = resolve(labelsPath);
  const without = (why: string): RunSummary => ({
    ...summary,
    notes: [notCorrected(`No mean is corrected: ${why}`), ...summary.notes],
  });
  const notDrawn = `no label in ${shownPath(path)} was drawn at random from this run's own outputs, and others can't speak for them. "plumbline label ${summary.id} --count ${MIN_LABELS}" draws the fewest that will do.`;
  if (/\.(csv|tsv|xlsx|ya?ml|parquet)$/i.test(path)) return without(`${notDrawn} Give the .jsonl file that it writes.`);
  const rows = readLabelRows(path, Object.keys(summary.metrics));
  if (summary.status === "invalid") return without("the run is invalid.");
  const run = measureRun(RunTable.read(log));
  const turns = replayDraw(run, rows);
  if (turns.length === 0) return without(notDrawn);
  const names = ratedMetrics(path, rows, summary.metrics);
  if (names.length === 0)
    return without(`that needs at least ${MIN_LABELS} labels, and no row of ${shownPath(path)} is rated yet.`);

  const metrics = { ...summary.metrics };
  const notes: Remark[] = [];
  for (const [name, metric] of run.metrics) {
    if (!names.includes(name)) continue;
    const samples = Grouping.bySample(run.table).groups(scoresOf(metric, run.table.rows()));
    const clusters = samples.rows.map((row) => run.clusters.of(row));
    const result = correctMean({ id: summary.id, sampleMeans: samples.means, clusters }, metric, turns, path);
    if ("whyNot" in result) notes.push(notCorrected(`The mean of ${name} is not corrected: ${result.whyNot}`));
    else {
      metrics[name] = { ...(metrics[name] as MetricSummary), corrected: result.corrected };
      const { skipped = 0 } = result.corrected;
      if (skipped > 0) notes.push(skippedLabels(`${name}: ${skippedRows(skipped)}`));
      if (result.leftOut > 0) notes.push(skippedLabels(`${name}: ${leftOutLabels(result.leftOut)}`));
    }
  }
  return { ...summary, metrics, notes: [...notes, ...summary.notes] };
}
