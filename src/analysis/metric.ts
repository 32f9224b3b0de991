import { evaluatorOf } from "../evaluation/declaration.ts";
import type { MetricKind, MetricSpec } from "../evaluation/metric.ts";
import { simulatorChanged } from "./conversations.ts";
import type { RunTable } from "./run-table.ts";
import { Cell, type MeasurementColumn, Votes } from "./table/measurement-column.ts";

export type Status = "scored" | "ignored" | "errored";

/** A spec once the values have been seen. */
export type SettledSpec = MetricSpec & { readonly kind: MetricKind };

/** One metric of a table, read by row. It holds for the rows that the table had when it was made. */
export class Metric {
  readonly name: string;
  readonly spec: SettledSpec;
  readonly #table: RunTable;
  readonly #column: MeasurementColumn;
  readonly #whole: MeasurementColumn | undefined;
  readonly #isCategory: boolean;

  /** `whole` holds the entries under the evaluator's own name, when this is one of its several metrics. */
  constructor(table: RunTable, name: string, spec: SettledSpec, column: MeasurementColumn, whole?: MeasurementColumn) {
    this.name = name;
    this.spec = spec;
    this.#table = table;
    this.#column = column;
    this.#whole = whole;
    this.#isCategory = spec.kind === "category";
  }

  /** The names of a category metric's values, by the number that `value` gives. */
  get categories(): readonly string[] {
    return this.#column.categories;
  }

  /** Whether the user's side of some conversation differs between the runs of the two metrics. */
  hasOtherSimulator(other: Metric): boolean {
    return simulatorChanged(other.#table, this.#table);
  }

  /** The fingerprint of its evaluator's code. Undefined if the run records none. */
  get evaluatorCode(): string | undefined {
    return this.#table.header.evaluatorCode?.[evaluatorOf(this.name)];
  }

  /** Pass is 1 and fail 0, and a category is its place in `categories`. NaN unless scored. */
  value(row: number): number {
    const cell = this.#column.cells.get(row);
    if (cell < Cell.fail || (cell === Cell.category) !== this.#isCategory || this.#table.subjectFailed(row))
      return Number.NaN;
    return cell <= Cell.pass ? cell - Cell.fail : this.#column.numbers.get(row);
  }

  status(row: number): Status {
    if (!Number.isNaN(this.value(row))) return "scored";
    const cell = this.#column.cells.get(row) || this.#whole?.cells.get(row);
    return cell === Cell.ignored && !this.#table.subjectFailed(row) ? "ignored" : "errored";
  }

  /** The value as users see it in a trial's `values`. */
  reading(row: number): number | string | null {
    const value = this.value(row);
    if (Number.isNaN(value)) return null;
    return this.#isCategory ? (this.categories[value] as string) : value;
  }

  /** Whether a panel's judges differed on this row. Undefined when no panel judged it. */
  panelSplit(row: number): boolean | undefined {
    const votes = this.#column.votes.get(row);
    return votes === Votes.none ? undefined : votes === Votes.split;
  }
}
