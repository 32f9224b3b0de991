import type { RunHeader } from "../../runlog/format.ts";
import type { Remark } from "../../runlog/summary.ts";
import { type FileHashes, type FileUpdates, sortedHashes } from "../../values/files-read.ts";
import { shortHash } from "../../values/hash.ts";
import { listed } from "../remarks/wording.ts";

/** The hash of a file that a run used in two versions, which is the same as neither. */
export const mixedHash = (first: string | undefined, second: string | undefined): string =>
  shortHash(`${first} ${second}`);

/** The project files that a run read, from its header and then from its trials. */
export class LoggedFiles {
  readonly #isRescored: boolean;
  readonly #hashes: Map<string, string>;
  readonly #mixed = new Set<string>();

  constructor({ files = {}, rescoredFrom }: RunHeader) {
    this.#isRescored = rescoredFrom !== undefined;
    this.#hashes = new Map(Object.entries(files));
  }

  add(updates: FileUpdates | undefined): void {
    for (const [path, hash] of Object.entries(updates ?? {})) {
      const known = this.#hashes.get(path);
      if (hash === null) {
        this.#hashes.delete(path);
        this.#mixed.delete(path);
      } else if (known === undefined) this.#hashes.set(path, hash);
      else if (known !== hash && !this.#mixed.has(path)) {
        this.#hashes.set(path, mixedHash(known, hash));
        this.#mixed.add(path);
      }
    }
  }

  /** Undefined when it read none. */
  hashes(): FileHashes | undefined {
    return sortedHashes(this.#hashes);
  }

  /** Shards or workers may each have had their own version of a file. Rescoring after an edit is meant to. */
  problems(): Remark[] {
    if (this.#mixed.size === 0 || this.#isRescored) return [];
    const message = `Its trials read different versions of ${listed([...this.#mixed])}, so they aren't one run. Give every shard and worker the same files, and run again.`;
    return [{ code: "files-differ", message }];
  }
}
