import { RefusalError } from "../../evaluation/errors.ts";
import type { ListedRun, ReadableRun } from "../../runlog/store.ts";
import { count } from "../../values/text.ts";
import { formatBytes, formatCost, formatCount, formatRunName } from "../format.ts";
import { formatGit, formatSamples, infoParts } from "../format-listing.ts";
import { listingOf, type RunListing } from "../run-listing.ts";
import { newestFirst } from "../run-order.ts";
import { fit, indent, pack, shortName, table, tableWidth } from "./layout.ts";
import { plainLine } from "./plain.ts";
import { renderRemarks } from "./remarks.ts";
import { statusColor } from "./render-run.ts";
import type { Style } from "./style.ts";

/** How many means stand for a run that has no gates. */
const UNGATED_FIGURES = 3;

type Row = ReadableRun & { listing: RunListing };

/** The runs, each over its figures and origin, then the logs that can't be read and the size of the whole store. */
export function renderList(runs: readonly ListedRun[], storeBytes: number, style: Style): string {
  const { dim, red } = style.colors;
  if (storeBytes === 0) return 'There are no runs yet. "plumbline run" makes one.';
  const read = runs.map(withListing);
  const rows = read.filter((run) => "listing" in run).sort((a, b) => newestFirst(a.listing, b.listing));
  const unreadable = read.flatMap((run) => ("problem" in run ? [{ code: "unreadable", message: run.problem }] : []));
  return [
    ...(rows.length > 0 ? runsTable(rows, style) : []),
    ...renderRemarks(unreadable, red("✗ "), style),
    "",
    dim(
      `${count(runs.length, "run")} listed · ${formatBytes(storeBytes)} on disk in all, with large values and the cache`,
    ),
  ].join("\n");
}

function withListing(run: ListedRun): Row | { problem: string } {
  try {
    return "problem" in run ? run : { ...run, listing: listingOf(run) };
  } catch (error) {
    if (error instanceof RefusalError) return { problem: error.message };
    throw error;
  }
}

function runsTable(rows: readonly Row[], style: Style): string[] {
  const { dim } = style.colors;
  const titles = ["run", "status", "samples", "started", "size"].map(dim);
  const nameWidth = Math.max(16, style.width - tableWidth([titles, ...rows.map((row) => cells(row, style))]));
  const lines = rows.flatMap((row) => [
    cells(row, style).toSpliced(1, 0, shortName(plainLine(formatRunName(row.header)), nameWidth)),
    ...indent(pack(details(row.listing, style), dim(" · "), style.width - 2)),
  ]);
  return table([titles.toSpliced(1, 0, dim("evaluation")), ...lines], "lllrlr");
}

function cells(row: Row, style: Style): string[] {
  const { id, samples, datasetSamples, startedAt } = row.listing;
  const isPart = samples !== null && samples < datasetSamples;
  return [
    plainLine(id),
    status(row, style),
    isPart ? style.colors.yellow(formatSamples(row.listing)) : formatSamples(row.listing),
    age(Date.now() - Date.parse(startedAt)),
    formatBytes(row.bytes),
  ];
}

function status({ header, listing: { state } }: Row, style: Style): string {
  const { shard } = header.selection;
  if (state === "running") return style.colors.cyan(state);
  if (state === "interrupted") return style.colors.yellow(state);
  // A shard judges no gates, so it has passed nothing.
  if (shard && state === "passed") return `shard ${shard.index}/${shard.count}`;
  return statusColor(state, style)(state);
}

function details({ figures, errored, cost, git, info }: RunListing, { colors, width }: Style): string[] {
  const shown = (text: string): string => fit(plainLine(text), width - 2);
  const gated = figures.filter(({ isGated }) => isGated);
  return [
    ...(gated.length > 0 ? gated : figures.slice(0, UNGATED_FIGURES)).map(({ name, text }) => shown(`${name} ${text}`)),
    ...(errored > 0 ? [colors.yellow(`${formatCount(errored)} errored`)] : []),
    ...(cost === undefined ? [] : [formatCost(cost)]),
    ...[...(git ? [formatGit(git)] : []), ...infoParts(info)].map((text) => colors.dim(shown(text))),
  ];
}

function age(ms: number): string {
  const minutes = Math.floor(ms / 60_000);
  if (minutes < 1) return "just now";
  if (minutes < 60) return `${minutes} min ago`;
  return minutes < 24 * 60
    ? `${Math.floor(minutes / 60)} h ago`
    : `${count(Math.floor(minutes / (24 * 60)), "day")} ago`;
}
