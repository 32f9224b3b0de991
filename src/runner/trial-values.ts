import { PlumblineError } from "../evaluation/errors.ts";
import type { Message } from "../evaluation/transcript.ts";
import type { Cleanup, SubjectContext, Trial } from "../evaluation/trial.ts";
import { atOriginalCost, unknownUsage } from "../evaluation/usage.ts";
import { guardedTranscript, throwOnRead, unknownTexts } from "../models/transcript/unknown-fields.ts";
import { copyAllButLiveObjects, copyWithInstances } from "../values/copy.ts";
import { decode } from "../values/decode.ts";
import type { Findings } from "../values/encode.ts";
import type { JsonObject } from "../values/json.ts";
import { makeUnreadable, type PartPath } from "../values/lost-parts.ts";
import type { Job } from "./job.ts";
import type { SampleFields } from "./samples/sample-fields.ts";

/** What all the trials of a variant share. */
interface Shared {
  readonly settings: unknown;
  readonly fixture: unknown;
}

/** A step, whose signal is made only if it is read. */
interface Abortable {
  readonly signal: AbortSignal;
}

/**
 * What users' code sees of a trial. The subject and each evaluator get their own copies, so that `output.sort()` in
 * one can't change another's score. A sample's live objects are copied once for the whole trial.
 */
export class TrialValues {
  /** This trial's copy of the sample's live fields. */
  readonly liveFields: Partial<SampleFields> | undefined;
  readonly #job: Job;
  readonly #shared: Shared;
  readonly #fields: SampleFields;
  /** An output that holds live objects, which its evaluators share. */
  #liveOutput: unknown;

  /** `encoded` is the sample's text, parsed. */
  constructor(job: Job, encoded: object, shared: Shared) {
    const { text, live } = job.sample;
    const locate = (hash: string): string => live?.files.find((file) => file.hash === hash)?.path ?? hash;
    const fields = (text.includes('"$type"') ? decode(encoded as JsonObject, locate) : encoded) as SampleFields;
    this.#job = job;
    this.#shared = shared;
    this.liveFields = live && copyWithInstances(live.fields);
    this.#fields = Object.assign({}, fields, this.liveFields);
  }

  /** The parts of a stored trial that are no longer as they were. */
  get gone(): readonly PartPath[] {
    return this.#job.earlier?.gone ?? [];
  }

  /** `findings` are those of encoding it. */
  setOutput(output: unknown, { lossy }: Findings): void {
    if (lossy) this.#liveOutput = output;
    this.#fields.output = this.#copy(output);
  }

  setMessages(messages: readonly Message[]): void {
    this.#fields.messages = messages;
  }

  setSpending(spent: Pick<SampleFields, "usage" | "durationMs">): void {
    Object.assign(this.#fields, spent);
  }

  input(): unknown {
    return this.#copy(this.#fields.input);
  }

  subjectContext(step: Abortable, defer: (cleanup: Cleanup) => void, traceparent?: () => string): SubjectContext {
    const context = Object.assign(this.#common(), { defer });
    if (traceparent) Object.defineProperty(context, "traceparent", { get: traceparent, enumerable: true });
    return watched(context, step, []);
  }

  /** The name of each field that the evaluator reads, and the path of each gone part, is added to `read`. */
  evaluatorTrial(step: Abortable, read: PropertyKey[] = []): Trial {
    const { output, expected, trajectory, messages, usage, durationMs } = this.#fields;
    const trial = Object.assign(this.#common(), {
      input: this.input(),
      output: this.#copy(output),
      expected: this.#copy(expected),
      trajectory: this.#copy(trajectory),
      transcript: messages && guardedTranscript([...messages]),
      usage: usage && !usage.unattributed ? atOriginalCost(usage) : unknownUsage(0),
      durationMs,
    });
    for (const field of unknownTexts(this.#fields)) throwOnRead(trial, field);
    for (const path of this.gone) {
      const part = path.join(".");
      // Throwing spares a judge its call.
      makeUnreadable(trial, path, () => {
        read.push(part);
        throw new PlumblineError(`"${part}" is no longer as it was`, { code: "state-gone", data: { part } });
      });
    }
    return watched(trial, step, read);
  }

  #common(): Omit<SubjectContext, "signal" | "defer"> & { signal: undefined } {
    return {
      id: this.#job.sample.id,
      metadata: this.#copy(this.#fields.metadata) ?? {},
      variant: this.#shared.settings,
      repeat: this.#job.repeat,
      fixture: this.#shared.fixture,
      signal: undefined,
    };
  }

  #copy<T>(field: T): T {
    return field === this.#liveOutput ? field : copyAllButLiveObjects(field);
  }
}

/** Fills in `signal` when it is read, and adds the name of each field that is read to `read`. */
function watched<T extends { signal: undefined }>(
  fields: T,
  step: Abortable,
  read: PropertyKey[],
): Omit<T, "signal"> & Abortable {
  let isBeingCopied = false;
  const note = (key: PropertyKey): unknown => read.includes(key) || read.push(key);
  const ownKeys = (target: object): (string | symbol)[] => {
    isBeingCopied = true;
    return Reflect.ownKeys(target);
  };
  const get = (target: object, key: PropertyKey): unknown => {
    const value: unknown = Reflect.get(target, key);
    // `{ ...trial }` reads every field. A baseline lacks these two, so they count only if they are seen to be used.
    if (isBeingCopied && key === "transcript") return value && onUse(value, () => note(key));
    if (!(isBeingCopied && key === "durationMs")) note(key);
    return key === "signal" ? (value ?? step.signal) : value;
  };
  return new Proxy<object>(fields, { get, ownKeys }) as Omit<T, "signal"> & Abortable;
}

function onUse(value: object, used: () => void): object {
  const get = (target: object, key: PropertyKey): unknown => {
    used();
    return Reflect.get(target, key);
  };
  return new Proxy(value, { get });
}
