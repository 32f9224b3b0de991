import { formatCost, formatDuration, formatMean, formatMeanInterval } from "../../../reporters/format.ts";
import type { HistoryPoint } from "../../shared/source.ts";
import { CostChart } from "../charts/cost-chart.tsx";
import { isSound, SeriesShape } from "../charts/history-chart.tsx";
import { Key } from "../charts/key.tsx";
import { formatMoment } from "../figures.ts";
import { adjust, linkTo } from "../route.ts";
import { Choice } from "../ui/controls.tsx";
import { Section } from "../ui/frame.tsx";
import { LongTable } from "../ui/long-table.tsx";
import { Errored, PartialTag, Status } from "../ui/mark.tsx";
import { metricsIn, variantsIn } from "./history.tsx";
import { roundsOf } from "./rounds.ts";

/** Quality, cost and latency of the variants that last ran together. */
export function Variants({ points, chosen }: { points: readonly HistoryPoint[]; chosen: string | undefined }) {
  const round = roundsOf(points.map(({ run }) => run)).findLast((runs) => runs.length > 1) ?? [];
  const shown = points.filter(({ run }) => round.includes(run));
  const names = metricsIn(shown);
  const name = names.find((it) => it === chosen) ?? names[0];
  if (name === undefined) return null;
  const variants = variantsIn(points);
  const priced = shown.filter(({ usage, metrics }) => usage.cost !== null && metrics[name]);
  const hasLatency = shown.some(({ usage }) => usage.medianMs !== null);
  const row = (point: HistoryPoint) => {
    const { run, usage } = point;
    const metric = point.metrics[name];
    return (
      <tr key={run.id}>
        <th scope="row">
          <Key mark={<SeriesShape series={variants.indexOf(run.variant)} isHollow={!isSound(point)} />}>
            <a href={linkTo(["run", run.id])}>{run.variant}</a>
          </Key>{" "}
          {run.state === "invalid" && <Status of={run.state} />} <PartialTag partial={run.partial} />
        </th>
        <td class="number">
          {metric && (
            <>
              {formatMean(metric, metric.mean)}
              <div class="quiet small wraps">{formatMeanInterval(metric, metric.interval)}</div>
              <Errored count={metric.errored} />
            </>
          )}
        </td>
        {priced.length > 0 && (
          <td class="number">
            {usage.cost === null ? "unknown" : formatCost(usage.cost)}
            {usage.isCached && <div class="quiet small">cached</div>}
          </td>
        )}
        {hasLatency && (
          <td class="number">
            {formatDuration(usage.medianMs)}
            <div class="quiet small">p95 {formatDuration(usage.p95Ms)}</div>
          </td>
        )}
      </tr>
    );
  };
  const choice = names.length > 1 && (
    <Choice
      label="Metric of quality"
      value={name}
      options={names.map((it) => [it, it])}
      onChange={(metric) => adjust({ metric })}
    />
  );
  const isLowerBetter = shown.some(({ metrics }) => metrics[name]?.better === "lower");
  return (
    <Section title="Variants" aside={choice}>
      <div class="cards wide">
        <div>
          <LongTable items={shown} first={12} row={row}>
            <th>Variant</th>
            <th class="number wraps">{name}</th>
            {priced.length > 0 && <th class="number wraps">Cost of a trial</th>}
            {hasLatency && <th class="number wraps">Median latency</th>}
          </LongTable>
        </div>
        {priced.length > 1 && (
          <article class="card">
            <h3>
              {name} against cost {isLowerBetter && <span class="quiet small">lower is better</span>}
            </h3>
            <CostChart name={name} points={priced} variants={variants} />
          </article>
        )}
      </div>
      <p class="caption">
        Run on {formatMoment(round[0]?.startedAt ?? "")}. Means have their 95% intervals. Two that overlap can still
        differ: compare the runs to tell.{priced.length > 0 && " Cost is the subject's, without the judges'."}
      </p>
    </Section>
  );
}
