import type { Baseline } from "../analysis/gates/regression-gate.ts";
import { RunTable } from "../analysis/run-table.ts";
import { declaredMetrics } from "../evaluation/check-definition.ts";
import { simulatorOf } from "../evaluation/conversation.ts";
import { declarationOf } from "../evaluation/declaration.ts";
import { type Definition, variantNames } from "../evaluation/definition.ts";
import { FORMAT_VERSION, type RunHeader } from "../runlog/format.ts";
import { readGitState } from "../runlog/git-state.ts";
import { redactSettings } from "../runlog/stored-settings.ts";
import type { Remark, RunSummary } from "../runlog/summary.ts";
import type { LogWriter } from "../runlog/writer.ts";
import type { FilesRead } from "../values/files-read.ts";
import { fingerprint } from "../values/hash.ts";
import { type JsonObject, mapEntries } from "../values/json.ts";
import { projectPath } from "../values/project-path.ts";
import { Redactor } from "../values/secrets/redactor.ts";
import { encodeSettings, sourceFingerprint } from "../values/settings.ts";
import type { Job } from "./job.ts";
import type { CheckedDataset } from "./samples/checked-dataset.ts";

/** An evaluation, and where it came from. */
export interface Target {
  readonly definition: Definition;
  /** The absolute path of its eval file. */
  readonly file?: string | undefined;
  readonly source?: RunHeader["source"];
  /** The other project files that it has read, which grow as it runs. */
  readonly filesRead?: FilesRead | undefined;
}

/** A run that has passed every check, and has not yet written or called anything. */
export interface RunPlan {
  readonly header: RunHeader;
  /** Present when the plan goes on with an existing log. */
  readonly resumes?: Resumed;
  /** The time already spent, in earlier sittings or on other machines. */
  readonly earlierMs?: number;
  /** Causes of an invalid run that no trial's line shows, and that nothing in this plan can clear. */
  readonly inherited?: readonly Remark[];
  readonly baseline?: Baseline;
  /** The run before, in watch mode. */
  readonly previous?: RunTable | undefined;
  /** When the run may stop early: its samples' ids, in the random order of its jobs. */
  readonly order?: readonly string[] | undefined;
  /** How many jobs `jobs` yields, and how many of them call the subject. */
  readonly jobCount: number;
  readonly subjectCalls: number;
  jobs(): Iterable<Job>;
  /** Today's sample for a trial, where the plan has a dataset. */
  sampleOf?(trial: { readonly id: string; readonly index: number }): Job["sample"];
}

export interface Resumed {
  /** Holds the lock, from before the log was read. */
  readonly writer: LogWriter;
  readonly table: RunTable;
}

/** The runs of one evaluation, whose trials are interleaved. */
export interface EvaluationPlan extends Target {
  readonly runs: readonly RunPlan[];
  /** Call it once no more jobs will be taken, to make room for the summaries. */
  readonly releaseSamples?: () => void;
}

/** What the runs of one command have in common. */
export interface Occasion {
  readonly startedAt: string;
  readonly info?: Readonly<Record<string, unknown>> | undefined;
  readonly git: RunHeader["git"];
}

export async function newOccasion(info: Occasion["info"]): Promise<Occasion> {
  const startedAt = new Date().toISOString();
  return { startedAt, info, git: await readGitState() };
}

export function newHeader(
  { definition, file, source, filesRead }: Target,
  run: Pick<RunHeader, "id" | "variant" | "dataset" | "selection" | "stopEarly" | "baseline">,
  occasion: Occasion,
): RunHeader {
  return {
    type: "header",
    format: FORMAT_VERSION,
    id: run.id,
    evaluation: definition.name,
    variant: run.variant,
    variants: variantNames(definition),
    ...redactSettings({
      settings: encodeSettings(definition.variants?.[run.variant] ?? null),
      info: encodeSettings({ ...definition.info, ...occasion.info }) as JsonObject,
    }),
    startedAt: occasion.startedAt,
    file: file && projectPath(file),
    recorded: !definition.subject,
    repeats: definition.repeats ?? 1,
    sliceBy: [...(definition.sliceBy ?? [])],
    clusterBy: definition.clusterBy,
    holdout: definition.holdout,
    maxErrorRate: definition.maxErrorRate ?? 0,
    maxIgnoredRate: definition.maxIgnoredRate ?? 0.5,
    evaluators: Object.keys(definition.evaluators),
    evaluatorCode: mapEntries(definition.evaluators, evaluatorFingerprint),
    simulator: simulatorOf(definition.subject),
    aggregates: Object.keys(definition.aggregates),
    metrics: new Redactor().value(declaredMetrics(definition)),
    gates: [...definition.gates],
    dataset: run.dataset,
    selection: run.selection,
    git: occasion.git,
    source,
    files: filesRead?.hashes(),
    ...(run.stopEarly && { stopEarly: run.stopEarly }),
    ...(run.baseline !== undefined && { baseline: run.baseline }),
    recordsReads: true,
  };
}

/** A judge has none here, since its metrics carry their own. */
function evaluatorFingerprint(evaluator: Definition["evaluators"][string]): string | undefined {
  const declaration = declarationOf(evaluator);
  if (!declaration) return sourceFingerprint(evaluator);
  return declaration.recipe && fingerprint(encodeSettings(declaration.recipe));
}

/** A run's errors from outside any trial. Only running its code again can show that they are gone. */
export function strayErrors(summary: RunSummary | undefined): Remark[] {
  return (summary?.problems ?? []).filter(({ code }) => code === "stray-error");
}

/** Every repeat of each of these samples, in the order given. */
export function freshPlan(header: RunHeader, dataset: CheckedDataset, indexes: Uint32Array): RunPlan {
  const jobCount = indexes.length * header.repeats;
  return {
    header,
    jobCount,
    subjectCalls: header.recorded ? 0 : jobCount,
    sampleOf: ({ id, index }) => dataset.at(dataset.indexOf(id, index) as number),
    *jobs() {
      for (const index of indexes) {
        const sample = dataset.at(index);
        for (let repeat = 0; repeat < header.repeats; repeat++) yield { sample, repeat };
      }
    },
  };
}

/** The plan's jobs, each with what judges said of its sample in the baseline. */
export function* withBaselineVerdicts(plan: RunPlan): Generator<Job> {
  const { baseline } = plan;
  for (const job of plan.jobs()) {
    if (!(baseline instanceof RunTable)) {
      yield job;
      continue;
    }
    const row = baseline.evaluators.withVerdicts.size > 0 ? baseline.find(job.sample.id, job.repeat) : undefined;
    const [stored] = row === undefined ? [] : baseline.records([row]);
    yield Object.assign(job, { verdicts: [...(job.verdicts ?? []), ...(stored?.verdicts ?? [])] });
  }
}
