import { formatCount, formatInterval, formatMean, formatSlice } from "../../../reporters/format.ts";
import type { MetricSummary, SliceSummary } from "../../../runlog/summary.ts";
import { count } from "../../../values/text.ts";
import type { RunView } from "../../shared/source.ts";
import { scaleOver, spanOf, ticksIn } from "../charts/scale.ts";
import { Axis, WhiskerRow } from "../charts/whisker.tsx";
import { formatTick } from "../figures.ts";
import { adjust } from "../route.ts";
import { Choice } from "../ui/controls.tsx";
import { Section } from "../ui/frame.tsx";
import { LongTable } from "../ui/long-table.tsx";
import { Errored } from "../ui/mark.tsx";
import { filterLink } from "./query.ts";

/** One metric, slice by slice. Slices that are significantly worse than the rest come first. */
export function Slices({ run, chosen }: { run: RunView; chosen: string | undefined }) {
  const { slices, metrics, gates } = run.summary;
  const names = Object.keys(metrics).filter((name) => metrics[name]?.mean !== null);
  const gated = names.filter((it) => gates.some(({ gate }) => gate.metric === it));
  const likely = [chosen, ...gated, ...slices.flatMap(({ worse = [] }) => worse), names[0]];
  const name = likely.find((it) => it !== undefined && names.includes(it));
  if (slices.length === 0 || name === undefined) return null;
  const metric = metrics[name] as MetricSummary;
  const format = (value: number | null): string => formatMean(metric, value);
  const isWorse = (slice: SliceSummary): boolean => slice.worse?.includes(name) === true;
  const ends = slices.flatMap(({ metrics: { [name]: it } }) => [it?.mean, ...(it?.interval ?? [])]);
  const span = spanOf([...ends, ...(metric.range ?? [])], 0.03);
  const x = scaleOver(span);
  const row = (slice: SliceSummary) => {
    const { mean = null, interval = null, scored = 0, errored } = slice.metrics[name] ?? {};
    const title = formatSlice(slice.slice);
    return (
      <tr key={JSON.stringify(slice.slice)}>
        <th scope="row">
          {slice.slice.holdout === true ? title : <a {...filterLink({ slice: slice.slice })}>{title}</a>}{" "}
          {isWorse(slice) && (
            <span class="tag bad">
              worse<span class="roomy"> than the rest</span>
            </span>
          )}{" "}
          <Errored count={errored} />
        </th>
        <td class="number quiet">{formatCount(scored)}</td>
        <td class="number">{format(mean)}</td>
        <td class="number quiet roomy">{formatInterval(interval, format)}</td>
        <td class="plot">
          <WhiskerRow
            value={mean}
            interval={interval}
            x={x}
            rule={metric.mean}
            tone={isWorse(slice) ? "bad" : undefined}
          />
        </td>
      </tr>
    );
  };
  const choice = (
    <Choice
      label="Metric to slice"
      value={name}
      options={names.map((it) => [it, it])}
      onChange={(slices) => adjust({ slices })}
    />
  );
  return (
    <Section title="Slices" aside={names.length > 1 ? choice : name}>
      <LongTable items={slices.toSorted((a, b) => Number(isWorse(b)) - Number(isWorse(a)))} first={10} row={row}>
        <th>Slice</th>
        <th class="number">Scored</th>
        <th class="number">Mean</th>
        <th class="number roomy">95% interval</th>
        <td class="plot">
          <Axis ticks={ticksIn(span, 3)} x={x} format={(tick) => formatTick(tick, metric.kind === "passFail")} />
        </td>
      </LongTable>
      <p class="caption">
        The upright line marks the whole run's mean.
        {run.slicesLeftOut > 0 && ` ${count(run.slicesLeftOut, "smaller slice")} left out; --json has them all.`}
      </p>
    </Section>
  );
}
