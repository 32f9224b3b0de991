import picocolors from "picocolors";
import type { Report } from "./report.ts";
import { renderComparison } from "./terminal/render-comparison.ts";
import { renderRace } from "./terminal/render-race.ts";
import { renderRun } from "./terminal/render-run.ts";
import { renderVariants } from "./terminal/render-variants.ts";
import type { Style } from "./terminal/style.ts";
import { byEvaluation } from "./variants-table.ts";

/** For text that goes into a file. */
export const PLAIN_STYLE: Style = { colors: picocolors.createColors(false), width: 100 };

/** Each evaluation's runs and their comparisons, as the terminal shows them. */
export function renderText(
  { runs, comparisons, best }: Pick<Report, "runs" | "comparisons" | "best">,
  style: Style,
): string {
  if (best) {
    const shown =
      runs.find(({ status }) => status === "invalid") ?? runs.find(({ variant }) => variant === best.variant);
    return (shown ? renderRun(shown, style) : "") + renderRace(best, runs, style);
  }
  const evaluations = byEvaluation(runs).map((group) => {
    const compared = comparisons.filter(({ after }) => group.some(({ id }) => id === after.id));
    if (group.length > 1) return renderVariants(group, compared, style);
    return [...group.map((run) => renderRun(run, style)), ...compared.map((one) => renderComparison(one, style))].join(
      "",
    );
  });
  return evaluations.join("");
}
