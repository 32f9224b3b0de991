import type { Change, Comparison, RegressedTrial, TextDiff } from "../../runlog/comparison.ts";
import { count } from "../../values/text.ts";
import { formatCount } from "../format.ts";
import { commonOutputLead, formatRegressed, isToldBy } from "../what-to-show.ts";
import { fit, hang, indent, wrap } from "./layout.ts";
import { plainLine } from "./plain.ts";
import type { Style } from "./style.ts";
import { trialExcerpt } from "./trial-excerpt.ts";

const MAX_CHANGES = 8;
/** Over all the diffs of one comparison. */
const MAX_DIFF_LINES = 10;

interface Options {
  /** "the baseline". */
  readonly against: string;
  readonly command: string;
  readonly maxExamples: number;
}

/** The samples that got worse, each with its output before and after. */
export function regressionsSection({ regressions }: Comparison, options: Options, style: Style): string[] {
  if (!regressions) return [];
  const { bold, dim } = style.colors;
  const { examples, commonOutput } = regressions;
  const inner = { ...style, width: style.width - 2 };
  const common = commonOutput && `${commonOutputLead(regressions)}: ${plainLine(commonOutput.text) || "(empty)"}`;
  // Samples that give the common output need only one example between them.
  const isCommon = ({ output }: RegressedTrial): boolean => commonOutput !== undefined && output === commonOutput.text;
  const shown = examples
    .filter((trial) => !isCommon(trial) || trial === examples.find(isCommon))
    .slice(0, options.maxExamples);
  return [
    bold(fit(plainLine(formatRegressed(regressions, options.against)), style.width)),
    ...indent([
      ...(common ? [fit(common, inner.width)] : []),
      ...shown.flatMap((trial) => trialExcerpt(trial, inner)),
      ...(examples.length > 0 ? [dim(plainLine(options.command))] : []),
    ]),
  ];
}

/** What changed between two runs. With `withDiffs`, a changed text is shown line by line. */
export function changeLines(changed: readonly Change[], withDiffs: boolean, style: Style): string[] {
  let room = MAX_DIFF_LINES;
  const lines = changed.slice(0, MAX_CHANGES).flatMap((change) => {
    const { description, diffs = [] } = change;
    const shown = (withDiffs ? diffs : []).flatMap((diff) => {
      const drawn = room > 0 ? diffLines(diff, room, style) : [];
      room -= drawn.length;
      return drawn.length > 0 ? { name: diff.name, drawn } : [];
    });
    return [
      ...(isToldBy(change, shown) ? [] : wrap(plainLine(description), style.width)),
      ...shown.flatMap(({ name, drawn }) => [fit(plainLine(name), style.width), ...drawn]),
    ];
  });
  const rest = changed.length - MAX_CHANGES;
  return rest > 0 ? [...lines, `and ${formatCount(rest)} more in --json`] : lines;
}

/** The diff in about `room` lines. Unchanged lines give way first, and the rest is shared between removals and additions. */
export function diffLines({ lines, leftOut }: TextDiff, room: number, { colors, width }: Style): string[] {
  const paints: Record<string, (text: string) => string> = { "-": colors.red, "+": colors.green };
  const all = lines.map((line) => {
    const [sign, text] = [line.charAt(0), plainLine(line.slice(1))];
    const paint = paints[sign];
    const parts = (paint ? wrap(text, width - 4) : [text]).map((part) => fit(part, width - 4));
    return { sign, drawn: hang(`  ${sign} `, parts).map((part) => (paint ?? colors.dim)(part.trimEnd())) };
  });
  const fits = all.flatMap(({ drawn }) => drawn).length <= room;
  const heightOf = (wanted: string): number => all.flatMap(({ sign, drawn }) => (sign === wanted ? drawn : [])).length;
  const left: Record<string, number> = {
    "-": Math.max(room / 2, room - heightOf("+")),
    "+": Math.max(room / 2, room - heightOf("-")),
  };
  const shown = all.filter(({ sign, drawn }) => {
    const space = left[sign] ?? 0;
    left[sign] = space - drawn.length;
    return fits || space > 0;
  });
  const rest = all.filter((line) => line.sign in paints && !shown.includes(line)).length + leftOut;
  return [
    ...shown.flatMap(({ drawn }) => drawn),
    ...(rest > 0 ? [colors.dim(`  and ${count(rest, "more line")}`)] : []),
  ];
}
