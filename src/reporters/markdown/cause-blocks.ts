// Why a change is worse: the samples that regressed, and what changed.

import type { Comparison, RegressedTrial } from "../../runlog/comparison.ts";
import type { Reason } from "../../runlog/summary.ts";
import { commonOutputLead, formatRegressed, isToldBy } from "../what-to-show.ts";
import { code, codeBlock, prose } from "./inert.ts";
import { leftOut, table } from "./table.ts";

const MAX_CELL_LENGTH = 200;
const MAX_DIFFS = 5;
const MAX_DIFF_LENGTH = 6000;

/** `against` is Markdown, such as "the baseline". */
export function causeBlocks(comparison: Comparison, against: string, command: string, limit: number): string[] {
  const { regressions } = comparison;
  if (!regressions) return [];
  const { examples, commonOutput } = regressions;
  const rows = examples.slice(0, commonOutput ? 3 : undefined).map(rowOf);
  return [
    `#### ${formatRegressed(regressions, against)}`,
    ...(commonOutput ? [`${commonOutputLead(regressions)} ${code(commonOutput.text, MAX_CELL_LENGTH)}`] : []),
    ...table(["Sample", "Input", "Before", "After", "Why"], "lllll", rows, limit),
    ...(rows.length > 0 ? [`To read them all: ${code(command)}`] : []),
    ...changeBlocks(comparison, limit),
  ];
}

function rowOf({ id, input, before, output, reasons }: RegressedTrial): string[] {
  const cell = (text: string | undefined): string => (text === undefined ? "" : code(text, MAX_CELL_LENGTH));
  return [code(id, 60), cell(input), cell(before), cell(output), reasons.slice(0, 2).map(reasonText).join("; ")];
}

export function reasonText({ metric, culprit = "subject", text, errored }: Reason): string {
  return `${metric === undefined ? `the ${prose(culprit, 40)}` : code(metric)}${errored ? " errored:" : ""} ${prose(text, 300)}`;
}

function changeBlocks({ changed }: Comparison, limit: number): string[] {
  if (changed.length === 0) return [];
  const listed = changed.filter((change) => !isToldBy(change, change.diffs ?? []));
  const diffs = changed.flatMap((change) => change.diffs ?? []).slice(0, MAX_DIFFS);
  const items = listed.slice(0, limit).map(({ description }) => `- Changed: ${prose(description)}`);
  return [
    "#### What changed",
    ...(items.length > 0 ? [items.join("\n"), ...leftOut(listed.length - limit)] : []),
    ...diffs.flatMap(({ name, lines, leftOut: rest }) => [
      code(name),
      codeBlock(lines.slice(0, limit).join("\n"), MAX_DIFF_LENGTH, "diff"),
      ...leftOut(rest + Math.max(0, lines.length - limit)),
    ]),
  ];
}
