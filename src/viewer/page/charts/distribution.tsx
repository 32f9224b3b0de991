import type { ComponentChildren } from "preact";
import type { ThresholdGate } from "../../../evaluation/gate.ts";
import { booleanNames } from "../../../evaluation/metric.ts";
import { formatCount } from "../../../reporters/format.ts";
import type { MetricSummary } from "../../../runlog/summary.ts";
import { clip, count } from "../../../values/text.ts";
import type { Condition } from "../../shared/source.ts";
import { formatTick, formatValue } from "../figures.ts";
import { describeCondition, filterLink } from "../run/query.ts";
import { CHARACTER, Labels } from "./labels.tsx";
import { percent, type Scale, scaleOver, spanOf } from "./scale.ts";
import { Whisker } from "./whisker.tsx";

const TOP = 32;
const BASE = 88;
const WHISKER = BASE + 11;
const LABELS = BASE + 32;

interface ChartProps {
  name: string;
  metric: MetricSummary;
  thresholds: readonly ThresholdGate[];
}

/** How many trials got each score, over the mean's interval and against the gates. A bar filters the trials. */
export function Histogram({ name, metric, thresholds, format }: ChartProps & { format(value: number): string }) {
  const { histogram, interval, mean } = metric;
  const isStepped = histogram.every(({ from, to }) => from === to);
  const gaps = histogram.slice(1).map(({ from }, at) => from - (histogram[at]?.from as number));
  const half = isStepped ? (gaps.length > 0 ? Math.min(...gaps) : Math.abs(mean ?? 0) || 1) / 2 : 0;
  const ends = histogram.flatMap(({ from, to }) =>
    gaps.length > 0 ? [from - half, to + half] : [from - 4 * half, to + 4 * half],
  );
  const x = scaleOver(spanOf([...ends, ...(interval ?? []), ...thresholds.map((gate) => gate.threshold)]));
  const tallest = Math.max(...histogram.map((bin) => bin.count));
  const edges = [...new Set(histogram.flatMap(({ from, to }) => [from, to]))];
  // The last bin of whole numbers ends past the greatest of them.
  const top = metric.range?.[1] ?? metric.max;
  const ticks = isStepped ? edges : ([edges[0], edges[histogram.length >> 1], top] as number[]);
  const label = (value: number): string =>
    metric.levels && isStepped ? clip(formatValue(metric, value), 12) : format(value);
  return (
    <svg class="chart" height={LABELS + 4} aria-label={`Distribution of ${name}`}>
      <Thresholds gates={thresholds} x={x} format={format} />
      {histogram.map(({ from, to, count: trials }, at) => {
        if (trials === 0) return null;
        const [left, width] = [x(from - half), x(to + half) - x(from - half)];
        const height = Math.max(2, (trials / tallest) * (BASE - TOP));
        const range = at === histogram.length - 1 ? { from } : { from, below: to };
        const inset = Math.max(width * 0.06, (width - 16) / 2);
        return (
          <Bar
            key={from}
            where={{ metric: name, ...(isStepped ? { is: from } : range) }}
            metric={metric}
            trials={trials}
          >
            <rect class="target" x={percent(left)} width={percent(width)} y={TOP - 14} height={BASE - TOP + 14} />
            <rect
              x={percent(left + inset)}
              width={percent(width - 2 * inset)}
              y={BASE - height}
              height={height}
              rx={2}
            />
            {formatCount(trials).length * CHARACTER <= width && (
              <text x={percent(left + width / 2)} y={BASE - height - 4} text-anchor="middle">
                {formatCount(trials)}
              </text>
            )}
          </Bar>
        );
      })}
      <line class="axis" x1={0} x2="100%" y1={BASE + 0.5} y2={BASE + 0.5} />
      <Labels y={LABELS} labels={ticks.map((tick) => ({ place: x(tick), text: label(tick) }))} />
      <Whisker value={mean} interval={interval} x={x} y={WHISKER} />
    </svg>
  );
}

/** The passes and the failures as one bar from 0% to 100%, so that they meet at the mean. */
export function PassBar({ name, metric, thresholds }: ChartProps) {
  const x = scaleOver([0, 1]);
  const split = x(metric.mean ?? 0);
  const format = (share: number): string => formatTick(share, true);
  const [ifTrue, ifFalse] = booleanNames(metric).map((name) => ({ pass: "passed", fail: "failed" })[name] ?? name);
  const sides = [
    { value: 1, left: 0, width: split, words: ifTrue },
    { value: 0, left: split, width: 100 - split, words: ifFalse },
  ];
  return (
    <svg class="chart" height={LABELS + 4} aria-label={`Passes and failures of ${name}`}>
      {sides.map(({ value, left, width, words }) => {
        const trials = metric.histogram.find((bin) => bin.from === value)?.count ?? 0;
        return (
          trials > 0 && (
            <Bar key={value} where={{ metric: name, is: value }} metric={metric} trials={trials}>
              <rect
                class={value === 0 ? "rest" : undefined}
                x={percent(left)}
                width={percent(width)}
                y={TOP}
                height={BASE - TOP}
              />
              <Labels y={LABELS} labels={[{ place: value === 1 ? 0 : 100, text: `${formatCount(trials)} ${words}` }]} />
            </Bar>
          )
        );
      })}
      <Thresholds
        gates={thresholds.filter(({ threshold }) => threshold >= 0 && threshold <= 1)}
        x={x}
        format={format}
      />
      <Whisker value={metric.mean} interval={metric.interval} x={x} y={WHISKER} />
    </svg>
  );
}

function Bar(props: { where: Condition; metric: MetricSummary; trials: number; children: ComponentChildren }) {
  const description = `${describeCondition(props.where, props.metric)}: ${count(props.trials, "trial")}`;
  return (
    <a class="bar" {...filterLink({ where: props.where })}>
      <title>{description}</title>
      {props.children}
    </a>
  );
}

function Thresholds({
  gates,
  x,
  format,
}: {
  gates: readonly ThresholdGate[];
  x: Scale;
  format(value: number): string;
}) {
  const labels = gates.map(({ kind, statistic, argument, bound, threshold }) => {
    const of = statistic === "percentile" ? `p${argument}` : statistic === "mean" ? "gate" : statistic;
    const subject = bound ? `${of} (${bound} bound)` : of;
    return { place: x(threshold), text: `${subject} ${kind === "atLeast" ? "≥" : "≤"} ${format(threshold)}` };
  });
  return (
    <g class="threshold">
      {labels.map(({ place, text }) => (
        <line key={text} x1={percent(place)} x2={percent(place)} y1={14} y2={WHISKER + 8} />
      ))}
      <Labels y={9} labels={labels.sort((a, b) => a.place - b.place)} />
    </g>
  );
}
