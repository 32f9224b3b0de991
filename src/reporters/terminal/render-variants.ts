import { addUsage, noUsage } from "../../evaluation/usage.ts";
import type { Comparison } from "../../runlog/comparison.ts";
import type { RunSummary } from "../../runlog/summary.ts";
import { hoistShared } from "../shared-remarks.ts";
import { isWorse } from "../what-to-show.ts";
import { paragraphs } from "./layout.ts";
import { renderVariantComparison } from "./render-comparison.ts";
import { factLines, infoFacts, noteLines, renderVariant, usageFacts, warningLines } from "./render-run.ts";
import type { Style } from "./style.ts";
import { variantsSection } from "./variants-section.ts";

/** One evaluation's variants: each verdict with its cause, one table of them all, and each against the first. */
export function renderVariants(
  allRuns: readonly RunSummary[],
  allComparisons: readonly Comparison[],
  style: Style,
): string {
  const [runs, comparisons] = [hoistShared(allRuns), hoistShared(allComparisons)];
  const total = (role: keyof RunSummary["usage"]) =>
    allRuns.reduce((sum, { usage }) => addUsage(sum, usage[role] ?? noUsage()), noUsage());
  const facts = {
    ...usageFacts({ subject: total("subject"), evaluators: total("evaluators"), simulator: total("simulator") }),
    Info: [...new Set(allRuns.flatMap(({ info }) => infoFacts(info)))],
    Details: ["plumbline report RUN shows one variant in full"],
  };
  const gatesOf = ({ after }: Comparison) => allRuns.find(({ id }) => id === after.id)?.gates ?? [];
  const isShownWorse = ({ id }: RunSummary) => allComparisons.some((one) => one.after.id === id && isWorse(one));
  return [
    ...runs.items.map((run) => renderVariant(run, !isShownWorse(run), style)),
    paragraphs([variantsSection(allRuns, style)]),
    ...comparisons.items.map((comparison) => renderVariantComparison(comparison, gatesOf(comparison), style)),
    paragraphs([
      warningLines([...runs.warnings, ...comparisons.warnings], style),
      [...noteLines([...runs.notes, ...comparisons.notes], style), ...factLines(facts, style)],
    ]),
  ].join("");
}
