import { differ } from "../analysis/compare/changed-keys.ts";
import { RunTable } from "../analysis/run-table.ts";
import { Baselines } from "../baselines/baselines.ts";
import { variantNames } from "../evaluation/definition.ts";
import { RefusalError } from "../evaluation/errors.ts";
import type { RunHeader } from "../runlog/format.ts";
import type { LogReader } from "../runlog/reader.ts";
import type { RunStore } from "../runlog/store.ts";
import { shortHash } from "../values/hash.ts";
import { mapEntries } from "../values/json.ts";
import { suggest } from "../values/text.ts";
import { checkGates } from "./check-gates.ts";
import { type EvaluationPlan, newHeader, newOccasion, strayErrors, type Target } from "./plan.ts";
import { storedSample } from "./samples/stored-sample.ts";

/** A new run of today's evaluators on the samples and outputs that `log` holds. The subject is never called. */
export async function rescorePlan(
  target: Target,
  log: LogReader,
  store: RunStore,
  baseline?: string,
): Promise<EvaluationPlan> {
  if (log.header.isBaseline)
    throw new RefusalError(
      `${log.path} is a baseline, which lacks transcripts and held-out samples. Rescore the run that it came from, ${log.header.id}.`,
    );
  const { id, variant, dataset, selection, settings, info, repeats, recorded } = log.header;
  const variants = variantNames(target.definition);
  if (!variants.includes(variant))
    throw new RefusalError(
      `Run ${id} is of the variant "${variant}", which "${target.definition.name}" no longer has. ${suggest(variant, variants)}`,
    );
  checkGates(target.definition);
  const table = RunTable.read(log);
  if (table.isCutShort)
    throw new RefusalError(
      `Run ${id} was made with ${log.header.search ? "--pick-best" : "--stop-early"}, and has too few samples to settle anything but its own gates.`,
    );
  const locations = table.locations();
  const today = newHeader(
    target,
    { id: store.newId(), variant, dataset, selection, baseline },
    await newOccasion(undefined),
  );
  const source = bothSources(log.header.source, today.source);
  return {
    ...target,
    runs: [
      {
        // What made the outputs is the stored run's; what measures them is today's.
        header: {
          ...today,
          settings,
          info,
          repeats,
          recorded,
          simulator: log.header.simulator,
          source,
          search: log.header.search,
          rescoredFrom: id,
        },
        inherited: source && differ(source, today.source) ? [] : strayErrors(log.summary()),
        baseline: new Baselines(store, baseline, [today.evaluation]).of(today),
        jobCount: locations.length,
        subjectCalls: 0,
        *jobs() {
          for (const record of log.trialsAt(locations)) {
            yield {
              sample: storedSample(log, record),
              repeat: record.repeat,
              earlier: { measurements: {}, error: record.error, reused: true },
              verdicts: record.verdicts ?? [],
            };
          }
        },
      },
    ],
  };
}

/** A file that was edited between making the outputs and measuring them is the same as neither of its versions. */
function bothSources(then: RunHeader["source"], now: RunHeader["source"]): RunHeader["source"] {
  if (!then || !now) return undefined;
  return mapEntries({ ...then, ...now }, (hash, path) =>
    then[path] === now[path] ? hash : shortHash(`${then[path]} ${now[path]}`),
  );
}
