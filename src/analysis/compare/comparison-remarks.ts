import type { Change, Comparison } from "../../runlog/comparison.ts";
import { minPairs } from "../../stats/sample-size.ts";
import { formatCount } from "../../values/format-count.ts";
import { count } from "../../values/text.ts";
import { listed, type Messages, toRemarks } from "../remarks/wording.ts";
import { changedFiles } from "./changed-keys.ts";
import type { Two } from "./pairing.ts";
import { areSiblings } from "./sibling-runs.ts";

/** What the figures of a comparison don't show of how they were reached. */
export interface Circumstances {
  readonly tables: Two;
  /** How many comparisons, and how many tests in them all, share the 5% chance of a false verdict. */
  readonly comparisons: number;
  readonly tests: number;
  /** The metrics whose interval had an end moved to agree with the verdict. */
  readonly movedEnds: readonly string[];
}

export function remarksOn(
  comparison: Comparison,
  circumstances: Circumstances,
): Pick<Comparison, "warnings" | "notes"> {
  const { movedEnds, tables } = circumstances;
  const { warnings, notes } = attribution(comparison, tables);
  const rareLosses =
    movedEnds.length > 0 &&
    `The verdict on ${listed(movedEnds)} holds only if these samples missed no rare, large change the other way. More samples would rule that out.`;
  return {
    warnings: toRemarks({
      "edited-evaluator": editedEvaluators(comparison),
      "inconsistent-evaluator": inconsistentEvaluators(comparison),
      "new-errors": newErrors(comparison),
      ...warnings,
      "rare-losses": rareLosses,
    }),
    notes: toRemarks({ ...notes, ...notesOn(comparison, circumstances) }),
  };
}

/** An edit that moved no sample needs no warning, and nor does one that is judged on its kappa. */
function editedEvaluators({ metrics }: Comparison): string | false {
  const names = Object.entries(metrics)
    .filter(([, metric]) => metric.evaluatorEdited && metric.pValue === null && metric.improved + metric.regressed > 0)
    .map(([name]) => name);
  return (
    names.length > 0 &&
    `The evaluator of ${listed(names)} was edited, so the change may lie in the measure, and gets no verdict. Use "plumbline rescore" on the earlier run, and compare with that.`
  );
}

function inconsistentEvaluators({ metrics }: Comparison): string | false {
  const names = Object.keys(metrics).filter(
    (name) => metrics[name]?.evaluatorInconsistent && metrics[name].pValue === null,
  );
  return (
    names.length > 0 &&
    `The evaluator of ${listed(names)} gave one sample and output two different scores, so it has changed or isn't deterministic, and gets no verdict. If it changed, use "plumbline rescore" on the earlier run, and compare with that.`
  );
}

function newErrors({ metrics }: Comparison): string | false {
  const names = Object.entries(metrics).flatMap(([name, { newErrors: errors }]) =>
    errors ? [`${name} (${formatCount(errors)})`] : [],
  );
  return (
    names.length > 0 &&
    `Trials that the first run scored errored in the second: ${listed(names)}. Where an evaluator's metric has a direction, they count as its worst score.`
  );
}

/** Whether what changed can explain what moved. It is a warning only where the runs show that it can't. */
function attribution({ changed, metrics }: Comparison, tables: Two): Record<"warnings" | "notes", Messages> {
  const has = (wanted: Change["kind"]): boolean => changed.some(({ kind }) => kind === wanted);
  const moved = Object.keys(metrics).filter((name) => metrics[name]?.verdict !== "inconclusive");
  const causes = separateCauses(changed, tables);
  const [warnings, notes]: [Messages, Messages] = [{}, {}];
  if (causes > 1 && moved.length > 0)
    warnings["several-changes"] =
      "More than one thing changed between these runs, so the verdicts can't say which mattered. Change one at a time.";
  else if (causes + Number(has("info")) + Number(has("servedModel") && !has("variant")) > 1)
    notes["several-changes"] = "More than one thing changed between these runs.";
  if (causes === 0 && has("servedModel"))
    warnings["served-model"] =
      "Another model was served, though no setting changed. If you didn't switch models, pin a dated model id.";
  if (causes > 0 || has("info") || moved.length === 0) return { warnings, notes };
  if (tables.every(({ header }) => header.source))
    warnings["unexplained-change"] =
      `${listed(moved)} moved, though nothing of yours changed that a run records. Look at the model, at services that the subject calls, and at environment variables.`;
  else
    notes["unexplained-change"] =
      `${listed(moved)} moved, though nothing changed that these runs record. Only runs from the CLI record their source.`;
  return { warnings, notes };
}

/**
 * `info` only labels a run, a served model follows from the one asked for, a judge may be a variant's setting, and
 * a setting, a judge or an evaluator is edited in some file.
 */
function separateCauses(changed: readonly Change[], [a, b]: Two): number {
  const ofKind = (wanted: Change["kind"]): number => changed.filter(({ kind }) => kind === wanted).length;
  const editedInSource =
    ofKind("judge") + ofKind("evaluator") + (a.header.variant === b.header.variant ? ofKind("variant") : 0);
  const isSourceExplained = editedInSource > 0 && changedFiles(a, b).length <= 1;
  const others = ofKind("evaluator") + ofKind("dataset") + (isSourceExplained ? 0 : ofKind("source"));
  return Math.max(ofKind("variant"), ofKind("judge")) + others;
}

function notesOn(
  { metrics, paired, chosenSamples }: Comparison,
  { tables, comparisons, tests }: Circumstances,
): Messages {
  const [before, after] = tables.map(({ header }) => header.repeats) as [number, number];
  const short = Object.entries(metrics)
    .filter(([, metric]) => metric.paired < paired && metric.before !== null)
    .map(([name, metric]) => `${name} (${formatCount(paired - metric.paired)})`);
  return {
    "stopped-early":
      tables.some((table) => table.isCutShort) &&
      "A run stopped early, at a point that its scores chose, so these differences get no test and no verdict.",
    "chosen-samples":
      chosenSamples &&
      "These samples were chosen by id or by their results, so they get counts and no verdict: rerun failures often pass by chance. Run the whole dataset to test the change.",
    "keep-a-fresh-run":
      areSiblings(tables[0].header, tables[1].header) &&
      !tables[1].header.recorded &&
      "The best of several variants scores high partly by luck. Run the one that you choose again, and keep that run as the baseline.",
    "many-comparisons":
      comparisons > 1 &&
      tests > 0 &&
      `The verdicts allow for ${formatCount(comparisons)} comparisons with the same run, so each is stricter than it would be alone.`,
    "too-few-pairs":
      tests > 0 &&
      paired < minPairs(tests) &&
      `No change can be significant on fewer than ${count(minPairs(tests), "sample")}.`,
    "unequal-repeats":
      before !== after &&
      `The runs have ${before} and ${after} repeats. A fair test takes equally many, so it uses ${Math.min(before, after)} from each.`,
    "unscored-pairs": short.length > 0 && `Samples with no score in one of the runs are left out: ${listed(short)}.`,
  };
}
