import { closeSync, openSync } from "node:fs";
import { setImmediate as giveWay } from "node:timers/promises";
import { Failures } from "../../analysis/failures/failures.ts";
import { explainByReason, rowsOfKind } from "../../analysis/failures/kinds.ts";
import { erroredRows, type MeasuredRun, measureRun } from "../../analysis/measured-run.ts";
import { measurementOf } from "../../analysis/measurement-result.ts";
import type { Metric } from "../../analysis/metric.ts";
import type { RunTable } from "../../analysis/run-table.ts";
import { errorsIn } from "../../analysis/trials.ts";
import { labelledPair } from "../../calibration/agreement/pairs.ts";
import { storedExplanation } from "../../runlog/explanation-file.ts";
import type { TrialRecord } from "../../runlog/format.ts";
import { readAt } from "../../runlog/lines.ts";
import { mapEntries } from "../../values/json.ts";
import { canPass } from "../shared/outcome.ts";
import type { TrialColumns } from "../shared/select-trials.ts";
import { OUTCOMES, type Outcome, type ShownKinds, type TrialView } from "../shared/source.ts";
import { mentions, patternFor } from "../shared/trial-text.ts";

/** A search lets other requests in this often. */
const BYTES_PER_TURN = 1 << 20;

/** The trials of a table that may be shown, as it stands now. Held-out ones are only counted. */
export class ShownTrials implements TrialColumns<number> {
  readonly table: RunTable;
  readonly run: MeasuredRun;
  readonly rows: readonly number[];
  readonly heldOut: number;
  readonly metrics: Record<string, Metric>;
  readonly #usage: Record<string, Metric>;
  readonly #byName: Map<string, Metric>;
  readonly #failures: Failures;
  readonly #outcomes: Uint8Array;
  #kinds: { shown: ShownKinds; byRow: Map<number, string> } | undefined;
  #lastSearch: { text: string; found: Promise<number[]> } | undefined;

  constructor(table: RunTable) {
    this.run = measureRun(table);
    const { metrics, usage } = this.run;
    this.table = table;
    this.rows = Array.from(table.rows().filter((row) => !table.heldOut(row)));
    this.heldOut = table.size - this.rows.length;
    this.metrics = Object.fromEntries(metrics);
    this.#usage = Object.fromEntries(usage);
    this.#byName = new Map([...metrics, ...usage]);
    this.#failures = new Failures(this.run);
    this.#outcomes = this.#findOutcomes();
  }

  outcome(row: number): Outcome {
    return OUTCOMES[this.#outcomes[row] as number] as Outcome;
  }

  failedMetrics(row: number): string[] {
    return this.#failures.metricsOf(row).map(({ name }) => name);
  }

  kinds(): ShownKinds {
    return this.#explain().shown;
  }

  kind(row: number): string | undefined {
    return this.#explain().byRow.get(row);
  }

  metric(name: string): Metric | undefined {
    return this.#byName.get(name);
  }

  value(metric: string, row: number) {
    return this.metric(metric)?.reading(row) ?? null;
  }

  status(metric: string, row: number) {
    return this.metric(metric)?.status(row);
  }

  pair(name: string, row: number) {
    const metric = this.metric(name);
    return metric && labelledPair(this.table, metric, row);
  }

  sliceValues(key: string, row: number) {
    return this.table.sliceValues(row, key);
  }

  /** The row of a trial, unless it is held out. */
  find(id: string, repeat: number): number | undefined {
    const row = this.table.find(id, repeat);
    return row === undefined || this.table.heldOut(row) ? undefined : row;
  }

  *views(rows: readonly number[]): Generator<TrialView> {
    let at = 0;
    for (const record of this.table.records(rows)) yield this.#viewOf(record, rows[at++] as number);
  }

  search(text: string): Promise<number[]> {
    if (this.#lastSearch?.text !== text) this.#lastSearch = { text, found: this.#scan(text) };
    return this.#lastSearch.found;
  }

  /** Only a line that has the text somewhere, or a tagged value that may read otherwise, is worth parsing. */
  async #scan(text: string): Promise<number[]> {
    const [pattern, inJson] = [patternFor(text), patternFor(JSON.stringify(text).slice(1, -1))];
    const found: number[] = [];
    const fd = openSync(this.table.log.path, "r");
    try {
      let bytes = 0;
      for (const row of this.rows) {
        const line = readAt(fd, this.table.location(row));
        // Without its opening quote, at each of which the search would stop.
        const isTagged = line.includes('$type"');
        if (isTagged || inJson.test(line)) {
          const record = JSON.parse(line) as TrialRecord;
          if (mentions(Object.assign(record, this.#fetched(record)), pattern)) found.push(row);
        }
        bytes += isTagged && line.includes('"Stored"') ? BYTES_PER_TURN : line.length;
        if (bytes < BYTES_PER_TURN) continue;
        bytes = 0;
        await giveWay();
        // Each pause in typing starts a search, and only the last is still wanted.
        if (this.#lastSearch?.text !== text) await Promise.allSettled([this.#lastSearch?.found]);
      }
    } finally {
      closeSync(fd);
    }
    return found;
  }

  /** The values that may lie beside the log. */
  #fetched({ input, output, expected, messages, turns, timeline }: TrialRecord) {
    const { blobs } = this.table.log;
    return {
      input: blobs.json(input) ?? null,
      output: blobs.json(output),
      expected: blobs.json(expected),
      messages: blobs.json(messages),
      turns: blobs.json(turns),
      timeline: blobs.json(timeline),
    };
  }

  #viewOf(record: TrialRecord, row: number): TrialView {
    const { log, earlier } = this.table;
    const { id, repeat, metadata, labels, error, usage, simulatorUsage, conversation } = record;
    const superseded = earlier.get(row);
    return {
      id,
      repeat,
      outcome: this.outcome(row),
      failedMetrics: this.failedMetrics(row),
      ...this.#fetched(record),
      metadata,
      labels,
      error,
      usage,
      simulatorUsage,
      conversation,
      usageValues: mapEntries(this.#usage, (metric) => metric.reading(row)),
      measurements: mapEntries(this.metrics, (metric) => measurementOf(record, metric, row)),
      earlierErrors: superseded ? [...log.trialsAt(superseded)].flatMap(errorsIn) : [],
    };
  }

  /** The kinds that a model named, if one did. */
  #explain() {
    if (this.#kinds) return this.#kinds;
    const { failures, read, model, kinds } =
      storedExplanation(this.table.log) ?? explainByReason(this.run, this.#failures);
    const byRow = new Map<number, string>();
    for (const kind of kinds) for (const row of rowsOfKind(this.table, kind)) byRow.set(row, kind.key);
    const withoutTrials = kinds.map(({ ids: _ids, repeats: _repeats, example: _example, ...kind }) => kind);
    this.#kinds = { shown: { failures, read, model, kinds: withoutTrials }, byRow };
    return this.#kinds;
  }

  #findOutcomes(): Uint8Array {
    const { table } = this;
    const outcomes = new Uint8Array(table.samples * table.header.repeats);
    const mark = (rows: Iterable<number>, outcome: Outcome): void => {
      for (const row of rows) outcomes[row] = OUTCOMES.indexOf(outcome);
    };
    const specs = Object.fromEntries([...this.#byName].map(([name, { spec }]) => [name, spec]));
    const checks = [...this.#byName.values()].filter(({ name }) => canPass(name, specs, table.header.gates));
    mark(
      table.rows().filter((row) => checks.some((metric) => metric.status(row) === "scored")),
      "passed",
    );
    mark(this.#failures.rows(), "failed");
    mark(erroredRows(this.run, this.#failures.rows()), "errored");
    return outcomes;
  }
}
