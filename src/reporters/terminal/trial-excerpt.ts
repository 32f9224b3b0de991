import { fromWhereTheyPart } from "../../analysis/excerpt.ts";
import type { RegressedTrial } from "../../runlog/comparison.ts";
import { formatReason } from "../../runlog/format-figures.ts";
import { fit, hang, indent, pack, shortName, widthOf, wrap } from "./layout.ts";
import { plainLine } from "./plain.ts";
import type { Style } from "./style.ts";

const MAX_REASONS = 2;
const MAX_REASON_LINES = 2;
const MAX_PATH_LINES = 3;

/** A trial in a few lines: its id and `facts`, a line for each text, and why it fell short. */
export function trialExcerpt(trial: RegressedTrial, { colors, width }: Style, facts: readonly string[] = []): string[] {
  const room = width - 2;
  const label = (name: string): string => colors.dim(name.padEnd("expected  ".length));
  const textWidth = room - widthOf(label(""));
  const field = (name: string, text: string | undefined): string[] =>
    text === undefined ? [] : [label(name) + (fit(text, textWidth) || colors.dim("(empty)"))];
  const [before, output] = fromWhereTheyPart(lineOf(trial.before), lineOf(trial.output), textWidth);
  const steps = (trial.path ?? []).map((step, at) => fit(`${at > 0 ? "→ " : ""}${plainLine(step)}`, textWidth));
  const reasons = trial.reasons.slice(0, MAX_REASONS).flatMap((reason) => {
    const lines = atMost(wrap(plainLine(formatReason(reason)), room - 2), MAX_REASON_LINES, room - 2);
    return hang(reason.errored ? colors.red("✗ ") : colors.yellow("• "), lines);
  });
  const aside = facts.length > 0 ? `  ${facts.join(" · ")}` : "";
  return [
    colors.cyan(shortName(plainLine(trial.id), Math.max(12, width - aside.length))) + colors.dim(aside),
    ...indent([
      ...field("input", lineOf(trial.input)),
      ...field("before", before),
      ...field(before === undefined ? "output" : "after", output),
      ...field("expected", lineOf(trial.expected)),
      ...hang(label("path"), atMost(pack(steps, " ", textWidth), MAX_PATH_LINES, textWidth)),
      ...reasons,
    ]),
  ];
}

const lineOf = (text: string | undefined): string | undefined => (text === undefined ? undefined : plainLine(text));

/** The first lines, the last of them showing that there was more. */
function atMost(lines: readonly string[], limit: number, width: number): string[] {
  return lines.slice(0, limit).map((line, at) => fit(at === limit - 1 ? lines.slice(at).join(" ") : line, width));
}
