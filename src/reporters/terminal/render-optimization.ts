import type { Optimization, OptimizationPlan } from "../../optimize/optimization.ts";
import {
  formatBrokenGates,
  formatGoal,
  formatHoldout,
  formatSpending,
  formatTuning,
  planSentences,
  VERDICT_MEANINGS,
} from "../format-optimization.ts";
import { indent, paragraphs, wrap } from "./layout.ts";
import { plainLine } from "./plain.ts";
import { diffLines } from "./regressions-section.ts";
import { renderRemarks } from "./remarks.ts";
import type { Style } from "./style.ts";

const MAX_DIFF_LINES = 80;

const sentences = (texts: readonly string[], { width }: Style): string[] =>
  indent(texts.flatMap((text) => wrap(plainLine(text), width - 2)));

export function renderOptimizationPlan(plan: OptimizationPlan, style: Style): string {
  return paragraphs([
    [
      ...wrap(plainLine(formatTuning(plan)), style.width).map(style.colors.bold),
      ...sentences(planSentences(plan), style),
      ...renderRemarks(plan.warnings, style.colors.yellow("  Warning: "), style),
    ],
  ]);
}

/** The verdict and its grounds, then the diff of the settings and where they are. */
export function renderOptimization(result: Optimization, settingsFile: string, style: Style): string {
  const { bold, dim, green, red, yellow } = style.colors;
  const { verdict, plan, holdout } = result;
  const paint = verdict === "better" ? green : verdict === "worse" || verdict === "breaks-gate" ? red : yellow;
  const grounds = [
    ...(holdout.samples > 0 ? [`${formatGoal(plan)}: ${formatHoldout(result)}`] : []),
    ...formatBrokenGates(result),
    VERDICT_MEANINGS[verdict],
  ];
  return paragraphs([
    [`${bold(paint(verdict))}  ${dim(`optimisation ${result.id}`)}`, ...sentences(grounds, style)],
    renderRemarks(result.warnings, yellow("Warning: "), style),
    sentences(formatSpending(result), style).map(dim),
    ...result.diffs.map((diff) => [bold(plainLine(diff.name)), ...diffLines(diff, MAX_DIFF_LINES, style)]),
    [
      `The settings are in ${plainLine(settingsFile)}`,
      dim(`"plumbline view ${result.id}" shows the climb, and every candidate.`),
    ],
  ]);
}
