import type { StopReason } from "../execution/fault.ts";
import { PATIENCE_MS, type QueueOptions } from "./link.ts";
import type { Report } from "./protocol.ts";
import { BEAT_MS } from "./pulse.ts";

const QUIET_MS = 2000;

/** The workers of one sitting, as its coordinator knows them. */
export class Roster {
  readonly #options: QueueOptions;
  readonly #redisName: string;
  readonly #serials = new Map<string, number>();
  readonly #working = new Set<string>();
  readonly #told = new Set<string>();
  #refusal: string | undefined;
  #unattendedMs = 0;

  constructor(redisName: string, options: QueueOptions) {
    this.#redisName = redisName;
    this.#options = options;
  }

  /** How many workers are taking trials. */
  get working(): number {
    return this.#working.size;
  }

  /** Whether a report that its worker sent before this one never came. */
  followsGap({ shift, serial }: Report): boolean {
    return serial > (this.#serials.get(shift) ?? 0) + 1;
  }

  /** Says whether the report is new. */
  noteReport({ shift, worker, serial, status, refusal }: Report): boolean {
    if (serial <= (this.#serials.get(shift) ?? 0)) return false;
    this.#serials.set(shift, serial);
    if (status === "working") this.#working.add(shift);
    else this.#working.delete(shift);
    if (status === "queued") this.#tellOnce(`Worker ${worker} is busy with another run, and will join after it.`);
    if (refusal) {
      this.#refusal = `Worker ${worker} refused: ${refusal}`;
      this.#tellOnce(this.#refusal);
    }
    return true;
  }

  /** Called once a beat, while Redis answers. Returns the reason to stop, once no worker has come for too long. */
  checkAttendance(live: ReadonlySet<string>): StopReason | undefined {
    for (const shift of this.#working) if (!live.has(shift)) this.#working.delete(shift);
    this.#unattendedMs = live.size > 0 ? 0 : this.#unattendedMs + BEAT_MS;
    const { waitMs = this.#refusal ? PATIENCE_MS.short : PATIENCE_MS.long, tell } = this.#options;
    const absence = `No worker on ${this.#redisName} is taking this run`;
    const advice = this.#refusal ?? 'Start one with "plumbline worker --queue URL" in a copy of this project.';
    if (this.#unattendedMs === QUIET_MS)
      tell(`${absence}. Waiting up to ${waitMs / 1000} s.${this.#refusal ? "" : ` ${advice}`}`);
    return this.#unattendedMs > waitMs ? { code: "no-worker", message: `${absence}. ${advice}` } : undefined;
  }

  #tellOnce(text: string): void {
    if (!this.#told.has(text)) this.#options.tell(text);
    this.#told.add(text);
  }
}
