import { DEFAULT_VARIANT } from "../../../evaluation/definition.ts";
import { formatCount } from "../../../reporters/format.ts";
import type { HistoryPoint } from "../../shared/source.ts";
import { ErrorRing, HistoryChart, isSound, SeriesShape } from "../charts/history-chart.tsx";
import { Key } from "../charts/key.tsx";
import { Some } from "../ui/controls.tsx";
import { Section } from "../ui/frame.tsx";

/** The metrics of some runs, the newest run's first. */
export function metricsIn(points: readonly HistoryPoint[]): string[] {
  return [...new Set(points.toReversed().flatMap((point) => Object.keys(point.metrics)))];
}

/** The variants of some runs, in the order that gives each its colour and shape. */
export function variantsIn(points: readonly HistoryPoint[]): string[] {
  return [...new Set(points.map(({ run }) => run.variant))];
}

export function History({ points, isCut }: { points: readonly HistoryPoint[]; isCut: boolean }) {
  const names = metricsIn(points);
  if (names.length === 0) return null;
  const variants = variantsIn(points);
  const legend = (
    <>
      {variants.map(
        (variant, series) =>
          (variants.length > 1 || variant !== DEFAULT_VARIANT) && (
            <Key key={variant} mark={<SeriesShape series={series} />}>
              {variant}
            </Key>
          ),
      )}
      {!points.every(isSound) && <Key mark={<SeriesShape series={0} isHollow />}>invalid or partial</Key>}
      {points.some(({ metrics }) => Object.values(metrics).some(({ errored }) => errored > 0)) && (
        <Key mark={<ErrorRing />}>leaves out errored trials</Key>
      )}
    </>
  );
  return (
    <Section title="History" aside={legend}>
      <Some items={names} first={6}>
        {(shown) => (
          <div class="cards wide">
            {shown.map((name) => (
              <article key={name} class="card">
                <h3>{name}</h3>
                <HistoryChart name={name} points={points} variants={variants} />
              </article>
            ))}
          </div>
        )}
      </Some>
      <p class="caption">
        Means with their 95% intervals, in the order run{isCut && `, for the latest ${formatCount(points.length)} runs`}
        . A dashed line marks a change of model, settings, judge, evaluator or dataset.
      </p>
    </Section>
  );
}
