import { closeSync, existsSync, openSync, readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { groupBy } from "../values/group-by.ts";
import { Blobs } from "./blobs.ts";
import { explanationPath } from "./explanation-file.ts";
import { readLines } from "./lines.ts";
import type { ReadableRun, RunStore } from "./store.ts";

export interface PruneOptions {
  /** How many of the newest runs of each evaluation and variant stay, however old. With 0, no run is spared. */
  readonly keep: number;
  /** Only runs that began at least this many days ago go. */
  readonly olderThanDays?: number | undefined;
  readonly dryRun?: boolean | undefined;
}

/**
 * Removes old runs, their explanations, and the blobs that only they used. The latest whole run of each variant stays,
 * as do runs in progress and logs that can't be read.
 */
export function prune(
  store: RunStore,
  { keep, olderThanDays = 0, dryRun }: PruneOptions,
): { removed: string[]; bytes: number } {
  const cutoff = Date.now() - olderThanDays * 86_400_000;
  const runs = store.readable();
  const byVariant = groupBy(runs, ({ header }) => JSON.stringify([header.evaluation, header.variant]));
  const spared = new Set([...byVariant.values()].flatMap((newestFirst) => runsToKeep(newestFirst, keep)));
  const expired = runs.filter((run) => !spared.has(run) && !run.running && Date.parse(run.header.startedAt) <= cutoff);
  // A run in progress may be about to refer to any blob.
  const blobs = runs.some(({ running }) => running) ? [] : unusedBlobs(store, expired);
  const explanations = expired.map(({ path }) => explanationPath(path)).filter((path) => existsSync(path));
  const files = [...expired.map(({ path }) => path), ...explanations, ...blobs];
  const bytes = files.reduce((sum, file) => sum + statSync(file).size, 0);
  if (!dryRun)
    for (const file of [...files, ...expired.map(({ path }) => `${path}.lock`)]) rmSync(file, { force: true });
  return { removed: expired.map(({ id }) => id), bytes };
}

/** The latest whole run may be there to resume, so the latest that is also valid stays too, to compare and rescore. */
function runsToKeep(newestFirst: readonly ReadableRun[], keep: number): ReadableRun[] {
  if (keep === 0) return [];
  const whole = newestFirst.filter(
    ({ header, summary }) =>
      header.selection.samples === header.dataset.samples && !(summary?.partial && header.stopEarly),
  );
  const valid = whole.filter(({ summary }) => summary && summary.status !== "invalid");
  return [...newestFirst.slice(0, keep), ...whole.slice(0, 1), ...valid.slice(0, 1)];
}

function unusedBlobs(store: RunStore, expired: readonly ReadableRun[]): string[] {
  const blobs = new Blobs(store.pathOf("any"));
  const unused = new Set(existsSync(blobs.folder) ? readdirSync(blobs.folder) : []);
  const gone = new Set(expired.map(({ id }) => id));
  for (const id of store.ids()) {
    if (gone.has(id) || unused.size === 0) continue;
    const fd = openSync(store.pathOf(id), "r");
    for (const { text } of readLines(fd)) for (const hash of blobs.referencedBy(text)) unused.delete(hash);
    closeSync(fd);
  }
  return [...unused].map((name) => join(blobs.folder, name));
}
