import { randomBytes } from "node:crypto";
import { Baselines, runBefore } from "../baselines/baselines.ts";
import { calibrationsWaiting } from "../calibration/calibrations-waiting.ts";
import { isCalibration } from "../calibration/unchanged.ts";
import { type Definition, variantNames } from "../evaluation/definition.ts";
import { RefusalError } from "../evaluation/errors.ts";
import { isThresholdGate } from "../evaluation/gate.ts";
import type { RunHeader } from "../runlog/format.ts";
import type { ReadableRun, RunStore } from "../runlog/store.ts";
import { recordFilesRead } from "../values/files-read.ts";
import { checkDatasetSize, checkGates } from "./check-gates.ts";
import {
  type EvaluationPlan,
  freshPlan,
  newHeader,
  newOccasion,
  type Occasion,
  type RunPlan,
  type Target,
} from "./plan.ts";
import { evaluationToRace } from "./plan-race.ts";
import { hashOfPrompts } from "./preview-trial.ts";
import { refuseUnknownVariants } from "./refuse-unknown-variants.ts";
import { isOutdated, resumePlan } from "./resume/resume-plan.ts";
import { runsToResume } from "./resume/runs-to-resume.ts";
import { checkDataset, type DatasetContext } from "./samples/check-dataset.ts";
import type { CheckedDataset } from "./samples/checked-dataset.ts";
import { clustersToDraw, drawOrder } from "./samples/draw-order.ts";
import { failedSamples } from "./samples/failed-samples.ts";
import { refuseUnknownIds, refuseUnknownKeys, type SelectionOptions, selectSamples } from "./samples/select.ts";

export interface PrepareOptions extends SelectionOptions, Omit<DatasetContext, "evalFile"> {
  /** Default: all of them. */
  readonly variants?: readonly string[] | undefined;
  readonly info?: Occasion["info"];
  /** Run only the samples that failed in this run, or with true, in each variant's latest. */
  readonly failed?: string | true | undefined;
  /** Overrides each evaluation's own. */
  readonly repeats?: number | undefined;
  readonly resume?: boolean | undefined;
  /** A file, folder, git ref or run id. Default: the baselines beside the eval files. */
  readonly baseline?: string | undefined;
  /** Also compare each run with the one before it. */
  readonly previous?: boolean | undefined;
  readonly stopEarly?: boolean | undefined;
  /** Race one evaluation's variants on this metric. */
  readonly pickBest?: string | undefined;
  /** How many regression gates the whole build has, if that is more than these runs have. */
  readonly regressionGates?: number | undefined;
  /** For the order of a run that may stop early, or of a race. */
  readonly seed?: string | undefined;
  /** Hears of each calibration that is left out, because nobody has rated its rows yet. */
  readonly whenLeftOut?: ((note: string) => void) | undefined;
}

/**
 * Checks every evaluation's dataset and options, and only then hands the plans to `use`: a refusal comes
 * before any money is spent. What the plans hold open is released when `use` ends.
 */
export async function withPlans<T>(
  targets: readonly Target[],
  store: RunStore,
  options: PrepareOptions,
  use: (plans: readonly EvaluationPlan[]) => Promise<T>,
): Promise<T> {
  const pendingOccasion = newOccasion(options.info);
  const named = withVariants(withRepeats(targets, options.repeats), options.variants);
  const wanted = options.pickBest === undefined ? named : [evaluationToRace(named, options.pickBest)];
  for (const { definition } of wanted) checkGates(definition);
  const stopEarly = stopEarlyOf(options);
  const baselines = new Baselines(
    store,
    options.baseline,
    wanted.map(({ definition }) => definition.name),
  );
  const datasets: CheckedDataset[] = [];
  const held: RunPlan[] = [];
  try {
    for (const { definition, file } of wanted)
      datasets.push(await checkDatasetAndFiles(definition, { ...options, evalFile: file }));
    const waiting = calibrationsWaiting(wanted, datasets);
    const usable = datasets.filter((_, at) => !waiting.has(wanted[at] as Wanted));
    for (const [at, target] of wanted.entries())
      if (!waiting.has(target) && options.pickBest === undefined)
        checkDatasetSize(target.definition, datasets[at] as CheckedDataset);
    if (options.ids) refuseUnknownIds(options.ids, usable);
    if (options.where) refuseUnknownKeys(options.where, usable);
    const context = {
      store,
      options,
      held,
      baselines,
      stopEarly,
      commandGates: Math.max(
        options.regressionGates ?? 0,
        wanted.reduce((sum, target) => sum + target.variants.length * regressionGates(target), 0),
      ),
      occasion: await pendingOccasion,
    };
    for (const reason of waiting.values()) options.whenLeftOut?.(reason);
    const drafts: Draft[] = [];
    for (const [at, target] of wanted.entries()) {
      const draft = !waiting.has(target) && (await draftEvaluation(target, datasets[at] as CheckedDataset, context));
      if (draft) drafts.push(draft);
    }
    const headers = drafts.flatMap((draft) => draft.headers);
    const resumable = runsToResume(headers, options.resume ? store.readable() : []);
    const plans = drafts.map((draft) => planEvaluation(draft, resumable, context));
    if (plans.length === 0) refuseEmptySelection(options);
    return await use(plans);
  } finally {
    for (const dataset of datasets) dataset.close();
    for (const plan of held) plan.resumes?.writer.close();
  }
}

async function checkDatasetAndFiles(definition: Definition, context: DatasetContext): Promise<CheckedDataset> {
  const { files, stop } = recordFilesRead({ ownReads: true });
  const dataset = await checkDataset(definition, context).finally(stop);
  dataset.files = files.hashes();
  return dataset;
}

/** Each run has a fresh order, or fixing the failures that a report shows would fix just the samples that come first. */
function stopEarlyOf({ stopEarly, pickBest, seed, shard }: PrepareOptions): RunHeader["stopEarly"] {
  if (stopEarly && shard)
    throw new RefusalError(
      "--stop-early can't be used with --shard: no shard sees enough to settle a gate for the whole.",
      { code: "bad-flags" },
    );
  const isDrawn = stopEarly || pickBest !== undefined;
  if (!isDrawn && seed !== undefined)
    throw new RefusalError(
      "A seed only orders the samples of a run that may stop early. Add --stop-early or --pick-best, or leave it out.",
      { code: "bad-option" },
    );
  return isDrawn ? { seed: seed ?? randomBytes(4).toString("hex") } : undefined;
}

function withRepeats(targets: readonly Target[], repeats: number | undefined): readonly Target[] {
  if (repeats === undefined) return targets;
  // Recorded samples have no subject to call again.
  return targets.map((target) =>
    target.definition.subject ? { ...target, definition: { ...target.definition, repeats } } : target,
  );
}

/** A command that ran nothing mustn't read as a pass. */
function refuseEmptySelection({ failed, where }: PrepareOptions): void {
  const conditions = [
    failed && `failed in ${failed === true ? "the latest run" : `run ${failed}`} (held-out ones aside)`,
    where && `has ${where.join(" and ")}`,
  ].filter(Boolean);
  if (conditions.length > 0)
    throw new RefusalError(`There is nothing to run: no sample ${conditions.join(", and ")}.`, { code: "no-samples" });
}

function regressionGates({ definition }: Target): number {
  return definition.gates.filter((gate) => !isThresholdGate(gate)).length;
}

type Wanted = Target & { readonly variants: readonly string[] };

/** Evaluations that have none of the named variants are left out. */
function withVariants(targets: readonly Target[], names: readonly string[] | undefined): Wanted[] {
  const all = targets.flatMap(({ definition }) => variantNames(definition));
  refuseUnknownVariants(names, all);
  return targets
    .map((target) => ({
      ...target,
      variants: variantNames(target.definition).filter((name) => names?.includes(name) ?? true),
    }))
    .filter(({ variants }) => variants.length > 0);
}

interface Context {
  readonly store: RunStore;
  readonly options: PrepareOptions;
  readonly occasion: Occasion;
  readonly held: RunPlan[];
  readonly baselines: Baselines;
  readonly stopEarly: RunHeader["stopEarly"];
  /** How many regression gates all of the runs have. */
  readonly commandGates: number;
}

/** An evaluation's selected samples, and the headers that its runs would have if they began afresh. */
interface Draft {
  readonly target: Wanted;
  readonly dataset: CheckedDataset;
  readonly indexes: Uint32Array;
  readonly headers: readonly RunHeader[];
}

async function draftEvaluation(
  target: Wanted,
  dataset: CheckedDataset,
  { store, options, occasion, stopEarly, commandGates }: Context,
): Promise<Draft | undefined> {
  const { failed, resume = false } = options;
  const failures =
    failed && failedSamples(store, { evaluation: target.definition.name, variants: target.variants, failed, resume });
  const { indexes, selection } = selectSamples(dataset, { ...options, ...failures });
  if (indexes.length === 0 && !options.shard) return undefined;
  const { pickBest: metric } = options;
  const search: RunHeader["search"] =
    metric === undefined ? undefined : { kind: "race", metric, variants: [...target.variants] };
  const clusters = options.stopEarly ? clustersToDraw(target.definition, indexes, dataset) : undefined;
  const sharesCorrection = regressionGates(target) > 0 && commandGates > regressionGates(target);
  const promptsHash = isCalibration(target.definition) ? await hashOfPrompts(target.definition, dataset) : undefined;
  const headers = target.variants.map((variant) => ({
    ...newHeader(
      target,
      { id: store.newId(), variant, dataset: dataset.describe(), selection, stopEarly, baseline: options.baseline },
      occasion,
    ),
    ...(stopEarly && clusters && { stopEarly: { ...stopEarly, clusters } }),
    ...(search && { search }),
    datasetFiles: dataset.files,
    ...(promptsHash && { promptsHash }),
    ...(sharesCorrection && { commandGates }),
  }));
  return { target, dataset, indexes, headers };
}

function planEvaluation(
  { target, dataset, indexes, headers }: Draft,
  resumable: ReadonlyMap<RunHeader, ReadableRun>,
  { store, options, held, baselines }: Context,
): EvaluationPlan {
  const { definition } = target;
  const infoKeys = Object.keys(definition.info ?? {}).filter((key) => !Object.hasOwn(options.info ?? {}, key));
  const runs = headers.map((header) => {
    const stored = resumable.get(header);
    const begun = stored && !isOutdated(stored, header, infoKeys) ? stored : undefined;
    const { stopEarly: draw, clusterBy } = begun?.header ?? header;
    const seed = draw?.seed;
    const drawn = seed === undefined ? indexes : drawOrder(indexes, dataset, seed, draw?.clusters && clusterBy);
    const fresh = freshPlan(header, dataset, drawn);
    const plan = begun ? resumePlan(begun, { fresh, definition, dataset, indexes: drawn, infoKeys }) : fresh;
    held.push(plan);
    return {
      ...plan,
      baseline: header.search ? undefined : baselines.of(plan.header),
      previous: options.previous ? runBefore(header, store) : undefined,
      order: seed === undefined ? undefined : Array.from(drawn, (index) => dataset.idAt(index)),
    };
  });
  return { ...target, runs, releaseSamples: () => dataset.close() };
}
