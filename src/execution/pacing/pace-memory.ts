import { readFileSync, writeFileSync } from "node:fs";
import { contentHash } from "../../values/hash.ts";
import { isPlainObject } from "../../values/json.ts";
import { replaceFile } from "../../values/replace-file.ts";

const MAX_SERVERS = 200;

/** How many calls each server took at once in earlier runs. Servers are kept by a hash, so no address is stored. */
export class PaceMemory {
  readonly #path: string;
  readonly #learnt = new Map<string, number>();
  #stored: Map<string, number> | undefined;

  constructor(path: string) {
    this.#path = path;
  }

  get(server: string): number | undefined {
    this.#stored ??= this.#read();
    return this.#learnt.get(server) ?? this.#stored.get(contentHash(server));
  }

  set(server: string, callsAtOnce: number): void {
    this.#learnt.set(server, callsAtOnce);
  }

  save(): void {
    if (this.#learnt.size === 0) return;
    const learnt = new Map([...this.#learnt].map(([server, calls]) => [contentHash(server), calls]));
    // Read again, since another process may have saved meanwhile.
    const others = [...this.#read()].filter(([key]) => !learnt.has(key));
    const text = JSON.stringify(Object.fromEntries([...others, ...learnt].slice(-MAX_SERVERS)));
    try {
      replaceFile(this.#path, (draft) => writeFileSync(draft, text));
    } catch {
      // The next run starts carefully, which is no reason to fail this one.
    }
  }

  /** A file that is missing or damaged holds nothing. */
  #read(): Map<string, number> {
    try {
      const stored: unknown = JSON.parse(readFileSync(this.#path, "utf8"));
      const entries = Object.entries(isPlainObject(stored) ? stored : {});
      return new Map(entries.filter((entry): entry is [string, number] => Number.isInteger(entry[1])));
    } catch {
      return new Map();
    }
  }
}
