import type { Transcript } from "../../evaluation/transcript.ts";
import type { Cleanup, SubjectContext, Trial } from "../../evaluation/trial.ts";
import { noUsage, type Usage } from "../../evaluation/usage.ts";
import type { Step } from "../../execution/step.ts";
import type { TrialValues } from "./trial-values.ts";

/** The argument that one call of users' code gets. */
class View {
  readonly id: string;
  readonly metadata: object;
  readonly variant: unknown;
  readonly repeat: number;
  readonly fixture: unknown;
  readonly #step: Pick<Step, "signal">;

  constructor(values: TrialValues, step: Pick<Step, "signal">) {
    this.id = values.id;
    this.metadata = values.copy(values.fields.metadata) ?? {};
    this.variant = values.setting.variant;
    this.repeat = values.repeat;
    this.fixture = values.setting.fixture;
    this.#step = step;
  }

  /** A getter, since a signal is dear to make. */
  get signal(): AbortSignal {
    return this.#step.signal;
  }

  /** Makes `signal` an own property, so that `{ ...trial }` keeps it. That costs as much as the rest of the view. */
  spreadable(): this {
    return Object.defineProperty(this, "signal", OWN_SIGNAL);
  }
}

const OWN_SIGNAL = { ...Object.getOwnPropertyDescriptor(View.prototype, "signal"), enumerable: true };

export class SubjectView extends View implements SubjectContext {
  readonly defer: (cleanup: Cleanup) => void;

  constructor(values: TrialValues, step: Step, defer: (cleanup: Cleanup) => void) {
    super(values, step);
    this.defer = defer;
  }
}

export class EvaluatorView extends View implements Trial {
  readonly input: unknown;
  readonly output: unknown;
  readonly expected: unknown;
  readonly trajectory: unknown;
  readonly transcript: Transcript | undefined;
  readonly usage: Usage;
  readonly durationMs: number | undefined;

  constructor(values: TrialValues, step: Pick<Step, "signal">) {
    super(values, step);
    const { transcript, fields } = values;
    this.input = values.copy(fields.input);
    this.output = values.copy(fields.output);
    this.expected = values.copy(fields.expected);
    this.trajectory = values.copy(fields.trajectory);
    this.transcript = transcript && { messages: [...transcript.messages], toolCalls: [...transcript.toolCalls] };
    this.usage = fields.usage ? { ...fields.usage } : noUsage();
    this.durationMs = fields.durationMs;
  }
}
