import { RefusalError } from "../../evaluation/errors.ts";
import { isPlainObject } from "../../values/json.ts";
import { looseName } from "../names.ts";
import type { Source } from "../source.ts";
import { dateText, parseDate } from "./parse-date.ts";
import { type Either, parseNumber } from "./parse-number.ts";

export interface ConventionOptions {
  /** The decimal mark, for a file that doesn't show whether 1.234 is about one or about a thousand. */
  readonly decimal?: "." | "," | undefined;
  /** Day first or month first, for a file that doesn't show whether 03/04/2026 is in April or in March. */
  readonly dateOrder?: "dmy" | "mdy" | undefined;
}

type Side = 0 | 1;

interface Spelling<T> {
  readonly option: keyof ConventionOptions;
  readonly choices: readonly [string, string];
  readonly parse: (text: string) => Either<T>;
  readonly show: (value: T) => string;
  /** What the file's own make-up says of a text when no cell gives evidence. */
  readonly presume?: (text: string) => Side | undefined;
}

/** A text that can't be read without a guess. `value` is one of its readings, to validate the rest of the row with. */
export class Ambiguity<T = unknown> {
  readonly value: T;
  readonly problem: string;
  /** Looks through the file for evidence. Absent once that has been done. */
  readonly settle: (() => Promise<void>) | undefined;

  constructor(value: T, problem: string, settle?: () => Promise<void>) {
    this.value = value;
    this.problem = problem;
    this.settle = settle;
  }
}

interface Evidence {
  readonly sides: Set<Side>;
  /** Some cell isn't of this kind, so the column says nothing about the others. */
  mixed: boolean;
}

/** Settles one of two ways to write a value: by the option, else by the column, else by the rest of the file. */
class Convention<T> {
  readonly #spelling: Spelling<T>;
  readonly #source: Source;
  readonly #given: Side | undefined;
  /** By column. Null where the file doesn't settle it, and undefined where it says nothing at all. */
  readonly #settled = new Map<string, Side | null | undefined>();
  #wholeFile: Map<string, Evidence> | undefined;

  constructor(spelling: Spelling<T>, source: Source, options: ConventionOptions) {
    this.#spelling = spelling;
    this.#source = source;
    const given = spelling.choices.indexOf(options[spelling.option] as string);
    this.#given = given < 0 ? undefined : (given as Side);
  }

  read(text: string, column: string): T | Ambiguity<T> | undefined {
    const { option, choices, parse, show, presume } = this.#spelling;
    const either = parse(text);
    const [first, second] = either;
    if (first === second) return first;
    const any = (first ?? second) as T;
    const settled = this.#given ?? this.#settled.get(column);
    if (typeof settled === "number") {
      const why = this.#given === undefined ? "as other cells are written" : "as the option says";
      return (
        either[settled] ??
        new Ambiguity(any, `doesn't fit { ${option}: "${choices[settled]}" }, ${why}. Write all alike.`)
      );
    }
    if (first === undefined || second === undefined) return any;
    const surveyed = this.#settled.has(column);
    const presumed = surveyed && settled === undefined ? presume?.(text) : undefined;
    if (presumed !== undefined) return either[presumed];
    const problem = `is ambiguous. Pass { ${option}: "${choices[0]}" } to loadSamples for ${show(first)}, or { ${option}: "${choices[1]}" } for ${show(second)}.`;
    return new Ambiguity(any, problem, surveyed ? undefined : () => this.#settle(column));
  }

  async #settle(column: string): Promise<void> {
    const name = looseName(column);
    const all = this.#wholeFile ?? (await this.#survey(name));
    const own = [...(all.get(name)?.sides ?? [])];
    const others = [...all.values()].flatMap(({ sides, mixed }) => (mixed ? [] : [...sides]));
    const [side, rival] = new Set(own.length > 0 ? own : others);
    this.#settled.set(column, rival === undefined ? side : null);
  }

  /** Stops at the column's first evidence: `read` reports any later cell that contradicts it. */
  async #survey(name: string): Promise<Map<string, Evidence>> {
    const all = new Map<string, Evidence>();
    const byKey = new Map<string, Evidence>();
    const evidenceFor = (key: string): Evidence => {
      const evidence = all.get(looseName(key)) ?? { sides: new Set(), mixed: false };
      all.set(looseName(key), evidence);
      byKey.set(key, evidence);
      return evidence;
    };
    const note = (value: unknown, key: string): void => {
      if (Array.isArray(value)) for (const item of value) note(item, key);
      else if (isPlainObject(value)) for (const inner in value) note(value[inner], inner);
      else if (typeof value === "string" && value.trim() !== "") this.#weigh(value, byKey.get(key) ?? evidenceFor(key));
    };
    try {
      for await (const batch of this.#source.batches()) {
        for (const row of batch) if ("value" in row) note(row.value, "");
        if (all.get(name)?.sides.size) return all;
      }
    } catch (error) {
      // The main reading reports a damaged file when it gets there.
      if (!(error instanceof RefusalError)) throw error;
    }
    this.#wholeFile = all;
    return all;
  }

  #weigh(text: string, evidence: Evidence): void {
    const [first, second] = /\d/.test(text) ? this.#spelling.parse(text) : [];
    if (first === undefined && second === undefined) evidence.mixed = true;
    else if (second === undefined) evidence.sides.add(0);
    else if (first === undefined) evidence.sides.add(1);
  }
}

export interface Conventions {
  readonly numbers: Convention<string>;
  readonly dates: Convention<number>;
}

export function conventionsOf(source: Source, options: ConventionOptions): Conventions {
  // Where the decimal mark is a comma, programs separate cells with something else.
  const presume = (text: string): Side | undefined => (source.delimiter === "," && !text.includes(",") ? 0 : undefined);
  return {
    numbers: new Convention(
      { option: "decimal", choices: [".", ","], parse: parseNumber, show: String, presume },
      source,
      options,
    ),
    dates: new Convention<number>(
      { option: "dateOrder", choices: ["dmy", "mdy"], parse: parseDate, show: (time) => dateText(new Date(time)) },
      source,
      options,
    ),
  };
}
