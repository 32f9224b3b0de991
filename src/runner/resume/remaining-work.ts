import { erroredRows, measureRun } from "../../analysis/measured-run.ts";
import { RunTable } from "../../analysis/run-table.ts";
import { evaluatorOf } from "../../evaluation/declaration.ts";
import type { Definition } from "../../evaluation/definition.ts";
import { RefusalError } from "../../evaluation/errors.ts";
import type { RunHeader } from "../../runlog/format.ts";
import type { Location } from "../../runlog/lines.ts";
import type { LogReader } from "../../runlog/reader.ts";
import type { Job } from "../job.ts";
import type { CheckedDataset } from "../samples/checked-dataset.ts";
import { type Attempted, jobOnStoredOutput, outputStands, withoutEvaluators } from "./stored-output.ts";

/** The states of a trial. */
const [UNSELECTED, TO_DO, HAS_OUTPUT, DONE] = [0, 1, 2, 3];

interface StoredOutput {
  readonly at: Location;
  /** The evaluators to run again, besides those whose error the line shows. */
  readonly faulty: readonly string[];
}

/** One pass over a log, which fills its table and finds the state of every trial. */
export class RemainingWork {
  readonly table: RunTable;
  durationMs = 0;
  readonly #log: LogReader;
  readonly #definition: Definition;
  readonly #dataset: CheckedDataset;
  readonly #indexes: Uint32Array;
  /** By `index * repeats + repeat`. */
  readonly #states: Uint8Array;
  readonly #outputs = new Map<number, StoredOutput>();

  constructor(log: LogReader, definition: Definition, dataset: CheckedDataset, indexes: Uint32Array) {
    const { repeats } = log.header;
    this.table = new RunTable(log);
    this.#log = log;
    this.#definition = definition;
    this.#dataset = dataset;
    this.#indexes = indexes;
    this.#states = new Uint8Array(dataset.size * repeats);
    for (const index of indexes) this.#states.fill(TO_DO, index * repeats, (index + 1) * repeats);
    for (const entry of log.entries()) {
      const { record, offset, length } = entry;
      if (record.type === "summary") this.durationMs = record.durationMs;
      else if (record.type === "trial" || record.type === "output") this.#note(record, { offset, length });
      this.table.take(entry);
    }
    this.#reopenErrored();
    this.#dropOutputsOnGoneState();
  }

  /** How many trials need nothing more. */
  get done(): number {
    return this.#count(DONE);
  }

  /** How many trials need only some of their evaluators. */
  get withOutput(): number {
    return this.#count(HAS_OUTPUT);
  }

  *jobs(): Generator<Job> {
    const { repeats } = this.#log.header;
    for (const index of this.#indexes) {
      for (let repeat = 0; repeat < repeats; repeat++) {
        const slot = index * repeats + repeat;
        const output = this.#outputs.get(slot);
        if (this.#states[slot] === TO_DO) yield { sample: this.#dataset.at(index), repeat };
        else if (output)
          yield jobOnStoredOutput(this.#log, this.#attemptAt(output), this.#definition, this.#dataset.at(index));
      }
    }
  }

  #count(state: number): number {
    return this.#states.reduce((sum, other) => sum + Number(other === state), 0);
  }

  #note(record: Attempted, at: Location): void {
    const slot = this.#slotOf(record);
    if ((this.#states[slot] ?? UNSELECTED) === UNSELECTED)
      throw cannotResume(this.#log.header, "the dataset's order has changed, so other samples would be selected");
    this.#outputs.delete(slot);
    if (record.error) this.#states[slot] = TO_DO;
    else if (record.type === "trial") this.#states[slot] = DONE;
    else this.#goOnFrom(slot, { at, faulty: [] });
  }

  /** Some errors show only beside other trials, such as a key that the others have. */
  #reopenErrored(): void {
    const run = measureRun(this.table);
    const rows = erroredRows(run, this.table.rows());
    let next = 0;
    for (const record of this.table.records(rows)) {
      const row = rows[next++] as number;
      const slot = this.#slotOf(record);
      if (this.#states[slot] !== DONE) continue;
      const errored = [...run.metrics.values()].filter((metric) => metric.status(row) === "errored");
      const faulty = errored.map(({ name }) => evaluatorOf(name));
      this.#goOnFrom(slot, { at: this.table.location(row), faulty });
    }
  }

  #goOnFrom(slot: number, output: StoredOutput): void {
    this.#states[slot] = HAS_OUTPUT;
    this.#outputs.set(slot, output);
  }

  /** Comes last, since any trial may show that an evaluator reads the fixture. */
  #dropOutputsOnGoneState(): void {
    for (const [slot, output] of this.#outputs) {
      const fresh = () => this.#dataset.at(Math.floor(slot / this.#log.header.repeats));
      if (!outputStands(this.table, this.#attemptAt(output), this.#definition, fresh)) this.#states[slot] = TO_DO;
    }
  }

  #slotOf({ id, index, repeat }: Attempted): number {
    return (this.#dataset.indexOf(id, index) ?? -1) * this.#log.header.repeats + repeat;
  }

  #attemptAt({ at, faulty }: StoredOutput): Attempted {
    const [record] = this.#log.trialsAt([at]);
    return withoutEvaluators(record as Attempted, faulty);
  }
}

export function cannotResume({ id, evaluation, variant }: RunHeader, why: string): RefusalError {
  return new RefusalError(
    `Run ${id} of "${evaluation}" (${variant}) can't be resumed: ${why}. Undo that, or run without --resume to start afresh.`,
    { code: "cannot-resume" },
  );
}
