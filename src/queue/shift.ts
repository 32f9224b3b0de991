import { randomUUID } from "node:crypto";
import { hostname } from "node:os";
import { setImmediate as nextTurn } from "node:timers/promises";
import { describeError } from "../evaluation/errors.ts";
import { onAbort } from "../execution/abort.ts";
import type { StopReason } from "../execution/fault.ts";
import { guardProcess } from "../execution/process-guard.ts";
import { Session, type SessionOptions } from "../execution/session.ts";
import type { Target } from "../runner/plan.ts";
import { BatchRunner } from "./batch-runner.ts";
import { Outbox } from "./outbox.ts";
import type { Ending, Orders, ShiftState, Terms } from "./protocol.ts";
import { BEAT_MS, type Pulse } from "./pulse.ts";
import type { Sitting } from "./sitting.ts";
import { type Vetted, vet } from "./vet.ts";

export const WORKER_NAME = `${hostname()}:${process.pid}`;
const DISMISSED: StopReason = { code: "interrupted", message: "The run was stopped." };

/** What the shifts of one worker share. */
export interface Workplace {
  readonly targets: readonly Target[];
  readonly pulse: Pulse;
  readonly cacheDir: string;
  /** Overrides the run's. */
  readonly concurrency: number | undefined;
  /** The shift that is running trials. There is one at a time, so that `concurrency` and `setup` keep their meaning. */
  current?: Promise<void> | undefined;
}

/** Tells the coordinator, who keeps the budget of the whole run, what is spent here and why work stops. */
class ReportingSession extends Session {
  readonly #outbox: Outbox;

  constructor(options: SessionOptions, outbox: Outbox) {
    super(options);
    this.#outbox = outbox;
  }

  override spend(cost: number | null, model: string): void {
    if (this.options.maxCost !== undefined) this.#outbox.news.spent.push([cost, model]);
    super.spend(cost, model);
  }

  override stop(reason: StopReason, options?: { abort?: boolean }): void {
    super.stop(reason, options);
    if (this.stopped === reason && reason !== DISMISSED) this.#outbox.state.stopped = reason;
  }
}

/** One worker's stay on one sitting: it checks the terms, runs trials until told to end, and leaves. */
export class Shift {
  readonly #sitting: Sitting;
  readonly #terms: Terms;
  readonly #workplace: Workplace;
  readonly #outbox: Outbox;
  readonly #session: Session;
  readonly #holding = new Set<string>();
  readonly #ending = new AbortController();
  readonly #ended = new Promise<void>((resolve) => onAbort(this.#ending.signal, resolve));
  readonly #aborting = new AbortController();
  #halted: readonly number[] = [];

  constructor(sitting: Sitting, terms: Terms, workplace: Workplace) {
    const state: ShiftState = {
      shift: randomUUID(),
      worker: WORKER_NAME,
      status: "checking",
      metrics: [],
      problems: [],
    };
    const { cache, prices, maxCost } = terms;
    this.#sitting = sitting;
    this.#terms = terms;
    this.#workplace = workplace;
    this.#outbox = new Outbox(sitting, state, (error) => this.#refuse(error));
    this.#session = new ReportingSession(
      { cacheDir: cache ? workplace.cacheDir : undefined, prices, maxCost },
      this.#outbox,
    );
  }

  obey({ halted, ending }: Orders): void {
    this.#halted = halted;
    if (ending) this.end(ending);
  }

  end(how: Ending): void {
    this.#ending.abort();
    if (how !== "drain") this.#session.stop(DISMISSED, { abort: how === "abort" });
    if (how === "abort") this.#aborting.abort();
  }

  /** Never rejects: a failure is the state's `refusal`. */
  async work(): Promise<ShiftState> {
    const { state } = this.#outbox;
    const lapse = this.#workplace.pulse.keep(this.#sitting.pulseKey(state.shift));
    const heart = setInterval(() => void this.#beat(), BEAT_MS);
    try {
      await this.#beat();
      const vetted = await vet(this.#terms, this.#workplace.targets, this.#ending.signal);
      await this.#inTurn(() => this.#runTrials(vetted)).finally(() => vetted.dataset.close());
    } catch (error) {
      if (!this.#ending.signal.aborted) this.#refuse(error);
    }
    clearInterval(heart);
    state.status = "left";
    await this.#outbox.send([]);
    lapse();
    await this.#sitting.leave(state.shift).catch((error) => this.#refuse(error));
    return state;
  }

  async #beat(): Promise<void> {
    const attended = this.#sitting.attend(this.#outbox.state.shift).catch((error) => this.#refuse(error));
    await Promise.all([attended, this.#outbox.send([...this.#holding])]);
  }

  #refuse(error: unknown): void {
    this.#outbox.state.refusal ??= describeError(error).message;
    this.end("stop");
  }

  async #inTurn(work: () => Promise<void>): Promise<void> {
    const workplace = this.#workplace;
    while (workplace.current && !this.#ending.signal.aborted) {
      this.#outbox.state.status = "queued";
      await Promise.race([Promise.allSettled([workplace.current]), this.#ended]);
    }
    if (this.#ending.signal.aborted) return;
    workplace.current = work().finally(() => {
      workplace.current = undefined;
    });
    await workplace.current;
  }

  async #runTrials(vetted: Vetted): Promise<void> {
    const { headers, timeoutMs, concurrency } = this.#terms;
    const outbox = this.#outbox;
    const runner = new BatchRunner({
      ...vetted,
      headers,
      timeoutMs,
      concurrency: this.#workplace.concurrency ?? concurrency,
      session: this.#session,
      outbox,
      signal: this.#aborting.signal,
      holding: this.#holding,
      mayStart: (run) => this.#mayStart(run),
    });
    const lift = guardProcess({
      session: this.#session,
      ownsProcess: true,
      report(problem) {
        for (const run of headers.keys()) outbox.sink(run).halt(problem);
      },
    });
    try {
      await runner.open();
      await this.#consume(runner);
    } finally {
      await runner.close();
      // A rejection that the last trial leaked is reported on the next turn.
      await nextTurn();
      lift();
    }
  }

  async #consume(runner: BatchRunner): Promise<void> {
    const consumer = this.#sitting.consume(async (batch) => {
      if (!this.#ending.signal.aborted) await runner.start(batch).catch((error) => this.#refuse(error));
    });
    this.#outbox.state.status = "working";
    void this.#outbox.send();
    await this.#ended;
    // Forced, so that it doesn't wait for a Redis that is away.
    await consumer.close(true);
  }

  #mayStart(run: number): boolean {
    const halted = this.#halted.includes(run) || this.#outbox.state.problems.some(([at]) => at === run);
    return !halted && !this.#session.stopped && !this.#ending.signal.aborted;
  }
}
