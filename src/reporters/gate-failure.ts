import { shownPath } from "../dataset/paths.ts";
import type { GateResult, RunSummary } from "../runlog/summary.ts";
import { formatCount, formatMean, formatMeanInterval, formatPartial } from "./format.ts";
import { formatGateFigure } from "./format-gate.ts";
import { plainLine } from "./terminal/plain.ts";
import { causeSections } from "./terminal/render-run.ts";
import { worstSection } from "./terminal/worst-section.ts";
import { PLAIN_STYLE } from "./text.ts";
import { isExplainedByRegressions } from "./what-to-show.ts";

/** The name of the one test of an evaluation that has no gates. */
export const VALID_RUN = "the run is valid";

const MAX_REGRESSIONS = 3;

/**
 * A failed gate as a test's failure: one line that says it all, then the regressed samples and what changed or, if
 * those aren't the cause, the metric's worst trials, and then its figures.
 */
export function gateFailure(run: RunSummary, result: GateResult): { headline: string; evidence: string } {
  const { description, detail, gate } = result;
  const metric = Object.hasOwn(run.metrics, gate.metric) ? run.metrics[gate.metric] : undefined;
  const figures =
    metric &&
    metric.kind !== "category" &&
    `${gate.metric}: mean ${formatMean(metric, metric.mean)}, ` +
      `95% interval ${formatMeanInterval(metric, metric.interval)}, ` +
      `${formatCount(metric.scored)} scored, ${formatCount(metric.ignored)} ignored, ${formatCount(metric.errored)} errored`;
  const worst = run.worst
    .map((trial) => ({ ...trial, reasons: trial.reasons.filter((reason) => reason.metric === gate.metric) }))
    .filter(({ reasons }) => reasons.length > 0);
  const evidence = [
    ...causeSections(run, MAX_REGRESSIONS, PLAIN_STYLE).flat(),
    ...(isExplainedByRegressions(run, result) ? [] : worstSection(run, PLAIN_STYLE, worst)),
    figures && plainLine(figures),
    run.partial && `The run covers only ${formatPartial(run.partial)}.`,
    `See the whole run: plumbline report ${shownPath(run.path)}`,
  ];
  return {
    headline: plainLine(
      `Expected ${description}, and got ${formatGateFigure(run, result)}${detail ? ` (${detail})` : ""}`,
    ),
    evidence: evidence.filter(Boolean).join("\n"),
  };
}
