import { type FSWatcher, watch } from "node:fs";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { findEvalFiles } from "./find.ts";
import { MISSING, stampOf } from "./stamp.ts";
import type { UsedFile } from "./used-files.ts";

/** Looking this often finds new eval files, and changes on mounts that send no events. */
const POLL_MS = 1000;
/** An editor saves in several steps. */
const SETTLE_MS = 20;

export interface Change {
  evalFile: string;
  /** The files that changed. Empty when the eval file has not run yet. */
  causes: string[];
}

/** Knows which files each eval file used when it last ran, and waits for one of them to change. */
export class Watcher {
  readonly #patterns: readonly string[];
  #evalFiles: readonly string[];
  readonly #stamps = new Map<string, Map<string, string>>();
  readonly #written = new Set<string>();
  readonly #folders = new Map<string, FSWatcher>();
  #searchedAt = Date.now();
  #wake = (): void => {};

  constructor(patterns: readonly string[], evalFiles: readonly string[]) {
    this.#patterns = patterns;
    this.#evalFiles = evalFiles;
  }

  /** Forgets what `evalFile` used, and returns the function that takes what it uses now. */
  track(evalFile: string): (use: UsedFile) => void {
    const stamps = new Map([[evalFile, stampOf(evalFile)]]);
    this.#stamps.set(evalFile, stamps);
    return ({ path, stamp }) => (stamp === undefined ? this.#written.add(path) : stamps.set(path, stamp));
  }

  /** Takes a change as seen, though its eval file was not run. */
  skip({ evalFile, causes }: Change): void {
    for (const path of causes) this.#stamps.get(evalFile)?.set(path, stampOf(path));
  }

  /** Yields the eval files that need a run, whenever there are any, until `signal` aborts. */
  async *changes(signal: AbortSignal): AsyncGenerator<Change[]> {
    signal.addEventListener("abort", () => this.#wake());
    try {
      while (!signal.aborted) {
        if (Date.now() - this.#searchedAt >= POLL_MS) await this.#search();
        this.#watchFolders();
        const changes = this.#evalFiles.flatMap((file) => this.#changeOf(file) ?? []);
        if (changes.length > 0) yield changes;
        else await this.#rest();
      }
    } finally {
      for (const watcher of this.#folders.values()) watcher.close();
    }
  }

  async #rest(): Promise<void> {
    const woken = new AbortController();
    this.#wake = () => woken.abort();
    await sleep(POLL_MS, undefined, { signal: woken.signal }).catch(() => sleep(SETTLE_MS));
  }

  #changeOf(evalFile: string): Change | undefined {
    const stamps = this.#stamps.get(evalFile);
    if (!stamps) return { evalFile, causes: [] };
    const causes = [...stamps]
      .filter(([path, stamp]) => !this.#written.has(path) && stampOf(path) !== stamp)
      .map(([path]) => path);
    return causes.length > 0 && stampOf(evalFile) !== MISSING ? { evalFile, causes } : undefined;
  }

  async #search(): Promise<void> {
    // A pattern that matches nothing for now is no reason to stop watching.
    const patterns = this.#patterns.length > 0 ? this.#patterns : ["."];
    const found = await Promise.all(patterns.map((pattern) => findEvalFiles([pattern]).catch(() => [])));
    this.#evalFiles = [...new Set(found.flat())].sort();
    this.#searchedAt = Date.now();
  }

  /** Folders and not files, because saving by rename replaces the file that would be watched. */
  #watchFolders(): void {
    const folders = new Set([...this.#stamps.values()].flatMap((stamps) => [...stamps.keys()].map(dirname)));
    for (const folder of folders) {
      if (this.#folders.has(folder)) continue;
      try {
        this.#folders.set(
          folder,
          watch(folder, () => this.#wake()).on("error", () => this.#folders.delete(folder)),
        );
      } catch {
        // The folder is missing, or the system has no watches left. Polling covers both.
      }
    }
  }
}
