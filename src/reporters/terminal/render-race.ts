import type { RaceResult } from "../../runlog/comparison.ts";
import type { RunSummary } from "../../runlog/summary.ts";
import { count } from "../../values/text.ts";
import { formatCount, formatMean } from "../format.ts";
import { fit, indent, shortName, table, wrap } from "./layout.ts";
import { plainLine } from "./plain.ts";
import type { Style } from "./style.ts";

const MAX_NAME_WIDTH = 32;

/** The variants of a race, from the winner to the first that was paused, and what can be said of the winner. */
export function renderRace(best: RaceResult, runs: readonly RunSummary[], { colors, width }: Style): string {
  const isBest = (run: RunSummary): number => Number(run.variant === best.variant);
  const mark = best.settled ? colors.green("best") : colors.yellow("leading");
  const rows = runs
    .toSorted((a, b) => isBest(b) - isBest(a) || b.samples - a.samples)
    .map((run) => {
      const metric = run.metrics[best.metric];
      return [
        `  ${shortName(plainLine(run.variant), MAX_NAME_WIDTH)}`,
        colors.dim(run.id),
        formatCount(run.samples),
        metric ? formatMean(metric, metric.mean) : "",
        [
          ...(isBest(run) ? [mark] : []),
          ...(metric?.errored ? [colors.yellow(`${formatCount(metric.errored)} errored, raced as worst`)] : []),
        ].join(" · "),
      ];
    });
  const made = runs.reduce((sum, run) => sum + run.samples, 0);
  const whole = runs.length * best.samples;
  return `${[
    colors.bold(fit(plainLine(`Race on ${best.metric}`), width)),
    ...table([["", "run", "samples", "mean so far", ""].map(colors.dim), ...rows], "llrrl"),
    colors.dim(`  Ran ${formatCount(made)} of ${count(whole, "sample")}.`),
    ...indent(wrap(plainLine(best.message), width - 2)),
  ].join("\n")}\n\n`;
}
