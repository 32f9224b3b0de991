import { asDrawn, type Drawn } from "../calibration/labels/drawn.ts";
import { clusterName } from "../evaluation/cluster.ts";
import type { ConversationFacts } from "../evaluation/conversation.ts";
import { RefusalError } from "../evaluation/errors.ts";
import { type SliceValue, sliceKeysOf } from "../evaluation/gate.ts";
import type { MetricSpec } from "../evaluation/metric.ts";
import type { Labels } from "../evaluation/sample.ts";
import type {
  MissedName,
  OutputRecord,
  RemeasuredEndRecord,
  RemeasuredRecord,
  RunHeader,
  TrialRecord,
} from "../runlog/format.ts";
import type { Location } from "../runlog/lines.ts";
import type { Entry, LogReader } from "../runlog/reader.ts";
import { Remeasured } from "../runlog/remeasured.ts";
import { HashColumn, NumberColumn } from "./table/columns.ts";
import { EvaluatorFacts } from "./table/evaluator-facts.ts";
import { LoggedFiles } from "./table/logged-files.ts";
import { MeasurementColumn } from "./table/measurement-column.ts";
import { SliceColumn } from "./table/slice-column.ts";
import { UsageColumns } from "./table/usage-columns.ts";

/** What the figures need of a trial. Its texts stay in the log. */
export type TrialFacts = Omit<TrialRecord, "type" | "input" | "expected" | "trajectory" | "output" | "messages">;

/** Rows of a table, in dataset order. */
export type Rows = Uint32Array;

/** Past this, an evaluator is naming its keys after the data, and memory would grow with the square of the run. */
export const MAX_METRICS = 1000;

const PRESENT = 1;
const SUBJECT_FAILED = 2;

/**
 * A run in memory, column by column. A row is one repeat of one sample, and holds its latest attempt.
 * Row and sample numbers follow arrival and mean nothing outside the table; `rows()` gives the dataset's order.
 * `metricsOf(table)` reads the measurements.
 */
export class RunTable {
  readonly log: LogReader;
  readonly header: RunHeader;
  /** By the name that they were stored under. */
  readonly columns = new Map<string, MeasurementColumn>();
  /** Specs that measurements revealed. The header has those known ahead. */
  readonly revealed = new Map<string, MetricSpec>();
  readonly usage: UsageColumns;
  readonly files: LoggedFiles;
  /** Each name that an evaluator missed, and in how many trials. */
  readonly missedNames = new Map<string, MissedName & { trials: number }>();
  /** By row, for the trials that held one. */
  readonly conversations = new Map<number, ConversationFacts>();
  readonly evaluators = new EvaluatorFacts();
  /** How this run's evaluators measured its baseline's outputs. */
  readonly remeasured = new Remeasured();
  /** Superseded attempts, by row, oldest first. */
  readonly earlier = new Map<number, Location[]>();
  /** The first name that didn't fit under `MAX_METRICS`. */
  overflow: string | undefined;

  readonly #ids: string[] = [];
  readonly #samplesById = new Map<string, number>();
  readonly #clusterNames: (string | undefined)[] = [];
  readonly #indexes: NumberColumn;
  readonly #inputHashes: HashColumn;
  readonly #expectedHashes: HashColumn;
  readonly #heldOut = new NumberColumn(Uint8Array);
  readonly #labels = new Map<number, Labels>();
  readonly #drawn = new Map<number, Drawn | undefined>();
  readonly #slices: Map<string, SliceColumn>;
  readonly #states = new NumberColumn(Uint8Array);
  readonly #offsets: NumberColumn;
  readonly #lengths: NumberColumn;
  readonly #plannedRows: number;
  #size = 0;
  #readUpTo = 0;
  #rows: Rows | undefined;

  constructor(log: LogReader) {
    this.log = log;
    this.header = log.header;
    this.files = new LoggedFiles(log.header);
    const { samples } = log.header.selection;
    this.#plannedRows = samples * log.header.repeats;
    this.#indexes = new NumberColumn(Uint32Array, samples);
    this.#inputHashes = new HashColumn(samples);
    this.#expectedHashes = new HashColumn(samples);
    this.#offsets = new NumberColumn(Float64Array, this.#plannedRows);
    this.#lengths = new NumberColumn(Uint32Array, this.#plannedRows);
    this.usage = new UsageColumns(log.header.recorded, this.#plannedRows);
    const keys = sliceKeysOf(log.header.sliceBy, log.header.gates);
    this.#slices = new Map(keys.map((key) => [key, new SliceColumn()]));
  }

  static read(log: LogReader): RunTable {
    const table = new RunTable(log);
    table.catchUp();
    return table;
  }

  /** Reads what the log has gained since the last trial added or read. Says whether there was anything. */
  catchUp(): boolean {
    const start = this.#readUpTo;
    for (const entry of this.log.entries(start)) this.take(entry);
    return this.#readUpTo > start;
  }

  /** Takes in the next line of its log, of whatever type. */
  take({ record, offset, length }: Entry): void {
    if (record.type === "trial") this.add(record, { offset, length });
    else if (record.type === "output") this.addUnfinished(record);
    else if (record.type === "usage") this.usage.addOutsideTrials(record);
    else if (record.type === "metric") this.declare(record.name, record.spec);
    else if (record.type === "remeasured" || record.type === "remeasured-end") this.addRemeasured(record);
    this.#readUpTo = offset + length + 1;
  }

  /** A later attempt at an id and repeat supersedes the earlier, whose usage still counts in the totals. */
  add(trial: TrialFacts, at: Location): void {
    if (!(trial.repeat >= 0 && trial.repeat < this.header.repeats))
      throw new RefusalError(`${this.log.path} is damaged: a trial has a repeat that the run doesn't have.`, {
        code: "damaged-log",
        data: { path: this.log.path },
      });
    const row = this.#setSample(trial) * this.header.repeats + trial.repeat;
    if (this.#states.get(row) === 0) this.#size++;
    else this.#supersede(row);
    this.#states.set(row, trial.error ? SUBJECT_FAILED : PRESENT);
    this.#offsets.set(row, at.offset);
    this.#lengths.set(row, at.length);
    this.#setMeasurements(row, trial);
    this.usage.add(row, trial);
    this.files.add(trial.files);
    this.evaluators.add(trial);
    for (const missed of trial.missedNames ?? []) {
      const key = `${missed.evaluator}.${missed.name}`;
      this.missedNames.set(key, { ...missed, trials: (this.missedNames.get(key)?.trials ?? 0) + 1 });
    }
    if (trial.conversation) this.conversations.set(row, trial.conversation);
    this.#readUpTo = at.offset + at.length + 1;
    this.#rows = undefined;
  }

  addRemeasured(record: RemeasuredRecord | RemeasuredEndRecord): void {
    this.remeasured.add(record);
    if (record.type === "remeasured") this.usage.evaluators.add(record.evaluatorUsage);
  }

  addUnfinished(output: OutputRecord): void {
    this.usage.addUnfinished(output);
    this.files.add(output.files);
  }

  declare(name: string, spec: MetricSpec): void {
    this.revealed.set(name, spec);
  }

  /** How many trials there are. */
  get size(): number {
    return this.#size;
  }

  /** How many samples have a trial. */
  get samples(): number {
    return this.#ids.length;
  }

  /** The run was free to stop once its scores settled its gates, and lacks some samples. Ordinary tests don't hold. */
  get isCutShort(): boolean {
    return this.header.stopEarly !== undefined && this.samples < this.header.selection.samples;
  }

  /** Every row, in dataset order and then by repeat. The array is shared, so leave it as it is. */
  rows(): Rows {
    this.#rows ??= this.#orderRows();
    return this.#rows;
  }

  /** Where each trial lies in the log, in dataset order. */
  locations(): Location[] {
    return Array.from(this.rows(), (row) => this.location(row));
  }

  /** Reads these rows' whole trials back from the log. */
  records(rows: Iterable<number>): Generator<TrialRecord> {
    return this.log.trialsAt(this.#locate(rows));
  }

  /** The row of a trial, if the run has it. */
  find(id: string, repeat: number): number | undefined {
    const sample = this.#samplesById.get(id);
    if (sample === undefined || repeat >= this.header.repeats) return undefined;
    const row = sample * this.header.repeats + repeat;
    return this.has(row) ? row : undefined;
  }

  /** The row of a sample's first repeat, which its others follow. An unfinished run may lack any of them. */
  firstRow(id: string): number | undefined {
    const sample = this.#samplesById.get(id);
    return sample === undefined ? undefined : sample * this.header.repeats;
  }

  has(row: number): boolean {
    return this.#states.get(row) !== 0;
  }

  sample(row: number): number {
    return Math.floor(row / this.header.repeats);
  }

  repeat(row: number): number {
    return row % this.header.repeats;
  }

  id(row: number): string {
    return this.#ids[this.sample(row)] as string;
  }

  index(row: number): number {
    return this.#indexes.get(this.sample(row));
  }

  inputHash(row: number): string {
    return this.#inputHashes.get(this.sample(row)) ?? this.id(row);
  }

  /** The sample's value under the run's `clusterBy` key, if it has one. `MeasuredRun.clusters` also joins equal inputs. */
  clusterName(row: number): string | undefined {
    return this.#clusterNames[this.sample(row)];
  }

  /** Whether a row of another table, with the same id, has the same input and expected value. */
  isSameSample(row: number, other: RunTable, otherRow: number): boolean {
    const [ours, theirs] = [this.sample(row), other.sample(otherRow)];
    return (
      this.#inputHashes.equals(ours, other.#inputHashes, theirs) &&
      this.#expectedHashes.equals(ours, other.#expectedHashes, theirs)
    );
  }

  /** Whether the sample has an `expected` value or trajectory. */
  hasExpected(row: number): boolean {
    return this.#expectedHashes.has(this.sample(row));
  }

  heldOut(row: number): boolean {
    return this.#heldOut.get(this.sample(row)) === 1;
  }

  labels(row: number): Labels | undefined {
    return this.#labels.get(this.sample(row));
  }

  /** Where the sample came from, if `plumbline label` drew it. */
  drawn(row: number): Drawn | undefined {
    return this.#drawn.get(this.sample(row));
  }

  /** The slices that a row is in under `key`, which is "holdout", or named by `sliceBy` or by a gate. */
  sliceValues(row: number, key: string): readonly SliceValue[] {
    if (key === "holdout" && this.header.holdout !== undefined) return [this.heldOut(row)];
    return this.#slices.get(key)?.get(this.sample(row)) ?? [null];
  }

  subjectFailed(row: number): boolean {
    return this.#states.get(row) === SUBJECT_FAILED;
  }

  location(row: number): Location {
    return { offset: this.#offsets.get(row), length: this.#lengths.get(row) };
  }

  *#locate(rows: Iterable<number>): Generator<Location> {
    for (const row of rows) yield this.location(row);
  }

  #setSample({ id, index, inputHash, expectedHash, holdout, labels, drawn, metadata }: TrialFacts): number {
    const sample = this.#samplesById.get(id) ?? this.#ids.push(id) - 1;
    this.#samplesById.set(id, sample);
    if (this.header.clusterBy !== undefined) this.#clusterNames[sample] = clusterName(metadata, this.header.clusterBy);
    this.#indexes.set(sample, index);
    this.#inputHashes.set(sample, inputHash);
    this.#expectedHashes.set(sample, expectedHash);
    this.#heldOut.set(sample, holdout ? 1 : 0);
    if (drawn) this.#drawn.set(sample, asDrawn(drawn));
    if (labels) this.#labels.set(sample, labels);
    for (const [key, column] of this.#slices)
      column.set(sample, metadata && Object.hasOwn(metadata, key) ? metadata[key] : null);
    return sample;
  }

  #supersede(row: number): void {
    this.earlier.set(row, [...(this.earlier.get(row) ?? []), this.location(row)]);
    for (const column of this.columns.values()) column.clear(row);
    this.conversations.delete(row);
  }

  #setMeasurements(row: number, { index, repeat, measurements }: TrialFacts): void {
    const trial = index * this.header.repeats + repeat;
    let position = 0;
    for (const name in measurements) {
      const column = this.columns.get(name) ?? this.#addColumn(name);
      if (!column) continue;
      column.set(row, measurements[name] as TrialFacts["measurements"][string]);
      if (trial < column.firstTrial) {
        column.firstTrial = trial;
        column.firstPosition = position;
      }
      position++;
    }
  }

  #addColumn(name: string): MeasurementColumn | undefined {
    if (this.columns.size < MAX_METRICS) this.columns.set(name, new MeasurementColumn(this.#plannedRows));
    else this.overflow ??= name;
    return this.columns.get(name);
  }

  #orderRows(): Rows {
    const { repeats } = this.header;
    const samples = new Uint32Array(this.samples).map((_zero, sample) => sample);
    const order = (a: number, b: number): number =>
      this.#indexes.get(a) - this.#indexes.get(b) || this.#compareIds(a, b);
    // A plain array's sort takes one pass over samples that arrived nearly in order.
    if (samples.some((sample) => sample > 0 && order(sample - 1, sample) > 0))
      samples.set(Array.from(samples).sort(order));
    const rows = new Uint32Array(this.#size);
    let filled = 0;
    for (const sample of samples)
      for (let row = sample * repeats; row < (sample + 1) * repeats; row++)
        if (this.#states.get(row) !== 0) rows[filled++] = row;
    return rows;
  }

  #compareIds(a: number, b: number): number {
    return (this.#ids[a] as string) < (this.#ids[b] as string) ? -1 : 1;
  }
}
