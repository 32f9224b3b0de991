import type { Transcript } from "../../evaluation/transcript.ts";
import { toTranscript } from "../../models/transcript/to-transcript.ts";
import { copyData } from "../../values/copy.ts";
import { decode } from "../../values/decode.ts";
import type { JsonObject } from "../../values/json.ts";
import type { SampleFields } from "../samples/sample-fields.ts";
import type { Job } from "./job.ts";

/** Who a trial runs for. */
interface Setting {
  readonly variant: unknown;
  readonly fixture: unknown;
}

/** What users' code may see of a trial. */
export class TrialValues {
  readonly id: string;
  readonly repeat: number;
  readonly setting: Setting;
  readonly fields: SampleFields;
  transcript: Transcript | undefined;
  /** The values that can't be copied faithfully. */
  #shared: unknown[] | undefined;

  /** `encoded` is the sample's text, parsed. */
  constructor({ sample, repeat }: Job, encoded: JsonObject, setting: Setting) {
    const { id, text, live } = sample;
    const locate = (hash: string): string => live?.files.find((file) => file.hash === hash)?.path ?? hash;
    const fields = (text.includes('"$type"') ? decode(encoded, locate) : encoded) as SampleFields;
    this.id = id;
    this.repeat = repeat;
    this.setting = setting;
    this.fields = live ? { ...fields, ...live.fields } : fields;
    this.transcript = fields.messages && toTranscript(fields.messages);
    this.#shared = live && Object.values(live.fields);
  }

  setOutput(output: unknown, canBeCopied: boolean): void {
    this.fields.output = output;
    if (!canBeCopied) this.#shared = [...(this.#shared ?? []), output];
  }

  /** Each reader gets its own, so that `output.sort()` in one evaluator can't change another's score. */
  copy<T>(field: T): T {
    return this.#shared?.includes(field) ? field : copyData(field);
  }
}
