import { evaluatorOf } from "../../evaluation/declaration.ts";
import { isStored } from "../../runlog/blobs.ts";
import type { TrialRecord, WatchedField } from "../../runlog/format.ts";
import { redactedFields } from "../../runlog/redact-trial.ts";
import { haveSameSettings } from "../../runlog/stored-settings.ts";
import { differenceOf } from "../../stats/compare-paired.ts";
import { contentHash } from "../../values/hash.ts";
import type { Json } from "../../values/json.ts";
import { differ } from "./changed-keys.ts";
import type { Metrics, Pairing, Two } from "./pairing.ts";
import { areSiblings } from "./sibling-runs.ts";

/** Moved trials are read back from both logs. A fault that this many miss is too rare to sway a verdict. */
const MAX_TRIALS_READ = 2000;

/**
 * Whether a code evaluator gave two scores to one sample and output. Then it has changed where its fingerprint doesn't
 * reach, as in a helper, or it isn't deterministic. Variants run side by side share one evaluator, so aren't checked.
 */
export function isInconsistent(pairing: Pairing, metrics: Metrics): boolean {
  const [before, after] = pairing.tables;
  const isCode = metrics.every(({ name, spec }) => !spec.judge && !name.startsWith("usage."));
  // Recorded samples have no subject, so their variants can only be ways to measure.
  const comparesMeasures = after.header.recorded && !haveSameSettings(before.header, after.header);
  if (!isCode || comparesMeasures || areSiblings(before.header, after.header)) return false;
  const moved = movedTrials(pairing, metrics);
  const step = Math.ceil(moved.length / MAX_TRIALS_READ);
  return moved.some(([beforeRow, afterRow], at) => {
    if (at % step !== 0) return false;
    const [[was], [is]] = [before.records([beforeRow]), after.records([afterRow])];
    return (
      was !== undefined && is !== undefined && looksTheSame(evaluatorOf(metrics[1].name), [was, is], pairing.tables)
    );
  });
}

function movedTrials({ tables, rows }: Pairing, [before, after]: Metrics): [before: number, after: number][] {
  const repeats = Math.min(tables[0].header.repeats, tables[1].header.repeats);
  const moved: [number, number][] = [];
  for (let at = 0; at < rows[0].length; at++) {
    for (let repeat = 0; repeat < repeats; repeat++) {
      const [beforeRow, afterRow] = [(rows[0][at] as number) + repeat, (rows[1][at] as number) + repeat];
      const [was, is] = [before.reading(beforeRow), after.reading(afterRow)];
      if (was === null || is === null || was === is) continue;
      if (typeof was === "string" || typeof is === "string" || differenceOf(was, is) !== 0)
        moved.push([beforeRow, afterRow]);
    }
  }
  return moved;
}

/** Whether the evaluator saw the same in two trials of one sample: the output, and whatever else it read. */
function looksTheSame(evaluator: string, [was, is]: readonly [TrialRecord, TrialRecord], tables: Two): boolean {
  const [a, b] = [tables[0].header, tables[1].header];
  const redacted = [...redactedFields(was, tables[0].log), ...redactedFields(is, tables[1].log)];
  const isEqual = (field: "output" | "metadata" | "messages"): boolean =>
    !redacted.includes(field) && hashOf(was[field]) === hashOf(is[field]);
  if (!showsWholeOutput(was) || !isEqual("output") || !isEqual("metadata")) return false;
  if (was.deferred || is.deferred) return false;
  const isSame: Record<WatchedField, () => boolean> = {
    transcript: () => !a.isBaseline && !b.isBaseline && isEqual("messages"),
    usage: () => !differ(was.usage, is.usage),
    durationMs: () => was.durationMs !== undefined && was.durationMs === is.durationMs,
    variant: () => haveSameSettings(a, b),
    fixture: () => false,
  };
  const areReadsKnown = [a, b].some((header) => header.recordsReads && !header.isBaseline);
  if (!areReadsKnown) return isEqual("messages");
  return [was, is].flatMap(({ reads }) => reads?.[evaluator] ?? []).every((field) => isSame[field]());
}

/** A baseline leaves held-out outputs out, and no log can hold a function or what a class keeps private. */
function showsWholeOutput({ output }: TrialRecord): boolean {
  return output !== undefined && !/"\$type":"(Live|Instance)"/.test(JSON.stringify(output));
}

/** A large value is known by its hash, whether it lies in the log or beside it. */
function hashOf(field: Json | undefined): string {
  return isStored(field) ? field.value.hash : contentHash(JSON.stringify(field) ?? "");
}
