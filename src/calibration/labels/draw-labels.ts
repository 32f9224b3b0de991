import { refusal } from "../../dataset/source.ts";
import { evaluatorOf } from "../../evaluation/declaration.ts";
import { RefusalError } from "../../evaluation/errors.ts";
import type { Labels } from "../../evaluation/sample.ts";
import type { PickedMaterial } from "../../evaluators/judge/picked-material.ts";
import { Blobs } from "../../runlog/blobs.ts";
import type { TrialRecord } from "../../runlog/format.ts";
import type { LogReader } from "../../runlog/reader.ts";
import type { RunWithMetrics } from "../scored-run.ts";
import { drawOrder } from "./draw-order.ts";
import { type Drawn, ENCODED_FIELDS, type EncodedValues, LABELS_FORMAT, ratedHash } from "./drawn.ts";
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
  /** The metric whose levels are drawn from equally. Default: that of the draw in the file, or else none. */
  readonly byLevel?: string | undefined;
}

/**
 * Draws a run's outputs into a labels file, and gives how many it added. Rows already there keep their ratings, and a
 * file that has some gains more only if `count`, `seed` or `byLevel` is given.
 */
export function drawLabels(run: RunWithMetrics, options: DrawOptions): number {
  const { path, count, seed, byLevel } = options;
  let added: string[] = [];
  updateLabelRows(path, options.metrics, (rows) => {
    refuseOtherEvaluation(path, rows, run.table.header.evaluation);
    const labels = withEmptyLabels(rows, options.metrics);
    if (rows.length > 0 && (count ?? seed ?? byLevel) === undefined) return { labels };
    added = newLines(run, rows, options);
    for (const line of added) new Blobs(path).adopt(line, run.table.log.blobs);
    return { labels, added };
  });
  return added.length;
}

/** A metric that is new to the file gets an empty label in each row, so that later commands offer it too. */
function withEmptyLabels(rows: readonly LabelRow[], metrics: readonly string[]): Map<LabelRow, Labels> {
  const lacking = metrics.filter((metric) => !rows.some(({ labels }) => Object.hasOwn(labels, metric)));
  return new Map(lacking.length > 0 ? rows.map((row) => [row, { ...row.labels, ...emptyLabels(lacking) }]) : []);
}

const emptyLabels = (metrics: readonly string[]): Labels => Object.fromEntries(metrics.map((name) => [name, null]));

function newLines({ table, metrics }: RunWithMetrics, rows: readonly LabelRow[], options: DrawOptions): string[] {
  const { id: run, evaluation } = table.header;
  const own = rows.filter(({ drawn }) => drawn?.run === run);
  const { seed = run, byLevel } = settingsOfDraw(options, own[0]);
  const order = drawOrder(table, seed, byLevel === undefined ? undefined : metrics.get(byLevel));
  if (order.length === 0)
    throw new RefusalError(`Run ${run} has no ${byLevel ? `output scored for ${byLevel}` : "output"} to rate.`, {
      code: "nothing-to-rate",
      data: { run },
    });
  const ids = new Set(rows.map(({ id }) => id));
  const present = new Set(own.map(({ id }) => id));
  const chosen = order.slice(0, options.count ?? (own.length || DEFAULT_COUNT));
  const labels = emptyLabels(options.metrics);
  return [...table.records(chosen.map(({ row }) => row))].flatMap((record, at) => {
    // Another run's output for the same sample may be in the file already.
    const id = ids.has(record.id) && !present.has(record.id) ? idWithRun(record.id, run) : record.id;
    if (present.has(id)) return [];
    const values = valuesOf(table.log, record);
    const [stratum, material] = [chosen[at]?.stratum, materialOf(metrics, record)];
    const drawn: Drawn = {
      format: LABELS_FORMAT,
      evaluation,
      run,
      seed,
      repeat: record.repeat,
      place: at + 1,
      of: order.length,
      ...(stratum && { stratum }),
      ...(material && { material }),
      ...(record.conversation && {
        conversation: { turns: table.log.blobs.json(record.turns), ended: record.conversation.ended },
      }),
      hash: ratedHash(values),
    };
    return JSON.stringify({ id, labels, ...values, drawn });
  });
}

export const idWithRun = (id: string, run: string): string => `${id}@${run}`;

/** What a judge may read of a trial, still encoded, with nothing left beside the log but files. */
export function valuesOf(log: LogReader, record: TrialRecord): EncodedValues {
  return Object.fromEntries(ENCODED_FIELDS.map((field) => [field, log.blobs.json(record[field])]));
}

/** What each judge that was asked about this trial read. A run records that if it records its judges' instructions. */
function materialOf(metrics: RunWithMetrics["metrics"], { measurements }: TrialRecord): Drawn["material"] {
  const judged = [...metrics.values()].filter(({ spec }) => spec.instructions !== undefined);
  if (judged.length === 0) return undefined;
  const material: Record<string, PickedMaterial> = {};
  for (const { name } of judged) {
    const stored = measurements[name];
    const details = typeof stored === "object" ? stored.details : undefined;
    if (details?.prompt) material[evaluatorOf(name)] = (details.material ?? {}) as PickedMaterial;
  }
  return material;
}

/** One run is drawn one way in a file, or its rows would be no sample of it. */
function settingsOfDraw(asked: DrawOptions, earlier: LabelRow | undefined): Pick<DrawOptions, "seed" | "byLevel"> {
  if (!earlier?.drawn) return asked;
  const [seed, byLevel] = [earlier.drawn.seed, earlier.drawn.stratum?.metric];
  const refuse = (how: string, flag: string): RefusalError => {
    const message = `This run was drawn ${how}. Leave out ${flag} to go on with that draw, or start another file with --out.`;
    return refusal(asked.path, earlier.line, message, { code: "other-draw" });
  };
  if ((asked.seed ?? seed) !== seed) throw refuse(`with the seed ${seed}`, "--seed");
  if ((asked.byLevel ?? byLevel) !== byLevel)
    throw refuse(byLevel ? `by the levels of ${byLevel}` : "with no regard to scores", "--by-level");
  return { seed, byLevel };
}

function refuseOtherEvaluation(path: string, rows: readonly LabelRow[], evaluation: string): void {
  const other = rows.find(({ drawn }) => drawn);
  if (!other || rows.some(({ drawn }) => drawn?.evaluation === evaluation)) return;
  const message = `These rows were drawn from "${other.drawn?.evaluation}", and the run is of "${evaluation}". Name a run of that, or another file with --out.`;
  throw refusal(path, other.line, message, { code: "other-draw" });
}
