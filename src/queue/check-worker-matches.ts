import manifest from "../../package.json" with { type: "json" };
import { variantNames } from "../evaluation/definition.ts";
import { RefusalError } from "../evaluation/errors.ts";
import type { RunHeader } from "../runlog/format.ts";
import { differences } from "../runner/differences.ts";
import { newHeader, type Target } from "../runner/plan.ts";
import { checkDataset } from "../runner/samples/check-dataset.ts";
import type { CheckedDataset } from "../runner/samples/checked-dataset.ts";
import type { QueueSettings } from "./protocol.ts";

export interface MatchedEvaluation {
  readonly target: Target;
  /** The caller closes it. */
  readonly dataset: CheckedDataset;
}

const mismatch = (message: string): RefusalError => new RefusalError(message, { code: "worker-differs" });

/** Finds the queue's evaluation, and refuses unless this worker's copy would give the same trials. */
export async function checkWorkerMatches(
  { version, headers, prices }: QueueSettings,
  targets: readonly Target[],
  signal: AbortSignal,
): Promise<MatchedEvaluation> {
  if (version !== manifest.version)
    throw mismatch(`it has plumbline ${manifest.version}, and the coordinator has ${version}.`);
  const [{ evaluation, repeats }] = headers;
  const loaded = targets.find(({ definition }) => definition.name === evaluation);
  if (!loaded) throw mismatch(`it has loaded no evaluation named "${evaluation}".`);
  // The coordinator may have been given --repeats.
  const target = { ...loaded, definition: { ...loaded.definition, repeats } };
  const dataset = await checkDataset(target.definition, { evalFile: target.file, prices, signal });
  const changed = new Set(headers.flatMap((header) => differencesFrom(header, { target, dataset })));
  if (changed.size === 0) return { target, dataset };
  dataset.close();
  throw mismatch(
    `its "${evaluation}" differs from the coordinator's in ${[...changed].join(", and in ")}. Give it the same files and environment, and restart it.`,
  );
}

function differencesFrom(theirs: RunHeader, { target, dataset }: MatchedEvaluation): string[] {
  const { id, variant, selection, stopEarly, search, startedAt } = theirs;
  if (!variantNames(target.definition).includes(variant)) return [`the variants (${variant})`];
  const ours = newHeader(
    target,
    { id, variant, selection, dataset: dataset.describe() },
    { startedAt, git: undefined },
  );
  return differences(theirs, { ...ours, stopEarly, search });
}
