import type { LogReader } from "../../runlog/reader.ts";
import type { Remark } from "../../runlog/summary.ts";

/** The baseline is missing, or lacks what a gate needs. The run's own figures are sound, and can replace it. */
export function isAboutBaseline({ code }: Remark): boolean {
  return code === "no-baseline" || code === "stale-baseline" || code === "chosen-samples";
}

/** Why these stored runs shouldn't be compared, if they shouldn't. Reads only the two ends of each log. */
export function whyNotCompare(logs: readonly LogReader[]): string | undefined {
  const [first, ...others] = logs.map(({ header }) => header);
  const stranger = others.find(({ evaluation }) => evaluation !== first?.evaluation);
  if (first && stranger)
    return `Run ${first.id} is of "${first.evaluation}" and run ${stranger.id} of "${stranger.evaluation}". Runs of different evaluations can't be compared.`;
  return logs.map(whyUnfit).find((why) => why !== undefined);
}

function whyUnfit(log: LogReader): string | undefined {
  const { id, stopEarly, search, selection } = log.header;
  const summary = log.summary();
  if (!summary) return `Run ${id} is unfinished: it was interrupted, or is still going. Finish it with --resume.`;
  const causes = summary.problems.filter((problem) => !isAboutBaseline(problem)).map(({ message }) => message);
  if (causes.length > 0) return [`Run ${id} is invalid, so it can't be compared:`, ...causes].join("\n  ");
  if (stopEarly && summary.samples < selection.samples)
    return `Run ${id} stopped early, at a point that its scores chose, so no test of a fixed sample holds for it. Run it without ${search ? "--pick-best" : "--stop-early"}.`;
  return undefined;
}
