import { pastGates } from "../../../analysis/failures/falls-short.ts";
import { type Gate, isThresholdGate } from "../../../evaluation/gate.ts";
import { formatGateFigure } from "../../../reporters/format-gate.ts";
import { failedFirst } from "../../../reporters/what-to-show.ts";
import type { GateResult } from "../../../runlog/summary.ts";
import { baselineIdOf } from "../../shared/run-ids.ts";
import { hasVerdict, type RunView, type TrialQuery } from "../../shared/source.ts";
import { useBackend } from "../data/use-data.ts";
import { revealAfterLink } from "../place.ts";
import { linkTo, type Params } from "../route.ts";
import { Mark, TONES } from "../ui/mark.tsx";
import { filterLink } from "./query.ts";

/** The gates, failed ones first. Each links to the trials that count against it. */
export function Gates({ run }: { run: RunView }) {
  const baselineLink = useBaselineLink(run);
  const { gates } = run.summary;
  if (gates.length === 0) return null;
  const isJudged = hasVerdict(run);
  const linkOf = (gate: Gate) =>
    isThresholdGate(gate) || !baselineLink
      ? filterLink(trialsBehind(gate, run), run.id)
      : {
          href: baselineLink({ metric: gate.metric, moved: "regressed", slice: JSON.stringify(gate.slice) }),
          onClick: () => revealAfterLink("moves"),
        };
  const row = (result: GateResult) => {
    const outcome = result.passed ? "passed" : "failed";
    const tone = isJudged ? TONES[outcome] : "neutral";
    return (
      <li key={result.description}>
        <Mark tone={tone} label={isJudged ? outcome : undefined} />
        <div>
          <a {...linkOf(result.gate)}>{result.description.replace(/(?<=[≥≤]) /, "\u00a0")}</a>{" "}
          {!isJudged && <span class="tag neutral">not judged</span>}
          {result.detail && <div class="quiet small">{result.detail}</div>}
        </div>
        <strong class={tone === "bad" ? "number bad" : "number"}>{formatGateFigure(run.summary, result)}</strong>
      </li>
    );
  };
  return (
    <ul class="gates" aria-label="Gates">
      {failedFirst(gates).map(row)}
    </ul>
  );
}

/** Gives links into the run's comparison with its baseline, if that can be opened. */
export function useBaselineLink({ id, summary }: RunView) {
  const canOpen = useBackend().canCompare(baselineIdOf(id), id) && summary.baseline !== undefined;
  return canOpen ? (params?: Params) => linkTo(["compare", baselineIdOf(id), id], params) : undefined;
}

/** Where no one trial is on the wrong side, as for a sum or a spread, it is all of the gate's, worst first. */
function trialsBehind(gate: Gate, { summary }: RunView): TrialQuery {
  const { metric, slice } = gate;
  const spec = summary.metrics[metric];
  if (!spec && !metric.startsWith("usage.")) return { slice };
  const isThreshold = isThresholdGate(gate);
  const drawsLine = spec?.agreement
    ? isThreshold && /kappa/i.test(gate.statistic)
    : spec?.kind === "passFail" || pastGates(metric, [gate]) !== undefined;
  const descending = isThreshold ? gate.kind === "atMost" : spec?.better !== "higher";
  return { slice, where: drawsLine ? { metric, fails: true } : undefined, sort: metric, descending };
}
