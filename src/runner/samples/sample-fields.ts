import { distance } from "fastest-levenshtein";
import type { Prices } from "../../evaluation/prices.ts";
import { RECORDED_FIELDS, type RecordedSample, SAMPLE_FIELDS, type Sample } from "../../evaluation/sample.ts";
import { isTimeline } from "../../evaluation/timeline.ts";
import type { Message } from "../../evaluation/transcript.ts";
import type { Usage } from "../../evaluation/usage.ts";
import { readUsage } from "../../models/reported-usage.ts";
import { Conversation } from "../../models/transcript/conversation.ts";
import { isPlainObject } from "../../values/json.ts";
import { preview } from "../../values/text.ts";

/** A sample as a trial's record holds it, in the order of the log, with no undefined field. */
export interface SampleFields {
  input: unknown;
  expected?: unknown;
  metadata?: Record<string, unknown>;
  trajectory?: unknown;
  labels?: RecordedSample["labels"];
  drawn?: unknown;
  output?: unknown;
  messages?: readonly Message[];
  usage?: Usage;
  durationMs?: number;
  timeline?: RecordedSample["timeline"];
}

export type AnySample = Sample & Partial<RecordedSample>;

const WITH_SUBJECT: ReadonlySet<string> = new Set(SAMPLE_FIELDS);
const WITHOUT_SUBJECT: ReadonlySet<string> = new Set([...SAMPLE_FIELDS, ...RECORDED_FIELDS]);
const OFTEN_MISSPELT = ["expected", "metadata", "trajectory"] as const;

/** Checks one sample's shape and puts it in order. Throws an error that says what is wrong with it. */
export function sampleFields(value: unknown, recorded: boolean, prices: Prices | undefined): SampleFields {
  if (typeof value !== "object" || value === null || Array.isArray(value)) {
    throw new Error(`is ${preview(value, 40)}, not a sample. Write it as { input, expected }`);
  }
  const sample = value as AnySample;
  if (sample.input === undefined)
    throw new Error(`has no "input" (it has: ${Object.keys(sample).slice(0, 12).join(", ") || "nothing"})`);
  const fields: SampleFields = { input: sample.input };
  if (sample.expected !== undefined) fields.expected = sample.expected;
  const metadata = metadataOf(sample, recorded ? WITHOUT_SUBJECT : WITH_SUBJECT);
  if (metadata) fields.metadata = metadata;
  if (sample.trajectory !== undefined) fields.trajectory = sample.trajectory;
  if (recorded) return addRecording(fields, sample, prices);
  if (sample.output === undefined && sample.labels === undefined) return fields;
  throw new Error(
    `carries "${sample.output === undefined ? "labels" : "output"}", but the evaluation has a subject, whose output would be measured instead. Leave out the subject to evaluate recorded outputs, or use map to rename the field (a reference answer is "expected")`,
  );
}

export function explicitId({ id }: AnySample): string | undefined {
  if (id === undefined || id === null) return undefined;
  if (typeof id === "number" && Math.abs(id) > Number.MAX_SAFE_INTEGER)
    throw new Error(`has the id ${id}, too large for a number to hold exactly. Write it as a string`);
  if (id !== "" && (typeof id === "string" || typeof id === "bigint" || Number.isFinite(id))) return String(id);
  throw new Error(`has the id ${preview(id, 40)}. An id is a string that isn't empty, or a number`);
}

/** Fields that a sample doesn't have join its metadata, as other columns of a file do. */
function metadataOf(sample: AnySample, known: ReadonlySet<string>): Record<string, unknown> | undefined {
  let metadata = (sample.metadata ?? undefined) as Record<string, unknown> | undefined;
  if (metadata !== undefined && !isPlainObject(metadata))
    throw new Error(`has the metadata ${preview(metadata, 40)}. It must be a plain object`);
  for (const key in sample) {
    const isField = known.has(key) || (key === "timeline" && isTimeline(sample.timeline));
    const value: unknown = isField ? undefined : sample[key as keyof AnySample];
    if (value === undefined) continue;
    const meant = OFTEN_MISSPELT.find(
      (field) => sample[field] === undefined && distance(field, key.toLowerCase()) <= 2,
    );
    if (meant) throw new Error(`has the field "${key}". Did you mean "${meant}"? If not, put it under "metadata"`);
    if (metadata && Object.hasOwn(metadata, key))
      throw new Error(`has "${key}" both as a field and in its metadata. Keep one`);
    metadata = { ...metadata, [key]: value };
  }
  return metadata;
}

function addRecording(fields: SampleFields, sample: AnySample, prices: Prices | undefined): SampleFields {
  const { output, labels, drawn, messages, usage, durationMs } = sample;
  if (output === undefined)
    throw new Error(
      'has no "output", and the evaluation has no subject to make one. Add a subject, or give each sample its recorded output',
    );
  if (labels != null && !isPlainObject(labels))
    throw new Error(`has the labels ${preview(labels, 40)}. Write them by metric name, like { "quality": 3 }`);
  if (durationMs != null && !(Number.isFinite(durationMs) && durationMs >= 0))
    throw new Error(`has the durationMs ${preview(durationMs, 40)}. It must be a number, 0 or more`);
  if (labels != null) fields.labels = labels;
  if (drawn != null) fields.drawn = drawn;
  fields.output = output;
  if (messages != null) {
    const conversation = new Conversation();
    conversation.add(messages);
    fields.messages = conversation.messages;
  }
  if (usage != null) fields.usage = readUsage(usage, prices);
  if (durationMs != null) fields.durationMs = durationMs;
  if (isTimeline(sample.timeline)) fields.timeline = sample.timeline;
  return fields;
}
