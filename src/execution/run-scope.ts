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

/** One such trial may only have opened a connection for the others. */
const MAX_UNSEEN_TRIALS = 3;

/** A run, as its model calls see it. It holds the calls that belong to none of its trials, such as those of `setup`. */
export class RunScope {
  readonly options: RunScopeOptions;
  readonly session: Session;
  readonly subjectUsage = new UsageList();
  readonly evaluatorUsage = new UsageList();
  /** The application gives its own account of its calls. */
  usesRecord = false;
  readonly #openCalls = new Set<Promise<unknown>>();
  #unseenTrials = 0;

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

  /** Counts a trial that handed work to another process and showed no model call for it. A cost cap can't allow for those. */
  noteUnseenTrial(): void {
    if (!this.session.budget || ++this.#unseenTrials < MAX_UNSEEN_TRIALS) return;
    const see = this.options.captures ? "" : 'Remove "capture: false". ';
    this.session.stop({
      code: "max-cost",
      message: `The cost cap can't be kept: in ${MAX_UNSEEN_TRIALS} trials the subject used the network or another process, and showed no model call for it. ${see}Report calls that are made elsewhere with record({ usage, model }) or "traces". If there are none to count, call record({ usage: [] }) in the subject. Or drop --max-cost.`,
    });
  }
}
