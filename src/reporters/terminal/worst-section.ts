import type { RunSummary, WorstTrial } from "../../runlog/summary.ts";
import { fit, hang, indent, pack, widthOf, wrap } from "./layout.ts";
import { plainLine } from "./plain.ts";
import type { Style } from "./style.ts";

const TRIALS_SHOWN = 3;
const REASONS_SHOWN = 2;
const REASON_LINES = 2;
const PATH_LINES = 3;
const MARGIN = 4;

/** The few worst trials, each with why. When errors made the run invalid, the problems have already said why. */
export function worstSection(summary: RunSummary, style: Style): string[] {
  const { samples, trials, status } = summary;
  const shown = shownTrials(summary);
  if (shown.length === 0) return [];
  const title = status === "invalid" ? "An errored trial" : "Worst trials";
  return [style.colors.bold(title), ...shown.flatMap((trial) => indent(describe(trial, trials > samples, style)))];
}

export function shownTrials({ worst, status }: RunSummary): WorstTrial[] {
  const shown = status === "invalid" ? worst.filter(hasError).slice(0, 1) : worst.slice(0, TRIALS_SHOWN);
  return shown.map((trial) => ({ ...trial, reasons: trial.reasons.slice(0, REASONS_SHOWN) }));
}

const hasError = (trial: WorstTrial): boolean => trial.reasons.some((reason) => reason.errored);

function describe(trial: WorstTrial, hasRepeats: boolean, { colors, width }: Style): string[] {
  const room = width - MARGIN;
  const label = (name: string): string => colors.dim(name.padEnd("expected  ".length));
  const textWidth = room - widthOf(label(""));
  const field = (name: string, text: string | undefined): string[] =>
    text === undefined ? [] : [label(name) + (fit(plainLine(text), textWidth) || colors.dim("(empty)"))];
  const steps = (trial.path ?? []).map((step, at) => fit(`${at > 0 ? "→ " : ""}${plainLine(step)}`, textWidth));
  const reasons = trial.reasons.flatMap(({ metric, text, errored }) => {
    const sentence = errored ? `${metric ?? "the subject"} errored: ${text}` : `${metric} ${text}`;
    const lines = atMost(wrap(plainLine(sentence), room - 2), REASON_LINES, room - 2);
    return hang(errored ? colors.red("✗ ") : colors.yellow("• "), lines);
  });
  return [
    colors.cyan(fit(plainLine(trial.id), room - 12)) + (hasRepeats ? colors.dim(` repeat ${trial.repeat}`) : ""),
    ...indent([
      ...field("input", trial.input),
      ...field("output", trial.output),
      ...field("expected", trial.expected),
      ...hang(label("path"), atMost(pack(steps, " ", textWidth), PATH_LINES, textWidth)),
      ...reasons,
    ]),
  ];
}

/** The first lines, the last of them showing that there was more. */
function atMost(lines: readonly string[], limit: number, width: number): string[] {
  return lines.slice(0, limit).map((line, at) => fit(at === limit - 1 ? lines.slice(at).join(" ") : line, width));
}
