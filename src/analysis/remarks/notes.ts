import type { Remark, RunSummary } from "../../runlog/summary.ts";
import { count } from "../../values/text.ts";
import type { MeasuredRun } from "../measured-run.ts";
import type { RunTable } from "../run-table.ts";
import { MAX_SLICES } from "../slices.ts";
import { listed, toRemarks } from "./wording.ts";

/** Below this, an interval is wide. */
const SMALL_DATASET = 30;
const TRANSCRIPTS_READ = 20;

/** Plain facts that bear on how to read a run, none of them a fault. */
export function notesOn(run: MeasuredRun, summary: RunSummary): Remark[] {
  const { table } = run;
  const { header } = table;
  const { shard } = header.selection;
  const { repeatedInputs } = header.dataset;
  const { samples, errored, status, metrics, slices } = summary;
  const unranged = Object.keys(metrics).filter(
    (name) => !metrics[name]?.range && metrics[name]?.interval && !table.isCutShort,
  );
  const crowded = header.sliceBy.find((key) => slices.filter(({ slice }) => key in slice).length === MAX_SLICES);
  const isValid = status !== "invalid";
  const unnamed = [...new Set(Object.values(summary.usage).flatMap((usage) => usage.withoutModelId ?? []))];
  const notes = {
    shard:
      shard &&
      `This is shard ${shard.index} of ${shard.count}, so no gate was judged. "plumbline merge" joins the shards and judges them.`,
    raced:
      header.search?.kind === "race" &&
      `This run is part of a race on ${header.search.metric}, so no gate was judged, and it can't be a baseline.`,
    rescored:
      header.rescoredFrom &&
      `The outputs, inputs and expected values are those of run ${header.rescoredFrom}. Later edits to the subject or the dataset don't count.`,
    "no-gates":
      isValid &&
      !header.search &&
      header.gates.length === 0 &&
      "There are no gates, so any scores pass. Add some with .gates().",
    "errors-allowed":
      isValid &&
      errored > 0 &&
      `${count(errored, "trial")} errored, within the maxErrorRate of ${header.maxErrorRate}.`,
    retried:
      table.usage.retries > 0 &&
      `The subject was called again ${count(table.usage.retries, "time")} after a network error or a 5xx.`,
    "no-model-id":
      unnamed.length > 0 &&
      `The replies of ${unnamed.join(", ")} aren't kept for later runs: a plain function needs a "modelId" property for that. Change the id whenever the function changes.`,
    "small-dataset":
      isValid &&
      !table.isCutShort &&
      samples < SMALL_DATASET &&
      `With ${count(samples, "sample")} the intervals are wide.`,
    "no-range":
      isValid &&
      unranged.length > 0 &&
      `With no declared range, the interval of ${listed(unranged)} holds only if these samples missed no rare, extreme score.`,
    clusters:
      header.clusterBy !== undefined &&
      `Intervals and tests rest on ${count(run.clusters.count(table.rows()), "cluster")} by "${header.clusterBy}".`,
    "repeated-inputs":
      repeatedInputs > 0 &&
      `${count(repeatedInputs, "sample repeats", "samples repeat")} another's input. Intervals count each input once.`,
    "unchecked-tools":
      isValid &&
      header.recordsReads &&
      hasUncheckedToolCalls(table) &&
      "The subject calls tools. No evaluator read those calls, so a right answer reached the wrong way passes: trajectory() checks them.",
    "missing-expected": isValid && failsWithoutExpected(run),
    "many-slices": crowded && `Only the ${count(MAX_SLICES, "largest slice")} by "${crowded}" are kept.`,
  };
  return toRemarks(notes);
}

/** `output === expected` fails a sample that has no `expected`, which lowers the mean through no fault of the subject. */
function failsWithoutExpected({ table, metrics }: MeasuredRun): string | undefined {
  const rows = table.rows();
  const lacking = rows.filter((row) => !table.hasExpected(row));
  if (lacking.length === 0) return undefined;
  const names = [...metrics.values()]
    .filter((metric) => metric.spec.kind === "passFail" && lacking.every((row) => metric.value(row) === 0))
    .filter((metric) => rows.some((row) => metric.value(row) === 1))
    .map(({ name }) => name);
  if (names.length === 0) return undefined;
  return `Every trial with no expected value (${count(lacking.length, "trial")}) fails ${listed(names)}. If that is why, fill the values in, or return ignore(why) for those samples.`;
}

function hasUncheckedToolCalls(table: RunTable): boolean {
  let callsTools = false;
  for (const { messages, reads = {} } of table.records(table.rows().subarray(0, TRANSCRIPTS_READ))) {
    if (Object.values(reads).some((fields) => fields.includes("transcript"))) return false;
    callsTools ||= Array.isArray(messages) && messages.some((message) => message?.toolCalls?.length > 0);
  }
  return callsTools;
}
