import { thresholdsOn } from "../../../analysis/failures/falls-short.ts";
import { gatedFirst } from "../../../evaluation/gate-order.ts";
import { formatCount, formatInterval, formatMean, formatNumber, formatPercent } from "../../../reporters/format.ts";
import type { JudgeStanding } from "../../../runlog/agreement.ts";
import type { MetricSummary } from "../../../runlog/summary.ts";
import { count } from "../../../values/text.ts";
import type { RunView, ShownSummary } from "../../shared/source.ts";
import { Histogram, PassBar } from "../charts/distribution.tsx";
import { formatTick, USAGE_FIGURES } from "../figures.ts";
import { Some } from "../ui/controls.tsx";
import { Section } from "../ui/frame.tsx";
import { Errored } from "../ui/mark.tsx";
import { kappaOf } from "./calibration.tsx";
import { filterLink } from "./query.ts";

/** Metrics by their full names. Latency, tokens and cost count among them once a gate names them. */
function metricsOf({ metrics, usageMetrics, gates }: ShownSummary): [string, MetricSummary][] {
  const gatedUsage = Object.entries(usageMetrics)
    .map(([name, metric]): [string, MetricSummary] => [`usage.${name}`, metric])
    .filter(([name]) => gates.some(({ gate }) => gate.metric === name));
  return Object.entries(gatedFirst({ ...metrics, ...Object.fromEntries(gatedUsage) }, gates));
}

export function Metrics({ run: { summary, gates } }: { run: RunView }) {
  const metrics = metricsOf(summary);
  if (metrics.length === 0 || summary.trials === 0) return null;
  const legend = (
    <span class="key">
      <svg class="whisker long" viewBox="0 0 28 12" aria-hidden="true">
        <line x1={2} x2={26} y1={6} y2={6} />
        <circle cx={14} cy={6} r={3.2} />
      </svg>
      mean and 95% interval
    </span>
  );
  return (
    <Section title="Metrics" aside={legend}>
      {[...new Set(metrics.map(([, metric]) => metric.group))].map((group, at) => (
        <>
          {(group !== undefined || at > 0) && <h3 class="group">{group ?? "Other"}</h3>}
          <div class="cards">
            {metrics.map(
              ([name, it]) => it.group === group && <MetricCard key={name} name={name} metric={it} gates={gates} />,
            )}
          </div>
        </>
      ))}
    </Section>
  );
}

function MetricCard({ name, metric, gates }: { name: string; metric: MetricSummary; gates: RunView["gates"] }) {
  const usage = name.startsWith("usage.") ? USAGE_FIGURES[name] : undefined;
  const format = usage?.format ?? ((value: number | null) => formatMean(metric, value));
  const chart = {
    name,
    metric,
    thresholds: thresholdsOn(name, gates),
  };
  const isScored = metric.scored > 0;
  return (
    <article class="card" aria-label={name}>
      <h3 title={metric.description}>
        {name} {metric.better === "lower" && <span class="quiet small">lower is better</span>}
      </h3>
      {metric.kind !== "category" && (
        <p class="headline">
          <strong>{format(metric.mean)}</strong>
          {isScored ? metric.interval && formatInterval(metric.interval, format) : "nothing was scored"}
          <Errored count={metric.errored} />
        </p>
      )}
      {isScored && metric.kind === "category" && <Categories name={name} metric={metric} />}
      {isScored && metric.kind === "passFail" && <PassBar {...chart} />}
      {isScored && metric.kind === "score" && <Histogram {...chart} format={usage?.format ?? formatTick} />}
      <footer>
        <div>
          {formatCount(metric.scored)} scored
          {(["errored", "ignored"] as const).map(
            (status) =>
              metric[status] > 0 && (
                <>
                  {" · "}
                  <a
                    class={status === "errored" ? "warning" : undefined}
                    {...filterLink({ where: { metric: name, status } })}
                  >
                    {formatCount(metric[status])} {status}
                  </a>
                </>
              ),
          )}
          {isScored && metric.kind === "score" && ` · median ${(usage?.format ?? formatNumber)(metric.median)}`}
        </div>
        {asides(metric).map((line) => line && <div key={line}>{line}</div>)}
      </footer>
    </article>
  );
}

function Categories({ name, metric: { categories = {}, scored } }: { name: string; metric: MetricSummary }) {
  return (
    <Some items={Object.entries(categories).sort(([, a], [, b]) => b - a)} first={6}>
      {(shown) => (
        <div class="shares">
          {shown.map(([category, trials]) => (
            <a
              key={category}
              {...filterLink({ where: { metric: name, is: category } })}
              style={{ "--share": String(trials / scored) }}
            >
              <span class="clipped">{category}</span>
              <span class="quiet">{formatCount(trials)}</span>
              <span class="number">{formatPercent(trials / scored)}</span>
            </a>
          ))}
        </div>
      )}
    </Some>
  );
}

function asides(metric: MetricSummary): (string | false | undefined)[] {
  const { pairwise, panel, flaky, corrected, calibration } = metric;
  const format = (value: number): string => formatMean(metric, value);
  const byK = (name: "passAll" | "passAny") => {
    const known = Object.entries(metric[name] ?? {}).filter(([k, rate]) => k !== "1" && rate !== null);
    const shown = known.length > 3 ? [...known.slice(0, 2), ...known.slice(-1)] : known;
    return shown.length > 0 && `${name} ${shown.map(([k, rate]) => `(${k}) ${formatPercent(rate)}`).join(" · ")}`;
  };
  return [
    byK("passAll"),
    byK("passAny"),
    flaky && flaky.count > 0 && count(flaky.count, "flaky sample"),
    pairwise &&
      `${count(pairwise.wins, "win")}, ${count(pairwise.ties, "tie")}, ${count(pairwise.losses, "loss", "losses")}`,
    panel && `The panel split on ${formatCount(panel.split)} of ${formatCount(panel.judged)}`,
    corrected &&
      `Corrected by ${count(corrected.labels, "label")}: ${format(corrected.mean)} (${formatInterval(corrected.interval, format)})`,
    calibration && !metric.agreement && standing(calibration),
  ];
}

function standing(judge: JudgeStanding): string {
  if (judge.status === "calibrated") return `Judge calibrated: kappa ${kappaOf(judge)} on ${count(judge.n, "label")}`;
  return judge.status === "changed" ? "Judge changed since its calibration" : "Judge not calibrated";
}
