import { addUsage, type Usage } from "../evaluation/usage.ts";

/** Usage kept call by call, so that a second report of a call can take the place of the first. */
export class UsageList {
  /** Entries of unknown cost that a later report may still price, with their model's name. */
  readonly unpriced = new Map<Usage, string>();
  /** Its total has been handed on, so no change would count. */
  isClosed = false;
  /** How many entries have been added, counting those since removed. */
  additions = 0;
  readonly #entries = new Set<Usage>();

  /** Undefined when nothing has been added. */
  get total(): Usage | undefined {
    return [...this.#entries].reduce<Usage | undefined>(addUsage, undefined);
  }

  /** Gives the entry, by which it can be removed. */
  add(usage: Usage): Usage {
    const entry = { ...usage };
    this.#entries.add(entry);
    this.additions++;
    return entry;
  }

  has(entry: Usage): boolean {
    return this.#entries.has(entry);
  }

  remove(entry: Usage): void {
    this.#entries.delete(entry);
    this.unpriced.delete(entry);
  }

  /** Gives the total, and starts again. */
  take(): Usage | undefined {
    const { total } = this;
    this.#entries.clear();
    return total;
  }
}
