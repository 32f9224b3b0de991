import { setTimeout as sleep } from "node:timers/promises";
import { onAbort } from "../execution/abort.ts";
import { guardProcess } from "../execution/process-guard.ts";
import { Session } from "../execution/session.ts";
import { count } from "../values/text.ts";
import { type Link, type QueueOptions, withLink } from "./link.ts";
import type { Orders } from "./protocol.ts";
import { Pulse } from "./pulse.ts";
import { Shift, WORKER_NAME, type Workplace } from "./shift.ts";
import { Sitting } from "./sitting.ts";

const POLL_MS = 100;
/** After a restart of Redis, a coordinator has this many polls to come back before it is taken for dead. */
const MISSED_POLLS = 15;

export interface WorkerOptions extends QueueOptions, Pick<Workplace, "targets" | "cacheDir" | "concurrency"> {
  /** Ends the worker. Its unfinished trials go back to their coordinator. */
  readonly signal: AbortSignal;
}

/**
 * Runs trials for the coordinators on the Redis at `url`, until `signal` aborts. Rejects with a refusal if Redis
 * stays away.
 *
 * @example
 * await serveQueue(url, { targets, cacheDir, concurrency: undefined, signal, tell: console.error });
 */
export async function serveQueue(url: string, options: WorkerOptions): Promise<void> {
  let worker: QueueWorker | undefined;
  // Code that a finished run left behind mustn't end the worker.
  const lift = guardProcess({
    session: new Session(),
    ownsProcess: true,
    report: ({ message }) => options.tell(message),
  });
  try {
    await withLink(url, options, (link) => {
      worker = new QueueWorker(link, options);
      return worker.serve();
    });
  } catch (error) {
    if (!options.signal.aborted) throw error;
  } finally {
    await worker?.close();
    lift();
  }
}

interface Stay {
  readonly shift: Shift;
  readonly done: Promise<void>;
  missedPolls: number;
}

class QueueWorker {
  readonly #link: Link;
  readonly #options: WorkerOptions;
  readonly #workplace: Workplace;
  readonly #stays = new Map<string, Stay>();
  /** Sittings that aren't joined again for as long as they last. */
  readonly #refused = new Set<string>();

  constructor(link: Link, options: WorkerOptions) {
    this.#link = link;
    this.#options = options;
    this.#workplace = { ...options, pulse: new Pulse(link) };
  }

  async serve(): Promise<void> {
    const { signal, targets, tell } = this.#options;
    onAbort(signal, () => this.#abort());
    tell(`Worker ${WORKER_NAME} is ready on ${this.#link.address.name}, with ${count(targets.length, "evaluation")}.`);
    while (!signal.aborted) {
      await this.#follow(await Sitting.open(this.#link));
      await sleep(POLL_MS);
    }
    await Promise.all([...this.#stays.values()].map(({ done }) => done));
  }

  /** Runs the clean-ups, which need no Redis. */
  async close(): Promise<void> {
    this.#abort();
    await Promise.allSettled([this.#workplace.current]);
    this.#workplace.pulse.stop();
  }

  #abort(): void {
    for (const { shift } of this.#stays.values()) shift.end("abort");
  }

  async #follow(open: ReadonlyMap<string, Orders>): Promise<void> {
    for (const id of this.#refused) if (!open.has(id)) this.#refused.delete(id);
    for (const [id, { ending }] of open)
      if (!ending && !this.#stays.has(id) && !this.#refused.has(id)) await this.#join(id);
    for (const [id, stay] of this.#stays) {
      const orders = open.get(id);
      stay.missedPolls = orders ? 0 : stay.missedPolls + 1;
      if (orders) stay.shift.obey(orders);
      if (stay.missedPolls !== MISSED_POLLS) continue;
      stay.shift.end("drain");
      await new Sitting(this.#link, id).expireBatches();
      this.#options.tell("The coordinator has gone. Finishing the trials that have begun, for --resume to take up.");
    }
  }

  async #join(id: string): Promise<void> {
    const { signal, tell } = this.#options;
    const sitting = new Sitting(this.#link, id);
    const terms = await sitting.terms();
    if (!terms || signal.aborted) return;
    const name = `"${terms.headers[0].evaluation}" (run ${terms.headers.map((header) => header.id).join(", ")})`;
    const shift = new Shift(sitting, terms, this.#workplace);
    tell(`Joining ${name}.`);
    const done = shift.work().then(({ refusal, stopped, problems }) => {
      this.#stays.delete(id);
      if (refusal) this.#refused.add(id);
      const why = (stopped ?? problems[0]?.[1])?.message;
      tell(refusal ? `This worker refused ${name}: ${refusal}` : `Left ${name}.${why ? ` ${why}` : ""}`);
    });
    this.#stays.set(id, { shift, done, missedPolls: 0 });
  }
}
