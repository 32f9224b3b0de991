import { asMeasuredBy } from "../analysis/compare/same-measure.ts";
import { RunTable } from "../analysis/run-table.ts";
import { locateBaseline } from "../baselines/locate-baseline.ts";
import { isThresholdGate } from "../evaluation/gate.ts";
import type { Report } from "../reporters/report.ts";
import { listingOf } from "../reporters/run-listing.ts";
import type { Comparison } from "../runlog/comparison.ts";
import { LogReader } from "../runlog/reader.ts";
import type { RunSummary } from "../runlog/summary.ts";
import { pointOf, viewOf } from "./logs/describe-run.ts";
import { embedTrials, type Room } from "./logs/embed-trials.ts";
import { movesOf, pageOfMoves } from "./logs/moves.ts";
import { ShownTrials } from "./logs/shown-trials.ts";
import { pageHtml } from "./page-html.ts";
import type { MoveList, ReportBody, ReportHead } from "./shared/report-data.ts";
import { baselineIdOf, runOfBaseline } from "./shared/run-ids.ts";
import type { Outcome } from "./shared/source.ts";

/** What a report holds at most, shared evenly among its runs, so that it can still be mailed and opened. */
const ROOM: Room = { trials: 10_000, characters: 20_000_000 };
/** How many samples a comparison lists for each metric and direction. */
const MOVES_LISTED = 500;
/** How many samples that moved are sure of a place, so that a comparison has outputs to show. */
const MOVES_FEATURED = 100;

/** A run to embed. `id` is what the page calls it. */
interface Shown {
  readonly id: string;
  readonly summary: RunSummary;
}

/**
 * The pieces of the viewer as one offline HTML file. Its figures are the report's own, and always cover every trial.
 * When the trials don't all fit, errored and failed ones are kept first, and the page says how many were left out.
 * Held-out trials are never included.
 */
export function renderHtml(report: Pick<Report, "runs" | "comparisons" | "isComparison">): string[] {
  const baselines = report.runs.flatMap((run) => baselineOf(run) ?? []);
  const shown: Shown[] = [...report.runs.map((summary) => ({ id: summary.id, summary })), ...baselines];
  const comparisons = [...report.comparisons, ...baselines.map(({ comparison }) => comparison)];
  const room = { trials: Math.ceil(ROOM.trials / report.runs.length), characters: ROOM.characters / shown.length };
  const head: ReportHead = { mode: "report", runs: [], comparisons, isComparison: report.isComparison ?? false };
  const body: ReportBody = { trials: {}, kinds: {}, moves: [], files: {} };

  // A run is in memory from its first comparison to its last.
  const open = new Map<string, ShownTrials>();
  const trialsOf = (id: string): ShownTrials => {
    const { path } = (shown.find((run) => run.id === id) as Shown).summary;
    const read = (): RunTable => {
      const [table, run] = [RunTable.read(new LogReader(path)), runOfBaseline(id)];
      return run === undefined ? table : asMeasuredBy(table, trialsOf(run).table);
    };
    const trials = open.get(id) ?? new ShownTrials(read());
    open.set(id, trials);
    return trials;
  };
  const embed = (run: Shown): void => {
    const trials = trialsOf(run.id);
    const embedded = embedTrials(trials, wantedRows(run.id, trials, body.moves), room, body.files);
    body.trials[run.id] = embedded;
    body.kinds[run.id] = trials.kinds();
    head.runs[shown.indexOf(run)] = describe(run, trials, embedded.length);
    open.delete(run.id);
  };
  const waiting = new Set(comparisons);
  const embedFinished = (): void => {
    const isNeeded = (id: string) => [...waiting].some(({ before, after }) => before.id === id || after.id === id);
    for (const run of shown) if (!Object.hasOwn(body.trials, run.id) && !isNeeded(run.id)) embed(run);
  };
  const place = ({ after }: Comparison): number => shown.findIndex(({ id }) => id === after.id);
  embedFinished();
  for (const comparison of comparisons.toSorted((a, b) => place(a) - place(b))) {
    body.moves.push(...listMoves([trialsOf(comparison.before.id), trialsOf(comparison.after.id)], comparison));
    waiting.delete(comparison);
    embedFinished();
  }
  return pageHtml(head, body).pieces;
}

/** The run's baseline and its comparison with it, if that file is still to be found. */
function baselineOf({ id, path, baseline }: RunSummary): (Shown & { comparison: Comparison }) | undefined {
  // A comparison that version 0.1 stored has no overall verdict, and counts errors otherwise than the lists of moves do.
  if (!baseline?.verdict) return undefined;
  const found = locateBaseline(new LogReader(path), baseline.before.id);
  const summary = found === undefined ? undefined : new LogReader(found).summary();
  const before = { ...baseline.before, id: baselineIdOf(id) };
  return summary && { id: before.id, summary, comparison: { ...baseline, before } };
}

function describe({ id, summary }: Shown, trials: ShownTrials, embedded: number): ReportHead["runs"][number] {
  const { log } = trials.table;
  const ends = { id, path: log.path, header: log.header, summary: log.summary() && summary, running: false };
  const counts = { heldOut: trials.heldOut, leftOut: trials.rows.length - embedded };
  return { listing: listingOf(ends), view: viewOf(ends, summary), point: pointOf(ends), ...counts };
}

/** Each metric both ways, and the slices that regression gates hold. */
function listMoves(runs: readonly [ShownTrials, ShownTrials], comparison: Comparison): MoveList[] {
  const slices = runs[1].table.header.gates.filter((gate) => gate.slice && !isThresholdGate(gate));
  const targets = [...Object.keys(comparison.metrics).map((metric) => ({ metric, slice: undefined })), ...slices];
  return targets.flatMap(({ metric, slice }) =>
    (["regressed", "improved"] as const).map((direction) => ({
      before: comparison.before.id,
      after: comparison.after.id,
      metric,
      direction,
      slice,
      ...pageOfMoves(movesOf(runs, comparison, { metric, direction, slice }), { offset: 0, limit: MOVES_LISTED }),
    })),
  );
}

/** A run's trials, the most needed first. Of a baseline, only the samples that moved are needed. */
function wantedRows(id: string, trials: ShownTrials, lists: readonly MoveList[]): number[][] {
  const featured = movedRows(id, trials, lists, MOVES_FEATURED);
  if (runOfBaseline(id) !== undefined) return [featured, movedRows(id, trials, lists, Number.POSITIVE_INFINITY)];
  const withOutcome = (...outcomes: Outcome[]) => trials.rows.filter((row) => outcomes.includes(trials.outcome(row)));
  return [withOutcome("errored"), featured, withOutcome("failed"), withOutcome("passed", "measured")];
}

/** The run's side of about `amount` samples that moved furthest in each comparison. Both of its runs get the same ones. */
function movedRows(id: string, trials: ShownTrials, lists: readonly MoveList[], amount: number): number[] {
  return lists.flatMap((list) => {
    const side = (["before", "after"] as const).find((name) => list[name] === id);
    if (!side) return [];
    const shares = lists.filter(
      ({ before, after, total }) => before === list.before && after === list.after && total > 0,
    );
    const moves = list.items.slice(0, Math.ceil(amount / shares.length));
    return moves.flatMap((move) => trials.find(move.id, move[side].repeat) ?? []);
  });
}
