import type { Usage } from "../../evaluation/usage.ts";
import type { Comparison } from "../../runlog/comparison.ts";
import type { Remark, RunStatus, RunSummary } from "../../runlog/summary.ts";
import { count } from "../../values/text.ts";
import { formatDuration, formatPartial, formatRunName, usageParts } from "../format.ts";
import { leadsWithRegressions, shownTrials, showRegressedCommand } from "../what-to-show.ts";
import { aggregatesSection } from "./aggregates-section.ts";
import { agreementSection } from "./agreement-section.ts";
import { conversationsSection } from "./conversations-section.ts";
import { gatesSection } from "./gates-section.ts";
import { fit, hang, indent, pack, paragraphs, widthOf } from "./layout.ts";
import { hasAsides, metricsSection } from "./metrics-section.ts";
import { plainLine } from "./plain.ts";
import { changeLines, regressionsSection } from "./regressions-section.ts";
import { renderRemarks } from "./remarks.ts";
import { comparisonSection } from "./render-comparison.ts";
import { slicesSection } from "./slices-section.ts";
import type { Style } from "./style.ts";
import { worstSection } from "./worst-section.ts";

const MAX_REGRESSIONS = 3;

/** A run's report: its verdict, then the cause, then the figures. Its length doesn't grow with the dataset. */
export function renderRun(run: RunSummary, style: Style): string {
  return paragraphs([
    verdict(run, style),
    problems(run, style),
    gatesSection(run, style),
    ...causeSections(run, MAX_REGRESSIONS, style),
    ...comparisonSections(run, style),
    conversationsSection(run, style),
    metricsSection(run, style),
    agreementSection(run, style),
    aggregatesSection(run, style),
    worstSection(run, style),
    // Beside regressions, the warning on a worse slice is enough.
    leadingComparison(run) ? [] : slicesSection(run, style),
    warningLines(run.warnings, style),
    footer(run, style),
  ]);
}

/** What the table of variants doesn't say of one of them. One that passed may need only its verdict. */
export function renderVariant(run: RunSummary, hasOwnExample: boolean, style: Style): string {
  const hasPassed = run.status === "passed";
  const metrics = Object.fromEntries(Object.entries(run.metrics).filter(([, metric]) => hasAsides(metric, style)));
  return paragraphs([
    verdict(run, style, [`run ${plainLine(run.id)}`]),
    problems(run, style),
    hasPassed ? [] : gatesSection(run, style),
    ...causeSections(run, 1, style),
    ...comparisonSections(run, style),
    conversationsSection(run, style),
    metricsSection({ ...run, metrics }, style),
    agreementSection({ ...run, worst: [] }, style),
    aggregatesSection(run, style),
    worstSection(run, style, hasPassed || !hasOwnExample ? [] : shownTrials(run).slice(0, 1)),
    warningLines(run.warnings, style),
    noteLines(run.notes, style),
  ]);
}

/** The samples that regressed, and what changed. In watch mode, those since the run before come first. */
export function causeSections(run: RunSummary, maxExamples: number, style: Style): string[][] {
  const comparison = leadingComparison(run);
  if (!comparison) return [];
  const isBaseline = comparison === run.baseline;
  const against = isBaseline ? "the baseline" : "the run before";
  const command = showRegressedCommand(comparison, isBaseline);
  const changes = indent(changeLines(comparison.changed, true, { ...style, width: style.width - 2 }));
  return [
    regressionsSection(comparison, { against, command, maxExamples }, style),
    changes.length > 0 ? [style.colors.bold("Changed"), ...changes] : [],
  ];
}

function leadingComparison(run: RunSummary): Comparison | undefined {
  if (run.previous?.regressions) return run.previous;
  return leadsWithRegressions(run, run.baseline) ? run.baseline : undefined;
}

function comparisonSections(run: RunSummary, style: Style): string[][] {
  return Object.entries({ "the baseline": run.baseline, "the run before": run.previous }).map(([what, comparison]) => {
    if (!comparison) return [];
    const { before, after } = comparison;
    const title = `Against ${what} (${before.variant === after.variant ? "" : `${before.variant}, `}${before.id})`;
    const changes = comparison === leadingComparison(run) ? "none" : "listed";
    return comparisonSection(comparison, { title, gates: run.gates, changes }, style);
  });
}

const problems = (run: RunSummary, style: Style): string[] =>
  renderRemarks(run.problems, style.colors.red("✗ "), style);

export const warningLines = (warnings: readonly Remark[], style: Style): string[] =>
  renderRemarks(warnings, style.colors.yellow("Warning: "), style);

export const noteLines = (notes: readonly Remark[], style: Style): string[] =>
  renderRemarks(notes, label("Note"), style).map(style.colors.dim);

const label = (name: string): string => name.padEnd("Latency  ".length);

export function statusColor(status: RunStatus, { colors }: Style): (text: string) => string {
  return { passed: colors.green, failed: colors.red, invalid: colors.yellow }[status];
}

function verdict(summary: RunSummary, style: Style, more: readonly string[] = []): string[] {
  const { bold, dim, inverse, yellow, isColorSupported } = style.colors;
  const { status, samples, trials, partial } = summary;
  const word = status.toUpperCase();
  const badge = `${statusColor(status, style)(inverse(bold(isColorSupported ? ` ${word} ` : word)))}  `;
  const room = style.width - widthOf(badge);
  const facts = [
    gateTally(summary),
    partial ? yellow(`only ${formatPartial(partial)}`) : count(samples, "sample"),
    trials > samples && count(trials, "trial"),
    formatDuration(summary.durationMs),
    ...more,
  ].filter((fact) => typeof fact === "string");
  return hang(badge, [bold(fit(plainLine(formatRunName(summary)), room)), ...pack(facts, dim(" · "), room)]);
}

function gateTally({ status, gates }: RunSummary): string | undefined {
  if (status === "invalid") return "don't rely on these figures";
  if (gates.length === 0) return undefined;
  const failed = gates.filter((gate) => !gate.passed).length;
  return failed > 0 ? `${failed} of ${count(gates.length, "gate")} failed` : `${count(gates.length, "gate")} met`;
}

function footer({ usage, usageMetrics, info, id, notes }: RunSummary, style: Style): string[] {
  const latency = usageMetrics.durationMs;
  const facts = {
    Latency: latency?.scored
      ? [`median ${formatDuration(latency.median)}`, `p95 ${formatDuration(latency.percentiles[95] ?? null)}`]
      : [],
    ...usageFacts(usage),
    Info: infoFacts(info),
    Run: [id],
  };
  return [...noteLines(notes, style), ...factLines(facts, style)];
}

export function usageFacts({ subject, evaluators, simulator }: RunSummary["usage"]): Record<string, string[]> {
  const partsOf = (usage: Usage | undefined): string[] =>
    usage?.calls || usage?.reusedVerdicts ? usageParts(usage) : [];
  return { Subject: partsOf(subject), User: partsOf(simulator), Judges: partsOf(evaluators) };
}

export function infoFacts(info: RunSummary["info"]): string[] {
  return Object.entries(info).map(
    ([key, value]) => `${key}=${typeof value === "string" ? value : JSON.stringify(value)}`,
  );
}

/** A labelled line for each fact that has any parts. */
export function factLines(facts: Record<string, readonly string[]>, { colors, width }: Style): string[] {
  const room = width - label("").length;
  const fitted = (parts: readonly string[]): string[] => parts.map((part) => fit(plainLine(part), room));
  return Object.entries(facts)
    .flatMap(([name, parts]) => hang(label(name), pack(fitted(parts), " · ", room)))
    .map(colors.dim);
}
