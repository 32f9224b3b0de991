import { refusal } from "../../dataset/source.ts";
import { RefusalError } from "../../evaluation/errors.ts";
import { Blobs } from "../../runlog/blobs.ts";
import type { TrialRecord } from "../../runlog/format.ts";
import type { LogReader } from "../../runlog/reader.ts";
import type { JsonObject } from "../../values/json.ts";
import type { ScoredRun } from "../scored-run.ts";
import { drawOrder } from "./draw-order.ts";
import { type Drawn, ENCODED_FIELDS, LABELS_FORMAT, ratedHash } from "./drawn.ts";
import { type LabelRow, updateLabelRows } from "./labels-file.ts";

export const DEFAULT_COUNT = 50;

export interface DrawOptions {
  readonly path: string;
  /** The metrics to leave an empty label for. */
  readonly metrics: readonly string[];
  /** How many of this run's outputs the file should hold. */
  readonly count?: number | undefined;
  /** Default: that of the draw in the file, or else the run's id. */
  readonly seed?: string | undefined;
}

/**
 * Draws a run's outputs into a labels file, and gives how many it added. Uint32Array already there stay as they are, and a
 * file that has some gains more only if `count` or `seed` is given.
 */
export function drawLabels(table: ScoredRun, { path, metrics, count, seed }: DrawOptions): number {
  const { id: run, evaluation } = table.header;
  let added: string[] = [];
  updateLabelRows(path, (rows) => {
    refuseOtherEvaluation(path, rows, evaluation);
    const kept = rows.map(({ text }) => text);
    if (rows.length > 0 && count === undefined && seed === undefined) return kept;
    const own = rows.filter(({ drawn }) => drawn?.run === run);
    const draw = { format: LABELS_FORMAT, evaluation, run, seed: seedOf(path, own[0], seed) ?? run };
    const order = drawOrder(table, draw.seed);
    if (order.length === 0) throw new RefusalError(`Run ${run} has no output to rate.`);
    const ids = new Set(rows.map(({ id }) => id));
    const present = new Set(own.map(({ id }) => id));
    const chosen = order.slice(0, count ?? (own.length || DEFAULT_COUNT));
    added = [...table.records(chosen)].flatMap((record, at) => {
      // Another run's output for the same sample may be in the file already.
      const id = ids.has(record.id) && !present.has(record.id) ? idWithRun(record.id, run) : record.id;
      if (present.has(id)) return [];
      const values = valuesOf(table.log, record);
      const drawn: Drawn = { ...draw, repeat: record.repeat, place: at + 1, of: order.length, hash: ratedHash(values) };
      const labels = Object.fromEntries(metrics.map((name) => [name, null]));
      return JSON.stringify({ id, labels, ...values, drawn });
    });
    for (const line of added) new Blobs(path).adopt(line, table.log.blobs);
    return [...kept, ...added];
  });
  return added.length;
}

export const idWithRun = (id: string, run: string): string => `${id}@${run}`;

/** What a judge may read of a trial, still encoded, with nothing left beside the log but files. */
export function valuesOf(log: LogReader, record: TrialRecord): JsonObject {
  return Object.fromEntries(ENCODED_FIELDS.map((field) => [field, log.blobs.json(record[field])])) as JsonObject;
}

function seedOf(path: string, earlier: LabelRow | undefined, seed: string | undefined): string | undefined {
  if (!earlier?.drawn || seed === undefined || seed === earlier.drawn.seed) return earlier?.drawn?.seed ?? seed;
  const message = `This run was drawn with the seed ${earlier.drawn.seed}. Leave out --seed to go on with that draw, or start another file with --out.`;
  throw refusal(path, earlier.line, message);
}

function refuseOtherEvaluation(path: string, rows: readonly LabelRow[], evaluation: string): void {
  const other = rows.find(({ drawn }) => drawn);
  if (!other || rows.some(({ drawn }) => drawn?.evaluation === evaluation)) return;
  const message = `These rows were drawn from "${other.drawn?.evaluation}", and the run is of "${evaluation}". Name a run of that, or another file with --out.`;
  throw refusal(path, other.line, message);
}
