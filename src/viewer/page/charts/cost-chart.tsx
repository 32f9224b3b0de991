import { formatCost, formatInterval, formatMean } from "../../../reporters/format.ts";
import { clip } from "../../../values/text.ts";
import type { HistoryPoint } from "../../shared/source.ts";
import { formatTick } from "../figures.ts";
import { linkTo } from "../route.ts";
import { ErrorRing, Grid, isSound, SeriesShape } from "./history-chart.tsx";
import { CHARACTER } from "./labels.tsx";
import { percent, scaleOver, spanOf, ticksIn } from "./scale.ts";

const TOP = 14;
const HEIGHT = 190;
const LINE_HEIGHT = 13;

interface CostChartProps {
  name: string;
  points: readonly HistoryPoint[];
  variants: readonly string[];
}

/** One metric's mean and interval against the cost of a trial. A variant that lacks either is left out. */
export function CostChart({ name, points, variants }: CostChartProps) {
  const dots = points.flatMap((point) => {
    const [metric, { cost }] = [point.metrics[name], point.usage];
    return metric && cost !== null ? { ...metric, cost, point } : [];
  });
  const costs = [0, Math.max(...dots.map(({ cost }) => cost)) * 1.1 || 1] as const;
  const span = spanOf(
    dots.flatMap(({ mean, interval }) => [mean, ...(interval ?? [])]),
    0.08,
  );
  const x = scaleOver([...costs]);
  const y = (value: number): number => TOP + (HEIGHT * (100 - scaleOver(span)(value))) / 100;
  const labels: { left: number; right: number; y: number }[] = [];
  /** Beside its mark on the side with more room, and lower while another label is in the way. */
  const placeLabel = (text: string, place: number, top: number) => {
    const width = text.length * CHARACTER;
    const isLeft = place > 50;
    const label = { left: isLeft ? place - width : place, right: isLeft ? place : place + width, y: top };
    const collides = (it: typeof label) =>
      it.left < label.right && label.left < it.right && Math.abs(it.y - label.y) < LINE_HEIGHT;
    while (labels.some(collides)) label.y += LINE_HEIGHT;
    labels.push(label);
    return { x: isLeft ? -11 : 11, y: label.y - top + 4, "text-anchor": isLeft ? "end" : "start" } as const;
  };
  return (
    <svg class="chart history" height={TOP + HEIGHT + 36} aria-label={`${name} against cost`}>
      <Grid span={span} y={y} isShare={dots[0]?.kind === "passFail"} />
      {ticksIn([...costs]).map((tick) => (
        <text key={tick} x={percent(x(tick))} y={TOP + HEIGHT + 16} text-anchor="middle">
          ${formatTick(tick)}
        </text>
      ))}
      <text x="50%" y={TOP + HEIGHT + 33} text-anchor="middle">
        cost of a trial
      </text>
      {dots
        .toSorted((a, b) => b.mean - a.mean)
        .map((dot) => {
          const { id, variant } = dot.point.run;
          const series = variants.indexOf(variant);
          const format = (value: number): string => formatMean(dot, value);
          const [low, high] = dot.interval ?? [dot.mean, dot.mean];
          const description = `${variant}: ${format(dot.mean)} (${formatInterval(dot.interval, format)}) at ${formatCost(dot.cost)}`;
          const label = clip(variant, 20);
          return (
            <a
              key={id}
              class={`run-dot series-${series % 6}`}
              href={linkTo(["run", id])}
              aria-label={description}
              tabindex={-1}
            >
              <title>{description}</title>
              <svg x={percent(x(dot.cost))} y={y(dot.mean)} aria-hidden="true">
                <line y1={y(low) - y(dot.mean)} y2={y(high) - y(dot.mean)} />
                <SeriesShape series={series} isHollow={!isSound(dot.point)} />
                {dot.errored > 0 && <ErrorRing />}
                <text {...placeLabel(label, x(dot.cost), y(dot.mean))}>{label}</text>
              </svg>
            </a>
          );
        })}
    </svg>
  );
}
