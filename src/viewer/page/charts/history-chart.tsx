import type { Interval } from "../../../evaluation/aggregate.ts";
import { formatCount, formatInterval, formatMean, formatPartial } from "../../../reporters/format.ts";
import type { HistoryPoint, PointMetric } from "../../shared/source.ts";
import { formatMoment, formatTick } from "../figures.ts";
import { linkTo } from "../route.ts";
import { roundsOf } from "../runs/rounds.ts";
import { Labels } from "./labels.tsx";
import { percent, type Scale, scaleOver, spanOf, ticksIn } from "./scale.ts";

const TOP = 32;
const HEIGHT = 124;
/** Runs that started together are spread over this share of their step, so that their intervals stay apart. */
const SPREAD = 0.3;
const SHAPES = [
  "M-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0",
  "M-3.6-3.6h7.2v7.2h-7.2z",
  "M0-4.6L4.6 3.6h-9.2z",
  "M0-5l5 5-5 5-5-5z",
  "M0 4.6L4.6-3.6h-9.2z",
];

export const isSound = ({ run }: HistoryPoint): boolean => run.state !== "invalid" && !run.partial;

/** Variants differ in shape as well as in colour. */
export function SeriesShape({ series, isHollow = false }: { series: number; isHollow?: boolean }) {
  return <path class={`shape series-${series % 6} ${isHollow ? "hollow" : ""}`} d={SHAPES[series % SHAPES.length]} />;
}

/** Goes round the mark of a mean that leaves out errored trials. */
export function ErrorRing() {
  return <circle class="error-ring" r={7.5} />;
}

interface HistoryChartProps {
  name: string;
  points: readonly HistoryPoint[];
  variants: readonly string[];
}

type Dot = PointMetric & { point: HistoryPoint; round: number; place: number; series: number };

/** One metric's mean, run by run. Invalid and partial runs stay off the line, as hollow marks. */
export function HistoryChart({ name, points, variants }: HistoryChartProps) {
  const rounds = roundsOf(points.map(({ run }) => run));
  const step = 100 / rounds.length;
  const dots = points.flatMap((point): Dot[] => {
    const figures = Object.hasOwn(point.metrics, name) ? point.metrics[name] : undefined;
    const round = rounds.findIndex((runs) => runs.includes(point.run));
    const series = variants.indexOf(point.run.variant);
    const place = (round + 0.5 + ((series + 0.5) / variants.length - 0.5) * SPREAD) * step;
    return figures ? [{ ...figures, point, round, place, series }] : [];
  });
  const span = spanOf(
    dots.flatMap(({ mean, interval }) => [mean, ...(interval ?? [])]),
    0.08,
  );
  const y = (value: number): number => TOP + (HEIGHT * (100 - scaleOver(span)(value))) / 100;
  return (
    <svg
      class={`chart history ${points.length > 40 ? "dense" : ""}`}
      height={TOP + HEIGHT + 20}
      aria-label={`${name} over time`}
    >
      <Grid span={span} y={y} isShare={dots.at(-1)?.kind === "passFail"} />
      <Changes dots={dots} step={step} />
      {variants.map((variant, series) => (
        <Band key={variant} dots={dots.filter((dot) => dot.series === series && isSound(dot.point))} y={y} />
      ))}
      {dots.map((dot) => (
        <RunDot key={dot.point.run.id} dot={dot} y={y} />
      ))}
      <text y={TOP + HEIGHT + 16}>{formatMoment(points[0]?.run.startedAt ?? "")}</text>
      <text x="100%" y={TOP + HEIGHT + 16} text-anchor="end">
        {rounds.length > 1 && formatMoment(points.at(-1)?.run.startedAt ?? "")}
      </text>
    </svg>
  );
}

/** Level lines at round values, labelled to the left of the chart. */
export function Grid({ span, y, isShare }: { span: Interval; y: Scale; isShare: boolean }) {
  const ticks = ticksIn(span).filter((tick) => !isShare || (tick >= 0 && tick <= 1));
  return ticks.map((tick) => (
    <g key={tick}>
      <line class="grid" x1={0} x2="100%" y1={y(tick)} y2={y(tick)} />
      <text x={-8} y={y(tick) + 4} text-anchor="end">
        {formatTick(tick, isShare)}
      </text>
    </g>
  ));
}

function Band({ dots, y }: { dots: readonly Dot[]; y: Scale }) {
  const edge = (end: 0 | 1) => dots.map(({ place, mean, interval }) => `${place},${y(interval?.[end] ?? mean)}`);
  return (
    <svg
      class={`band series-${(dots[0]?.series ?? 0) % 6}`}
      viewBox={`0 0 100 ${TOP + HEIGHT}`}
      height={TOP + HEIGHT}
      preserveAspectRatio="none"
      aria-hidden="true"
    >
      <polygon points={[...edge(0), ...edge(1).reverse()].join(" ")} />
      <polyline points={dots.map(({ place, mean }) => `${place},${y(mean)}`).join(" ")} />
    </svg>
  );
}

function RunDot({ dot, y }: { dot: Dot; y: Scale }) {
  const { run } = dot.point;
  const format = (value: number): string => formatMean(dot, value);
  const [low, high]: Interval = dot.interval ?? [dot.mean, dot.mean];
  const description = [
    `${format(dot.mean)} (${formatInterval(dot.interval, format)})`,
    ...(dot.errored > 0 ? [`${formatCount(dot.errored)} errored`] : []),
    run.variant,
    formatMoment(run.startedAt),
    run.state,
    ...(run.partial ? [`only ${formatPartial(run.partial)}`] : []),
  ].join(" · ");
  // The table of runs has the same links, so the keyboard needn't pass through these.
  return (
    <a class={`run-dot series-${dot.series % 6}`} href={linkTo(["run", run.id])} aria-label={description} tabindex={-1}>
      <title>{description}</title>
      <svg x={percent(dot.place)} y={y(dot.mean)} aria-hidden="true">
        <line y1={y(low) - y(dot.mean)} y2={y(high) - y(dot.mean)} />
        <SeriesShape series={dot.series} isHollow={!isSound(dot.point)} />
        {dot.errored > 0 && <ErrorRing />}
      </svg>
    </a>
  );
}

/** A line before each round in which one of a variant's marks differs from what it was last known to be. */
function Changes({ dots, step }: { dots: readonly Dot[]; step: number }) {
  const marksOf = ({ point, marks }: Dot): Record<string, string | undefined> => ({ ...point.marks, ...marks });
  const changedIn = (dot: Dot): string[] => {
    const earlier = dots.filter(({ series, round }) => series === dot.series && round < dot.round).map(marksOf);
    return Object.entries(marksOf(dot)).flatMap(([key, mark]) => {
      const known = earlier.findLast((marks) => marks[key] !== undefined)?.[key];
      return mark !== undefined && known !== undefined && mark !== known ? key : [];
    });
  };
  const changes = [...new Set(dots.map(({ round }) => round))].flatMap((round) => {
    const what = new Set(dots.filter((dot) => dot.round === round).flatMap(changedIn));
    return what.size > 0 ? [{ place: round * step, text: [...what].join(", ") }] : [];
  });
  return (
    <g class="change">
      {changes.map(({ place, text }) => (
        <line key={place} x1={percent(place)} x2={percent(place)} y1={TOP - 6} y2={TOP + HEIGHT}>
          <title>Changed: {text}</title>
        </line>
      ))}
      <Labels y={TOP - 11} labels={changes.filter((_, at) => at % 2 === 0)} />
      <Labels y={TOP - 23} labels={changes.filter((_, at) => at % 2 === 1)} />
    </g>
  );
}
