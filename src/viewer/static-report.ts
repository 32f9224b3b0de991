import { RunTable } from "../analysis/run-table.ts";
import type { Report } from "../reporters/report.ts";
import type { Comparison } from "../runlog/comparison.ts";
import { LogReader } from "../runlog/reader.ts";
import type { RunSummary } from "../runlog/summary.ts";
import { listingOf, pointOf, viewOf } from "./logs/describe-run.ts";
import { embedTrials, type Room } from "./logs/embed-trials.ts";
import { movesOf } from "./logs/moves.ts";
import { ShownTrials } from "./logs/shown-trials.ts";
import { pageHtml } from "./page-html.ts";
import type { MoveList, ReportBody, ReportHead } from "./shared/report-data.ts";

/** What a report holds at most, shared evenly among its runs, so that it can still be mailed and opened. */
const ROOM: Room = { trials: 10_000, characters: 20_000_000 };
/** How many samples a comparison lists for each metric and direction. */
const MOVES_LISTED = 500;
/** How many samples that moved are sure of a place, so that a comparison has outputs to show. */
const MOVES_FEATURED = 100;

/**
 * The pieces of the viewer as one offline HTML file. Its figures are the report's own, and always cover every trial. When the trials
 * don't all fit, errored and failed ones are kept first, and the page says how many were left out. Held-out trials are
 * never included.
 */
export function renderHtml({ runs, comparisons }: Pick<Report, "runs" | "comparisons">): string[] {
  const room = { trials: Math.ceil(ROOM.trials / runs.length), characters: ROOM.characters / runs.length };
  const head: ReportHead = { mode: "report", runs: [], comparisons };
  const body: ReportBody = { trials: {}, moves: [], files: {} };
  const embed = (summary: RunSummary, trials: ShownTrials): void => {
    const { log } = trials.table;
    const ends = { id: summary.id, header: log.header, summary: log.summary() && summary, running: false };
    const embedded = embedTrials(trials, featuredRows(trials, body.moves), room, body.files);
    const counts = { heldOut: trials.heldOut, leftOut: trials.rows.length - embedded.length };
    body.trials[summary.id] = embedded;
    head.runs[runs.indexOf(summary)] = {
      listing: listingOf(ends),
      view: viewOf(ends, summary),
      point: pointOf(ends),
      ...counts,
    };
  };
  // Two runs are in memory at a time: an evaluation's first, and one that is compared with it.
  for (const first of runs.filter(({ id }) => !comparisons.some(({ after }) => after.id === id))) {
    const firstTrials = trialsOf(first);
    for (const comparison of comparisons.filter(({ before }) => before.id === first.id)) {
      const later = runs.find(({ id }) => id === comparison.after.id) as RunSummary;
      const laterTrials = trialsOf(later);
      body.moves.push(...listMoves(firstTrials, laterTrials, comparison));
      embed(later, laterTrials);
    }
    embed(first, firstTrials);
  }
  return pageHtml(head, body).pieces;
}

function trialsOf({ path }: RunSummary): ShownTrials {
  return new ShownTrials(RunTable.read(new LogReader(path)));
}

function listMoves(before: ShownTrials, after: ShownTrials, comparison: Comparison): MoveList[] {
  const moves = movesOf([before, after], comparison);
  return Object.keys(comparison.metrics).flatMap((metric) =>
    (["regressed", "improved"] as const).map((direction) => ({
      before: comparison.before.id,
      after: comparison.after.id,
      metric,
      direction,
      ...moves(metric, direction, { offset: 0, limit: MOVES_LISTED }),
    })),
  );
}

/** The run's side of the samples that moved furthest. Both runs of a comparison feature the same ones. */
function featuredRows(trials: ShownTrials, all: readonly MoveList[]): number[] {
  return all.flatMap((list) => {
    const side = (["before", "after"] as const).find((name) => list[name] === trials.table.header.id);
    if (!side) return [];
    const lists = all.filter(({ after, total }) => after === list.after && total > 0).length;
    const featured = list.items.slice(0, Math.ceil(MOVES_FEATURED / lists));
    return featured.flatMap((move) => trials.find(move.id, move[side].repeat) ?? []);
  });
}
