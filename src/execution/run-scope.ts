import type { Session } from "./session.ts";
import type { Role, StepOptions } from "./step.ts";
import { UsageList } from "./usage-list.ts";

interface RunScopeOptions extends Pick<StepOptions, "session" | "timeoutMs" | "concurrency"> {
  readonly variant: string;
  /** Whether model calls are recognised on the wire. */
  readonly captures: boolean;
  /** Whether the subject's calls may also come as spans. */
  readonly isTraced: boolean;
}

/** One trial may need no model. This many, before any call has been seen, is no accident. */
const MAX_TRIALS_WITHOUT_CALLS = 3;

/** A run, as its model calls see it. It holds the calls that belong to none of its trials, such as those of `setup`. */
export class RunScope {
  readonly options: RunScopeOptions;
  readonly session: Session;
  readonly subjectUsage = new UsageList();
  readonly evaluatorUsage = new UsageList();
  hasSeenCall = false;
  /** The application gives its own account of its calls. */
  usesRecord = false;
  /** The subject has sent a request or started a process, so it may be spending money. */
  hasReachedOut = false;
  readonly #openCalls = new Set<Promise<unknown>>();
  #trialsWithoutCalls = 0;

  constructor(options: RunScopeOptions) {
    this.options = options;
    this.session = options.session;
  }

  usageOf(role: Role): UsageList {
    return role === "evaluator" ? this.evaluatorUsage : this.subjectUsage;
  }

  /** For a call that no step of a trial made. */
  get stepOptions(): StepOptions {
    const { session, timeoutMs, concurrency } = this.options;
    return { session, timeoutMs, concurrency, role: "subject", name: "a call outside any trial" };
  }

  keepOpenFor(call: Promise<unknown>): void {
    this.#openCalls.add(call);
    void call.then(() => this.#openCalls.delete(call));
  }

  /** Waits only for the calls that are open now, since code that outlives its trial may never stop making more. */
  async openCallsEnded(): Promise<void> {
    await Promise.all(this.#openCalls);
  }

  /** Stops a session whose cost cap sees none of what the subject may be spending. */
  trialEnded(hasUsage: boolean): void {
    this.hasSeenCall ||= hasUsage;
    if (!this.session.budget || this.hasSeenCall || !this.hasReachedOut) return;
    if (++this.#trialsWithoutCalls < MAX_TRIALS_WITHOUT_CALLS) return;
    const see = this.options.captures ? "" : 'Remove "capture: false". ';
    this.session.stop({
      code: "max-cost",
      message: `The cost cap can't be kept: the subject sends requests or starts processes, and no model call was seen in ${MAX_TRIALS_WITHOUT_CALLS} trials. ${see}Report calls that are made elsewhere with record({ usage, model }) or "traces", or drop --max-cost.`,
    });
  }
}
