import type { Json } from "../values/json.ts";

/** A judge's answer to one request, kept so that it is paid for once. */
export interface StoredVerdict {
  readonly evaluator: string;
  /** A hash of the model's name, the whole request and the trial's repeat. */
  readonly key: string;
  /** The name of the model that was asked. */
  readonly model: string;
  /** The model id in the provider's reply. */
  readonly served?: string | undefined;
  /** The JSON object that the model answered with. */
  readonly reply: Json;
  /** Besides its rationales, the reply has free text, which may quote the sample. */
  readonly quotes?: true | undefined;
  /** It was taken from another run. */
  readonly reused?: true | undefined;
}

export type Verdict = Pick<StoredVerdict, "reply" | "served">;

/** The verdicts of several processes that work on one run. */
export interface SharedVerdicts {
  /** Another process's verdict, waiting up to `waitMs` if that is still asking. Without one, ask and then `settle`. */
  claim(request: string, signal: AbortSignal, waitMs: number): Promise<Verdict | undefined>;
  /** With no verdict, the next process asks. */
  settle(request: string, verdict: Verdict | undefined): void;
}

/** The verdicts of one trial. */
export interface TrialVerdicts {
  /** What other runs were told about this sample. Undefined when there is no run to take verdicts from. */
  readonly known: readonly StoredVerdict[] | undefined;
  /** Those that its measurements rest on. */
  readonly used: StoredVerdict[];
}
