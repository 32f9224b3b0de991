import { closeSync, existsSync, openSync, readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { Blobs } from "./blobs.ts";
import { explanationPath } from "./explanation-file.ts";
import { readLines } from "./lines.ts";
import type { ReadableRun, RunStore } from "./store.ts";

export interface PruneOptions {
  /** How many of the newest runs of each evaluation and variant stay, however old. */
  readonly keep: number;
  /** Only runs that began at least this many days ago go. */
  readonly olderThanDays?: number | undefined;
  readonly dryRun?: boolean | undefined;
}

/** Removes old runs, their explanations, and the blobs that only they used. Runs in progress and logs that can't be read stay. */
export function prune(
  store: RunStore,
  { keep, olderThanDays = 0, dryRun }: PruneOptions,
): { removed: string[]; bytes: number } {
  const cutoff = Date.now() - olderThanDays * 86_400_000;
  const runs = store.readable();
  const newer = new Map<string, number>();
  const expired = runs.filter(({ header, running }) => {
    const key = JSON.stringify([header.evaluation, header.variant]);
    const rank = newer.get(key) ?? 0;
    newer.set(key, rank + 1);
    return rank >= keep && !running && Date.parse(header.startedAt) <= cutoff;
  });
  // A run in progress may be about to refer to any blob.
  const blobs = runs.some(({ running }) => running) ? [] : unusedBlobs(store, expired);
  const explanations = expired.map(({ path }) => explanationPath(path)).filter((path) => existsSync(path));
  const files = [...expired.map(({ path }) => path), ...explanations, ...blobs];
  const bytes = files.reduce((sum, file) => sum + statSync(file).size, 0);
  if (!dryRun)
    for (const file of [...files, ...expired.map(({ path }) => `${path}.lock`)]) rmSync(file, { force: true });
  return { removed: expired.map(({ id }) => id), bytes };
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
