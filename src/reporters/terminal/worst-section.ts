import type { RunSummary, WorstTrial } from "../../runlog/summary.ts";
import { shownTrials, trialFacts } from "../what-to-show.ts";
import { indent } from "./layout.ts";
import { plainLine } from "./plain.ts";
import type { Style } from "./style.ts";
import { trialExcerpt } from "./trial-excerpt.ts";

/** The few worst trials, each with why, and the command that leads to the others. */
export function worstSection(run: RunSummary, style: Style, shown: readonly WorstTrial[] = shownTrials(run)): string[] {
  if (shown.length === 0) return [];
  const { bold, dim } = style.colors;
  const inner = { ...style, width: style.width - 2 };
  const hasKinds = shown.some(({ kind }) => kind) && run.status !== "invalid";
  return [
    run.status === "invalid"
      ? bold("An errored trial")
      : bold("Worst trials") + (hasKinds ? dim("  one of each kind of failure") : ""),
    ...indent(shown.flatMap((trial) => trialExcerpt(trial, inner, trialFacts(trial, run)))),
    ...(hasKinds ? indent([dim(`plumbline explain ${plainLine(run.id)}`)]) : []),
  ];
}
