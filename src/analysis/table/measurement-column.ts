import type { StoredMeasurement } from "../../runlog/format.ts";
import type { Json, JsonObject } from "../../values/json.ts";
import { NumberColumn } from "./columns.ts";

/** What a row holds under one name. Everything from `fail` up is a value. */
export const Cell = { absent: 0, errored: 1, ignored: 2, fail: 3, pass: 4, score: 5, category: 6 } as const;

/** How a panel of judges voted on a row. */
export const Votes = { none: 0, unanimous: 1, split: 2 } as const;

/** The measurements stored under one name, by row. Pass/fail takes one byte a row. */
export class MeasurementColumn {
  readonly cells: NumberColumn;
  /** A score, or a category's place in `categories`. */
  readonly numbers: NumberColumn;
  readonly votes: NumberColumn;
  readonly categories: string[] = [];
  readonly #codes = new Map<string, number>();
  /** The dataset's first trial with this name, and the name's place among that trial's measurements. */
  firstTrial = Number.POSITIVE_INFINITY;
  firstPosition = 0;

  constructor(expectedRows = 0) {
    this.cells = new NumberColumn(Uint8Array, expectedRows);
    this.numbers = new NumberColumn(Float64Array, expectedRows);
    this.votes = new NumberColumn(Uint8Array, expectedRows);
  }

  set(row: number, measurement: StoredMeasurement): void {
    if (typeof measurement !== "object") this.setValue(row, measurement);
    else if (measurement.error) this.cells.set(row, Cell.errored);
    else {
      this.setValue(row, measurement.value);
      this.votes.set(row, tally(measurement.details?.votes));
    }
  }

  clear(row: number): void {
    this.cells.set(row, Cell.absent);
    this.votes.set(row, Votes.none);
  }

  setValue(row: number, value: boolean | number | string | null): void {
    if (typeof value === "boolean") this.cells.set(row, value ? Cell.pass : Cell.fail);
    else if (value === null) this.cells.set(row, Cell.ignored);
    else {
      this.cells.set(row, typeof value === "number" ? Cell.score : Cell.category);
      this.numbers.set(row, typeof value === "number" ? value : this.#code(value));
    }
  }

  #code(category: string): number {
    if (!this.#codes.has(category)) this.#codes.set(category, this.categories.push(category) - 1);
    return this.#codes.get(category) as number;
  }
}

function tally(votes: Json | undefined): number {
  if (!Array.isArray(votes) || votes.length < 2) return Votes.none;
  return (votes as JsonObject[]).every((vote) => vote.value === votes[0].value) ? Votes.unanimous : Votes.split;
}
