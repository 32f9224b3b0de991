import { formatCount } from "../../../reporters/format.ts";
import type { OptimizationView } from "../../shared/optimization-view.ts";
import { Grid } from "./history-chart.tsx";
import { percent, scaleOver, spanOf, ticksIn } from "./scale.ts";

const HEIGHT = 190;

/** The search's score against the trials that it has spent. Each change of leader has a dot. */
export function ClimbChart({ climb }: Pick<OptimizationView, "climb">) {
  const spent = [0, climb.at(-1)?.trials ?? 1] as const;
  const span = spanOf(
    climb.map(({ score }) => score),
    0.12,
  );
  const x = scaleOver([...spent]);
  const y = (score: number): number => (HEIGHT * (100 - scaleOver(span)(score))) / 100;
  return (
    <svg class="chart history series-0" height={HEIGHT + 20} aria-label="The search's score against trials">
      <Grid span={span} y={y} isShare={climb.some(({ isShare }) => isShare)} />
      {ticksIn([...spent]).map((tick) => (
        <text key={tick} x={percent(x(tick))} y={HEIGHT + 16} text-anchor="middle">
          {tick === 0 ? "0 trials" : formatCount(tick)}
        </text>
      ))}
      <svg class="band" viewBox={`0 0 100 ${HEIGHT}`} height={HEIGHT} preserveAspectRatio="none" aria-hidden="true">
        <polyline points={climb.map(({ trials, score }) => `${x(trials)},${y(score)}`).join(" ")} />
      </svg>
      {climb
        .filter(({ leader }, at) => leader !== climb[at - 1]?.leader)
        .map(({ leader, trials, score }) => (
          <svg key={leader} x={percent(x(trials))} y={y(score)} aria-hidden="true">
            <circle class="shape" r={4} />
            <text y={-8} text-anchor="middle">
              {leader || "start"}
            </text>
          </svg>
        ))}
    </svg>
  );
}
