import type { Explanation, FailureKind } from "../../runlog/explanation.ts";
import { count } from "../../values/text.ts";
import { formatCount, formatInterval, formatPercent, formatRunName, usageParts } from "../format.ts";
import { fit, hang, indent, pack, wrap } from "./layout.ts";
import { plain, plainLine } from "./plain.ts";
import { renderRemarks } from "./remarks.ts";
import type { Style } from "./style.ts";
import { trialExcerpt } from "./trial-excerpt.ts";

/** Smaller kinds get their figures alone. */
const MAX_EXAMPLES = 6;

/** Each kind of failure with its figures, an example and the command that shows its trials. `runName` is for that command. */
export function renderExplanation(explanation: Explanation, runName: string, style: Style): string {
  const { bold, dim, yellow } = style.colors;
  const { run, kinds, classify, incomplete, notes, usage } = explanation;
  const blocks = [
    [bold(fit(plainLine(formatRunName(run)), style.width)), ...pack(factsOf(explanation), " · ", style.width)],
    renderRemarks(incomplete ? [incomplete] : [], yellow("Incomplete: "), style),
    ...kinds.map((kind, at) => kindBlock(kind, at < MAX_EXAMPLES, runName, style)),
    classify
      ? [bold("To track these kinds as a metric, add this evaluator"), ...indent(plain(classify).split("\n"))]
      : [],
    [
      ...renderRemarks(notes, "Note   ", style),
      ...hang("Model  ", usage ? pack(usageParts(usage).map(plainLine), " · ", style.width - 7) : []),
    ].map(dim),
  ];
  return `${blocks.flatMap((lines) => (lines.length > 0 ? lines.join("\n") : [])).join("\n\n")}\n`;
}

function factsOf({ run, failures, heldOut, read, kinds, model }: Explanation): string[] {
  const facts = [
    `${formatCount(failures + heldOut)} of ${count(run.trials, "trial")} failed`,
    heldOut > 0 && `${formatCount(heldOut)} of them held out, and not read`,
    read < failures && `a random ${formatCount(read)} were read`,
    kinds.length > 0 && count(kinds.length, "kind"),
    kinds.length > 0 && (model ? `names written by a model (${plainLine(model)})` : "grouped by check and reason"),
  ];
  return facts.filter((fact) => typeof fact === "string");
}

function kindBlock(kind: FailureKind, hasExample: boolean, runName: string, style: Style): string[] {
  const { bold, dim } = style.colors;
  const room = style.width - 2;
  const figures = `${count(kind.count, "failure")} · ${formatPercent(kind.share)} (95% interval ${formatInterval(kind.interval, formatPercent)})`;
  return [
    ...wrap(plainLine(kind.name), style.width).map(bold),
    ...indent([
      ...(kind.description ? wrap(plainLine(kind.description), room) : []),
      figures,
      ...(hasExample ? trialExcerpt(kind.example, { ...style, width: room }) : []),
      dim(`plumbline show ${plainLine(runName)} --kind ${plainLine(kind.key)}`),
    ]),
  ];
}
