import { rules } from "../../evaluation/check-options.ts";
import { isMeasurement, type Measurement } from "../../evaluation/measurement.ts";
import type { Transcript } from "../../evaluation/transcript.ts";
import type { AnyTrial } from "../../evaluation/trial.ts";
import { renderTranscript } from "../../models/transcript/render.ts";
import { isPlainObject, mapEntries } from "../../values/json.ts";

/** Picks a value from a trial. It may be async, and may return `ignore(why)` to skip the trial with no model call. */
export type Picker<T> = (trial: T) => unknown;

/** What a judge reads of a trial. */
export interface MaterialOptions<T> {
  /** What is judged. Default: the whole output. */
  readonly target?: Picker<T> | undefined;
  /** What the subject was asked. Default: the whole input. */
  readonly input?: Picker<T> | undefined;
  /** Context for the judge: one value, or an object of labelled sections. Only through this does it see `expected`. */
  readonly reference?: Picker<T> | undefined;
}

export const MATERIAL_RULES = { target: rules.function, input: rules.function, reference: rules.function };

/** What a judge reads but doesn't score. */
export interface Context {
  readonly input?: unknown;
  readonly reference?: unknown;
}

export interface Material extends Context {
  readonly target: unknown;
}

/** What the judge reads, or the measurement with which a picker skipped the trial. */
export async function gatherMaterial(
  { input, reference, target }: MaterialOptions<AnyTrial>,
  trial: AnyTrial,
): Promise<Material | Measurement<null>> {
  const material = {
    target: readable("target", target ? withoutHoles("target", await target(trial)) : trial.output, trial),
    input: input ? readable("input", withoutHoles("input", await input(trial)), trial) : trial.input,
    reference: reference && readable("reference", withoutHoles("reference", await reference(trial)), trial),
  };
  return Object.values(material).find(isIgnored) ?? material;
}

/** A misspelt field in `hits.map((hit) => hit.txet)` gives a list of undefined, which a judge would read as nulls. */
function withoutHoles(name: string, value: unknown): unknown {
  const isHole = (item: unknown): boolean =>
    item === undefined || (isPlainObject(item) && Object.keys(item).length > 0 && Object.values(item).every(isHole));
  const lists = (isPlainObject(value) && name === "reference" ? Object.values(value) : [value]).filter(Array.isArray);
  const position = lists.map((list) => list.findIndex(isHole)).find((index) => index >= 0);
  if (position === undefined) return value;
  throw new TypeError(
    `Item ${position + 1} of the judge's ${name} is undefined for this sample. Check the field that it is read from.`,
  );
}

/** Checks a value that was picked from a trial for a judge to read. */
export function readable(name: string, value: unknown, trial: AnyTrial): unknown {
  if (value === undefined) throw undefinedMaterial(name);
  if (isMeasurement(value) && !isIgnored(value))
    throw new TypeError(`The judge's ${name} returned a score. Return what the judge should read, or ignore(why).`);
  return withTranscriptAsText(value, trial);
}

/** The trial's transcript, alone or as a section of the reference, is read as a conversation. */
function withTranscriptAsText(value: unknown, trial: AnyTrial): unknown {
  const isTranscript = (part: unknown): part is Transcript =>
    Array.isArray((part as Partial<Transcript> | null | undefined)?.messages) &&
    "toolCalls" in Object(part) &&
    part === trial.transcript;
  if (isTranscript(value)) return renderTranscript(value);
  if (!isPlainObject(value) || !Object.values(value).some(isTranscript)) return value;
  return mapEntries(value, (part) => (isTranscript(part) ? renderTranscript(part) : part));
}

export const isIgnored = (value: unknown): value is Measurement<null> => isMeasurement(value) && value.value === null;

export const isBlank = (value: unknown): boolean =>
  value === null ||
  (typeof value === "string" && value.trim() === "") ||
  ((Array.isArray(value) || value instanceof Set) && [...value].every(isBlank));

/** A judge that read "undefined", or nothing, would still give a score. */
export const undefinedMaterial = (name: string): TypeError =>
  new TypeError(
    `The judge's ${name} is undefined for this sample. Supply it, or return ignore(why) to skip the sample.`,
  );
