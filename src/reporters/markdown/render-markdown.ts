import type { Comparison } from "../../runlog/comparison.ts";
import type { RunStatus, RunSummary } from "../../runlog/summary.ts";
import { count } from "../../values/text.ts";
import { formatCount, formatRunName } from "../format.ts";
import type { Report } from "../report.ts";
import { hoistShared } from "../shared-remarks.ts";
import { byEvaluation } from "../variants-table.ts";
import { isWorse, showRegressedCommand } from "../what-to-show.ts";
import { causeBlocks } from "./cause-blocks.ts";
import { comparisonBlocks } from "./comparison-blocks.ts";
import { sideBySideTable } from "./figure-tables.ts";
import { code, codeBlock } from "./inert.ts";
import { remarksList } from "./remarks.ts";
import { factsOf, runBlocks, STATUS } from "./run-blocks.ts";
import { table } from "./table.ts";

/** GitHub's limit for a comment. It is held to in bytes, which is safe however characters are counted. */
const MAX_BYTES = 65_536;
const ROOM_FOR_LAST_LINE = 200;
/** The most rows of a table: each is tried in turn, until the report fits. */
const ROW_LIMITS = [100, 20, 5];
const RUNS_LISTED = 40;
const WORST_FIRST: readonly RunStatus[] = ["invalid", "failed", "passed"];

/**
 * A report for a pull-request comment or a job summary, worst run first. To fit, it shortens tables, and then leaves
 * out the last runs' details, and says so.
 */
export function renderMarkdown(report: Report): string {
  const runs = WORST_FIRST.flatMap((status) => report.runs.filter((run) => run.status === status));
  const head = paragraphs(overview(report, runs));
  const room = MAX_BYTES - ROOM_FOR_LAST_LINE - Buffer.byteLength(head);
  let details: string[] = [];
  for (const limit of ROW_LIMITS) {
    details = detailsWithin(room, runs, report, limit);
    if (details.length === runs.length) return head + details.join("");
  }
  const rest = count(runs.length - details.length, "run");
  return `${head}${details.join("")}_The details of ${rest} are left out for length. \`plumbline report RUN\` shows any run._\n`;
}

function overview({ status, error, best }: Report, runs: readonly RunSummary[]): string[] {
  // The marker lets a workflow find its earlier comment.
  const title = [
    "<!-- plumbline report -->",
    `## Evaluations: ${STATUS[status]}`,
    ...(error ? [codeBlock(error)] : []),
    ...(best ? [codeBlock(best.message)] : []),
  ];
  if (runs.length < 2) return title;
  const tally = WORST_FIRST.map((each) => [each, runs.filter((run) => run.status === each).length] as const)
    .filter(([, amount]) => amount > 0)
    .map(([each, amount]) => `${formatCount(amount)} ${each}`);
  const rows = runs.map((run) => [code(formatRunName(run)), STATUS[run.status], factsOf(run).join(" · ")]);
  return [
    ...title,
    `${count(runs.length, "run")}: ${tally.join(", ")}.`,
    ...table(["Run", "Result", "Counts"], "lll", rows, RUNS_LISTED),
  ];
}

/** As many runs as fit. An evaluation's table of variants follows those of them that didn't pass. */
function detailsWithin(room: number, runs: readonly RunSummary[], report: Report, limit: number): string[] {
  const parts = new Map(byEvaluation(report.runs).flatMap((group) => partsOf(group, report.comparisons, limit)));
  const details: string[] = [];
  let left = room;
  for (const run of runs) {
    const text = paragraphs(parts.get(run)?.() ?? []);
    left -= Buffer.byteLength(text);
    if (left < 0) break;
    details.push(text);
  }
  return details;
}

/** For each run of one evaluation, a function that draws its blocks. Most of a very large report is never drawn. */
function partsOf(
  group: readonly RunSummary[],
  all: readonly Comparison[],
  limit: number,
): [RunSummary, () => string[]][] {
  const runs = hoistShared(group);
  const comparisons = hoistShared(all.filter(({ after }) => group.some(({ id }) => id === after.id)));
  const shared = {
    warnings: [...runs.warnings, ...comparisons.warnings],
    notes: [...runs.notes, ...comparisons.notes],
  };
  const hasVariants = group.length > 1;
  const firstPassed = group.find(({ status }) => status === "passed");
  const host = hasVariants && (firstPassed ?? group.findLast(({ status }) => status === "failed") ?? group.at(-1));
  return group.map((original, at) => {
    const run = runs.items[at] ?? original;
    const draw = (): string[] => {
      const compared = comparisons.items.filter(({ after }) => after.id === run.id);
      const own = runBlocks(
        run,
        compared.flatMap((one) => againstAnother(run, one, limit)),
        hasVariants,
        limit,
      );
      if (original !== host) return own;
      const title = `### ${code(run.evaluation)}: quality, cost and latency`;
      const sideBySide = [title, ...sideBySideTable(group, limit), ...remarksList(shared, limit)];
      return firstPassed ? [...sideBySide, ...own] : [...own, ...sideBySide];
    };
    return [original, draw];
  });
}

function againstAnother({ gates }: RunSummary, comparison: Comparison, limit: number): string[] {
  const [before, after] = [comparison.before, comparison.after].map(({ id, variant }) =>
    code(comparison.before.variant === comparison.after.variant ? id : variant),
  );
  const cause = isWorse(comparison)
    ? causeBlocks(comparison, `${before}`, showRegressedCommand(comparison, false), limit)
    : [];
  const changed = cause.length > 0 ? [] : comparison.changed;
  return [...cause, `#### ${after} against ${before}`, ...comparisonBlocks({ ...comparison, changed }, gates, limit)];
}

function paragraphs(blocks: readonly string[]): string {
  return blocks.map((block) => `${block}\n\n`).join("");
}
