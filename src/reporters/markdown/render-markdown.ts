import type { Comparison } from "../../runlog/comparison.ts";
import type { RunStatus, RunSummary } from "../../runlog/summary.ts";
import { count } from "../../values/text.ts";
import { formatCount, formatRunName } from "../format.ts";
import type { Report } from "../report.ts";
import { byEvaluation } from "../variants-table.ts";
import { isWorse, showRegressedCommand } from "../what-to-show.ts";
import { causeBlocks } from "./cause-blocks.ts";
import { comparisonBlocks } from "./comparison-blocks.ts";
import { sideBySideTable } from "./figure-tables.ts";
import { code, codeBlock } from "./inert.ts";
import { factsOf, runBlocks, STATUS } from "./run-blocks.ts";
import { table } from "./table.ts";

/** GitHub's limit for a comment. It is held to in bytes, which is safe however characters are counted. */
const LONGEST = 65_536;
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
  const room = LONGEST - ROOM_FOR_LAST_LINE - Buffer.byteLength(head);
  let details: string[] = [];
  for (const limit of ROW_LIMITS) {
    details = detailsWithin(room, runs, report, limit);
    if (details.length === runs.length) return head + details.join("");
  }
  const rest = count(runs.length - details.length, "run");
  return `${head}${details.join("")}_The details of ${rest} are left out for length. \`plumbline report RUN\` shows any run._\n`;
}

function overview({ status, error }: Report, runs: readonly RunSummary[]): string[] {
  // The marker lets a workflow find its earlier comment.
  const title = [
    "<!-- plumbline report -->",
    `## Evaluations: ${STATUS[status]}`,
    ...(error ? [codeBlock(error)] : []),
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

/** As many runs as fit. An evaluation's table of variants comes before its runs or, if any failed, after those. */
function detailsWithin(room: number, runs: readonly RunSummary[], report: Report, limit: number): string[] {
  const tables = new Map(
    byEvaluation(report.runs)
      .filter((variants) => variants.length > 1)
      .map((variants) => {
        const ordered = runs.filter((run) => variants.includes(run));
        const title = `### ${code(ordered[0]?.evaluation ?? "")}: quality, cost and latency`;
        const place = ordered.find(({ status }) => status === "passed");
        return [
          place ?? ordered.at(-1),
          { isBefore: place !== undefined, blocks: [title, ...sideBySideTable(variants, limit)] },
        ];
      }),
  );
  const details: string[] = [];
  let left = room;
  for (const run of runs) {
    const compared = report.comparisons.filter(({ after }) => after.id === run.id);
    const own = [...runBlocks(run, limit), ...compared.flatMap((comparison) => againstAnother(run, comparison, limit))];
    const { isBefore, blocks = [] } = tables.get(run) ?? {};
    const text = paragraphs(isBefore ? [...blocks, ...own] : [...own, ...blocks]);
    left -= Buffer.byteLength(text);
    if (left < 0) break;
    details.push(text);
  }
  return details;
}

function againstAnother({ gates }: RunSummary, comparison: Comparison, limit: number): string[] {
  const [before, after] = [comparison.before, comparison.after].map(({ id, variant }) =>
    code(comparison.before.variant === comparison.after.variant ? id : variant),
  );
  const cause = isWorse(comparison)
    ? causeBlocks(comparison, `${before}`, showRegressedCommand(comparison, false), limit)
    : [];
  const changed = cause.length > 0 ? [] : comparison.changed;
  return [`#### ${after} against ${before}`, ...comparisonBlocks({ ...comparison, changed }, gates, limit), ...cause];
}

function paragraphs(blocks: readonly string[]): string {
  return blocks.map((block) => `${block}\n\n`).join("");
}
