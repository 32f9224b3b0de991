import { gatedFirst } from "../../../evaluation/gate-order.ts";
import { formatCount, formatNumber } from "../../../reporters/format.ts";
import {
  changeRow,
  evaluatorCaveat,
  formatAmount,
  isShare,
  sideRows,
  verdictWord,
} from "../../../reporters/format-change.ts";
import type { Comparison, MetricComparison, Shift, Verdict } from "../../../runlog/comparison.ts";
import type { GateResult } from "../../../runlog/summary.ts";
import { count } from "../../../values/text.ts";
import { basisOf } from "../../shared/basis.ts";
import { scaleOver } from "../charts/scale.ts";
import { WhiskerRow } from "../charts/whisker.tsx";
import { Status, TONES } from "../ui/mark.tsx";
import { Notice, Remarks } from "../ui/notice.tsx";

const WORST_FIRST: readonly Verdict[] = ["worse", "better", "changed", "inconclusive"];

export function worstFirst({ metrics }: Comparison): [string, MetricComparison][] {
  return Object.entries(metrics).sort(
    ([, a], [, b]) => WORST_FIRST.indexOf(a.verdict) - WORST_FIRST.indexOf(b.verdict),
  );
}

/** Among metrics with one verdict, gated ones then come first. */
export function inGateOrder(comparison: Comparison, gates: readonly GateResult[]): Comparison {
  return { ...comparison, metrics: gatedFirst(comparison.metrics, gates) };
}

const shiftOf = (metric: MetricComparison): Shift => (basisOf(metric) === "label" && metric.kappa) || metric;
const reachOf = ({ difference, interval }: Shift): number =>
  Math.max(...[difference ?? 0, ...(interval ?? [])].map(Math.abs));

/** The differences, with what qualifies them and the metrics that have none. */
export function Differences({ comparison }: { comparison: Comparison }) {
  return (
    <>
      <Remarks tone="warning" remarks={comparison.warnings} />
      <DifferenceChart comparison={comparison} />
      {Object.entries(comparison.notCompared).map(([name, reason]) => (
        <Notice key={name} tone="neutral">
          {name} is not compared: {reason}.
        </Notice>
      ))}
      <Remarks tone="neutral" remarks={comparison.notes} />
    </>
  );
}

/** Each metric's difference and its interval, about one line of no change. */
function DifferenceChart({ comparison }: { comparison: Comparison }) {
  const metrics = worstFirst(comparison);
  if (metrics.length === 0) return <p class="empty sheet">No metric could be compared.</p>;
  const shareReach = Math.max(...metrics.map(([, metric]) => (isShare(metric) ? reachOf(metric) : 0)));
  const hasSeveralUnits = metrics.length > 1 && !metrics.every(([, metric]) => isShare(metric));
  return (
    <>
      <div class="sheet">
        <div class="difference titles">
          <span>Metric</span>
          <span>Before → after</span>
          <span>Change, 95% interval</span>
          <span class="plot">← lower · higher →</span>
          <span>Verdict</span>
        </div>
        {metrics.map(([name, metric]) => (
          <Difference
            key={name}
            name={name}
            metric={metric}
            reach={isShare(metric) ? shareReach : reachOf(shiftOf(metric))}
          />
        ))}
      </div>
      <p class="caption">
        The upright line marks no change. Verdicts and p-values are adjusted for the number of metrics and variants;
        intervals are not.
        {hasSeveralUnits && " Percentages share one scale, and each score has its own."}
      </p>
    </>
  );
}

function Difference({ name, metric, reach }: { name: string; metric: MetricComparison; reach: number }) {
  const shift = shiftOf(metric);
  const { label, cells } = changeRow(name, metric);
  const [before, after, change, interval] = cells;
  const { adjustedPValue, detectable, samplesNeeded } = metric;
  const asides = [
    `${formatCount(metric.paired)} paired`,
    metric.unchanged && "no sample moved",
    evaluatorCaveat(metric),
    !metric.unchanged && detectable !== undefined && `can detect ${formatAmount(name, metric, detectable)}`,
    samplesNeeded !== undefined &&
      `if it is real, about ${count(Number(samplesNeeded.toPrecision(2)), "sample")} would show it`,
    ...sideRows(name, metric).map(({ label, cells }) => `${label} ${cells[2]} (${cells[3]})`),
    metric.better === "lower" && "lower is better",
  ];
  const edge = (reach || 1) * 1.08;
  return (
    <article class="difference" aria-label={name}>
      <div>
        <h3>{label}</h3>
        <div class="quiet small">{asides.filter(Boolean).join(" · ")}</div>
      </div>
      <div class="levels">
        {before} → {after}
        {metric.newErrors && <div class="warning small">{count(metric.newErrors, "new error")}</div>}
      </div>
      <div class="levels">
        <strong>{change}</strong>
        <div class="quiet small">{interval}</div>
      </div>
      <div class="plot">
        <WhiskerRow
          value={shift.difference}
          interval={shift.interval}
          x={scaleOver([-edge, edge])}
          rule={0}
          tone={TONES[metric.verdict]}
        />
      </div>
      <div>
        <Status of={verdictWord(metric)} />
        {adjustedPValue !== null && !metric.unchanged && (
          <div class="quiet small">p = {formatNumber(adjustedPValue, 2)}</div>
        )}
      </div>
    </article>
  );
}
