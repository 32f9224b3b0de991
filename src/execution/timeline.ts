import type { TimelineEntry } from "../evaluation/timeline.ts";

type Outcome = Pick<TimelineEntry, "error" | "inputTokens" | "outputTokens">;

interface Begun extends Pick<TimelineEntry, "name" | "kind" | "startMs"> {
  readonly depth: number;
  ending?: Outcome & { readonly endMs: number };
}

/** What took time within a step, by the wall clock. */
export class Timeline {
  /** The step's start, in milliseconds since 1970. */
  readonly startedAt = Date.now();
  readonly #origin = performance.now();
  readonly #begun: Begun[] = [];
  #openTurns = 0;

  get nowMs(): number {
    return roundMs(performance.now() - this.#origin);
  }

  /** Gives the function that ends the entry. What begins during a turn lies within it. */
  begin(name: string, kind: TimelineEntry["kind"]): (outcome?: Outcome) => void {
    const entry: Begun = { name, kind, startMs: this.nowMs, depth: this.#openTurns };
    this.#begun.push(entry);
    if (kind === "turn") this.#openTurns++;
    return (outcome) => {
      entry.ending = { ...outcome, endMs: this.nowMs };
      if (kind === "turn") this.#openTurns--;
    };
  }

  entries(): TimelineEntry[] {
    return this.#begun.map(({ depth, ending = { endMs: this.nowMs, error: "unfinished" }, ...entry }) => {
      const { endMs, ...outcome } = ending;
      return { ...entry, durationMs: roundMs(endMs - entry.startMs), ...(depth > 0 && { depth }), ...outcome };
    });
  }
}

export const roundMs = (ms: number): number => Math.round(ms * 100) / 100;
