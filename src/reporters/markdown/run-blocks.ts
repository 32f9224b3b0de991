import { noUsage } from "../../evaluation/usage.ts";
import type { RunStatus, RunSummary, WorstTrial } from "../../runlog/summary.ts";
import { count } from "../../values/text.ts";
import { formatCount, formatDuration, formatPartial, formatRunName, usageParts } from "../format.ts";
import { endingParts } from "../format-conversations.ts";
import { formatGateFigure } from "../format-gate.ts";
import { failedFirst, leadsWithRegressions, shownTrials, showRegressedCommand, trialFacts } from "../what-to-show.ts";
import { causeBlocks, reasonText } from "./cause-blocks.ts";
import { comparisonBlocks } from "./comparison-blocks.ts";
import { aggregatesTable, agreementTable, correctedMeansTable, metricsTable, slicesTable } from "./figure-tables.ts";
import { code, codeBlock, prose } from "./inert.ts";
import { remarksList } from "./remarks.ts";
import { leftOut, table } from "./table.ts";

export const STATUS: Readonly<Record<RunStatus, string>> = {
  passed: "✅ passed",
  failed: "❌ failed",
  invalid: "⚠️ invalid",
};

/** A part of a run's report, with at most `limit` rows. One with nothing to say gives no blocks. */
type Section = (run: RunSummary, limit: number) => string[];

const VERDICT: readonly Section[] = [
  (run) => [`### ${code(formatRunName(run))} ${STATUS[run.status]}`, factsOf(run).join(" · ")],
  problems,
];

const FIGURES: readonly Section[] = [
  (run, limit) => (run.status === "failed" ? titled("Worst trials", worstTrials(run, limit)) : []),
  againstBaseline,
  (run) => titled("Conversations", run.conversations ? [endingParts(run.conversations).join(" · ")] : []),
  (run, limit) => titled("Metrics", metricsTable(run, limit)),
  correctedMeansTable,
  agreementTable,
  aggregatesTable,
  (run, limit) => (run.status === "failed" ? [] : folded("Worst trials", worstTrials(run, limit))),
  (run, limit) => folded("Slices", slicesTable(run, limit)),
];

/**
 * A run's verdict and its cause, then `compared`, which sets it against other runs, and then its figures. Those of a
 * variant that passed are folded away, since the table of variants has them.
 */
export function runBlocks(run: RunSummary, compared: readonly string[], isVariant: boolean, limit: number): string[] {
  const blocks = (...sections: Section[]): string[] => sections.flatMap((section) => section(run, limit));
  if (!isVariant || run.status !== "passed")
    return [...blocks(...VERDICT, gates, regressions), ...compared, ...blocks(...FIGURES, remarksList, footer)];
  return [
    ...blocks(...VERDICT, regressions, remarksList),
    ...compared,
    ...folded("Figures", blocks(gates, ...FIGURES, footer)),
  ];
}

export function factsOf({ status, gates, samples, trials, errored, partial }: RunSummary): string[] {
  const met = gates.filter((gate) => gate.passed).length;
  return [
    status !== "invalid" && gates.length > 0 && `${met} of ${count(gates.length, "gate")} met`,
    partial ? `**only ${prose(formatPartial(partial))}**` : count(samples, "sample"),
    trials > samples && count(trials, "trial"),
    errored > 0 && `**${formatCount(errored)} errored**`,
  ].filter((fact) => typeof fact === "string");
}

function problems({ problems }: RunSummary, limit: number): string[] {
  if (problems.length === 0) return [];
  return [
    "**Don't rely on these figures.** The run is invalid because:",
    ...problems.slice(0, limit).map(({ message }) => codeBlock(message)),
    ...leftOut(problems.length - limit),
  ];
}

function gates(run: RunSummary, limit: number): string[] {
  const { status } = run;
  const rows = failedFirst(run.gates).map((gate) => {
    const result = status === "invalid" ? "not judged" : STATUS[gate.passed ? "passed" : "failed"];
    return [
      code(gate.description, 200),
      formatGateFigure(run, gate),
      result + (gate.detail ? `: ${prose(gate.detail)}` : ""),
    ];
  });
  return table(["Gate", "Value", "Result"], "lrl", rows, limit);
}

function regressions(run: RunSummary, limit: number): string[] {
  const { baseline } = run;
  if (!baseline || !leadsWithRegressions(run, baseline)) return [];
  return causeBlocks(baseline, "the baseline", showRegressedCommand(baseline, true), limit);
}

function againstBaseline(run: RunSummary, limit: number): string[] {
  const { baseline, gates } = run;
  if (!baseline) return [];
  const changed = leadsWithRegressions(run, baseline) ? [] : baseline.changed;
  return titled("Against the baseline", comparisonBlocks({ ...baseline, changed }, gates, limit));
}

function worstTrials(run: RunSummary, limit: number): string[] {
  const describe = (trial: WorstTrial): string[] => {
    const { id, input, output, expected, reasons } = trial;
    return [
      [`- ${code(id)}`, ...trialFacts(trial, run)].join(" · "),
      ...Object.entries({ input, output, expected }).flatMap(([name, text]) =>
        text === undefined ? [] : `  - ${name}: ${code(text, 300)}`,
      ),
      ...reasons.map((reason) => `  - ${reasonText(reason)}`),
    ];
  };
  const lines = shownTrials(run).slice(0, limit).flatMap(describe);
  return lines.length > 0 ? [lines.join("\n")] : [];
}

function titled(title: string, blocks: readonly string[]): string[] {
  return blocks.length > 0 ? [`#### ${title}`, ...blocks] : [];
}

function folded(title: string, blocks: readonly string[]): string[] {
  return blocks.length > 0 ? [`<details><summary>${title}</summary>`, ...blocks, "</details>"] : [];
}

function footer({ id, durationMs, usage }: RunSummary): string[] {
  const spent = Object.entries({
    Subject: usage.subject,
    "Simulated user": usage.simulator ?? noUsage(),
    Judges: usage.evaluators,
  })
    .filter(([, { calls, reusedVerdicts }]) => calls > 0 || reusedVerdicts)
    .map(([who, used]) => `${who}: ${prose(usageParts(used).join(", "))}`);
  return [[`Run ${code(id)}`, formatDuration(durationMs), ...spent].join(" · ")];
}
