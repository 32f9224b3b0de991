import type { Definition } from "../evaluation/definition.ts";
import { RefusalError } from "../evaluation/errors.ts";
import type { Labels } from "../evaluation/sample.ts";
import { count } from "../values/text.ts";
import { refuseNewerCalibrations } from "./calibrations-file.ts";
import type { Drawn } from "./labels/drawn.ts";
import { isRated } from "./labels/ratings.ts";
import { isCalibration } from "./unchanged.ts";

/** A checked dataset, each of whose samples is kept as JSON text. */
interface StoredSamples {
  readonly size: number;
  at(index: number): { readonly text: string };
}

/**
 * The calibrations that nobody has rated yet, each with a note that says so. Throws a `RefusalError` when there is
 * nothing else to run, or when the calibrations file is too new to use.
 */
export function calibrationsWaiting<Target extends { readonly definition: Definition }>(
  targets: readonly Target[],
  datasets: readonly StoredSamples[],
): Map<Target, string> {
  refuseNewerCalibrations();
  const waiting = new Map<Target, string>();
  for (const [at, target] of targets.entries()) {
    const note = awaitedRatings(target.definition, datasets[at] as StoredSamples);
    if (note) waiting.set(target, note);
  }
  if (waiting.size > 0 && waiting.size === targets.length)
    throw new RefusalError([...waiting.values()].join("\n"), { code: "nothing-rated" });
  return waiting;
}

/** Only rows that `plumbline label` drew can be waiting. Elsewhere a column may be misnamed, which must not pass. */
function awaitedRatings(definition: Definition, dataset: StoredSamples): string | undefined {
  if (!isCalibration(definition)) return undefined;
  const { name, calibrates, evaluators } = definition;
  let run: string | undefined;
  for (let index = 0; index < dataset.size; index++) {
    const { drawn, labels = {} } = JSON.parse(dataset.at(index).text) as { drawn?: Drawn; labels?: Labels };
    run = drawn?.run;
    if (!run || Object.values(labels).some(isRated)) return undefined;
  }
  const which = calibrates?.otherEvaluators.length ? ` for ${Object.keys(evaluators).join(", ")}` : "";
  return `"${name}" wasn't run: none of its ${count(dataset.size, "row")} is rated${which} yet. Rate them with "plumbline label ${run}".`;
}
