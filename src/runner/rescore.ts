import { differ } from "../analysis/compare/changed-keys.ts";
import { RunTable } from "../analysis/run-table.ts";
import { mixedHash } from "../analysis/table/logged-files.ts";
import { Baselines } from "../baselines/baselines.ts";
import { declarationOf, evaluatorOf } from "../evaluation/declaration.ts";
import { type Definition, variantNames } from "../evaluation/definition.ts";
import { RefusalError } from "../evaluation/errors.ts";
import type { RunHeader } from "../runlog/format.ts";
import type { LogReader } from "../runlog/reader.ts";
import { redactedFields } from "../runlog/redact-trial.ts";
import type { RunStore } from "../runlog/store.ts";
import { redactSettings } from "../runlog/stored-settings.ts";
import { mapEntries } from "../values/json.ts";
import { suggest } from "../values/text.ts";
import { checkGates } from "./check-gates.ts";
import { type EvaluationPlan, newHeader, newOccasion, strayErrors, type Target } from "./plan.ts";
import { describeGoneRead, goneParts } from "./resume/gone-state.ts";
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
      { code: "cannot-rescore" },
    );
  const { id, variant, dataset, selection, repeats, recorded } = log.header;
  const variants = variantNames(target.definition);
  if (!variants.includes(variant))
    throw new RefusalError(
      `Run ${id} is of the variant "${variant}", which "${target.definition.name}" no longer has. ${suggest(variant, variants)}`,
      { code: "unknown-variant" },
    );
  checkGates(target.definition);
  const table = RunTable.read(log);
  if (table.isCutShort)
    throw new RefusalError(
      `Run ${id} was made with ${log.header.search ? "--pick-best" : "--stop-early"}, and has too few samples to settle anything but its own gates.`,
      { code: "cannot-rescore" },
    );
  const locations = table.locations();
  const today = newHeader(
    target,
    { id: store.newId(), variant, dataset, selection, baseline },
    await newOccasion(undefined),
  );
  refuseReadersOfGoneState(table, target.definition, today);
  const source = bothSources(log.header.source, today.source);
  return {
    ...target,
    runs: [
      {
        // What made the outputs is the stored run's; what measures them is today's.
        header: {
          ...today,
          ...redactSettings(log.header),
          repeats,
          recorded,
          simulator: log.header.simulator,
          source,
          // The first trial names the files that have been read today.
          files: table.files.hashes(),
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
              earlier: {
                measurements: {},
                error: record.error,
                reused: true,
                deferred: record.deferred,
                redacted: redactedFields(record, log),
                gone: goneParts(log, record, target.definition),
              },
              verdicts: record.verdicts ?? [],
            };
          }
        },
      },
    ],
  };
}

/** Refuses what the log shows ahead. Any other evaluator is stopped when it reads a part that is gone. */
function refuseReadersOfGoneState(table: RunTable, definition: Definition, today: RunHeader): void {
  const { log, header, evaluators: seen } = table;
  const gone = new Set<string>();
  let wasCleanedUp = false;
  for (const record of table.records(table.rows())) {
    if (record.error) continue;
    for (const path of goneParts(log, record, definition)) if (path.length === 1) gone.add(path.join());
    wasCleanedUp ||= record.deferred === true;
  }
  const reasons = Object.entries(definition.evaluators).flatMap(([name, evaluator]) => {
    if (wasCleanedUp && !declarationOf(evaluator))
      return `The evaluator "${name}" may look at what the subject's clean-up, from defer(), has removed.`;
    if (!header.recordsReads || !header.evaluators.includes(name) || differ(codeOf(name, header), codeOf(name, today)))
      return [];
    for (const field of ["fixture", "transcript"] as const)
      if (gone.has(field) && seen.reads(name).includes(field)) return describeGoneRead(name, field);
    return gone.has("output") && seen.readsOutput(name) ? describeGoneRead(name, "output") : [];
  });
  if (reasons.length > 0)
    throw new RefusalError(
      `Run ${header.id} can't be rescored. ${reasons.join(" ")} Call the subject again with "plumbline run", or rescore without such evaluators.`,
      { code: "state-gone", data: { id: header.id } },
    );
}

function codeOf(evaluator: string, { evaluatorCode, metrics }: RunHeader): unknown {
  const judges = Object.entries(metrics).filter(([name]) => evaluatorOf(name) === evaluator);
  return evaluatorCode?.[evaluator] ?? judges.map(([, { judge }]) => judge?.fingerprint ?? null);
}

/** A file that was edited between making the outputs and measuring them is the same as neither of its versions. */
function bothSources(then: RunHeader["source"], now: RunHeader["source"]): RunHeader["source"] {
  if (!then || !now) return undefined;
  return mapEntries({ ...then, ...now }, (hash, path) =>
    then[path] === now[path] ? hash : mixedHash(then[path], now[path]),
  );
}
