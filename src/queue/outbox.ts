import type { TrialSink } from "../runner/job.ts";
import { redactMessage } from "../values/secrets/redactor.ts";
import { pack } from "./parcel.ts";
import type { News, ShiftState } from "./protocol.ts";
import type { Sitting } from "./sitting.ts";

const REPORT_CHARACTERS = 2 ** 20;

const noNews = (): News => ({ took: [], spent: [], files: [], lines: [] });

/** Gathers what a shift has to say, and sends it once in each turn of the event loop. */
export class Outbox {
  readonly state: ShiftState;
  /** The hashes of the files that the coordinator has. */
  readonly sharedFiles = new Set<string>();
  readonly #sitting: Sitting;
  readonly #onFailure: (error: unknown) => void;
  #news = noNews();
  #characters = 0;
  #serial = 0;
  #due: NodeJS.Immediate | undefined;

  constructor(sitting: Sitting, state: ShiftState, onFailure: (error: unknown) => void) {
    this.#sitting = sitting;
    this.state = state;
    this.#onFailure = onFailure;
  }

  /** The next report, to add to. */
  get news(): News {
    this.#due ??= setImmediate(() => void this.send());
    return this.#news;
  }

  /** Never rejects. */
  send(holding?: string[]): Promise<void> {
    const state = structuredClone(this.state);
    const report = { ...state, ...this.#news, holding, serial: ++this.#serial };
    clearImmediate(this.#due);
    this.#due = undefined;
    this.#news = noNews();
    this.#characters = 0;
    return this.#sitting.report(report).catch(this.#onFailure);
  }

  /** Where the trials of one run go. Large values travel within their line, and the coordinator sets them aside. */
  sink(run: number): TrialSink {
    return {
      write: (record) => {
        const line = JSON.stringify(record);
        this.news.lines.push([run, line]);
        this.#grow(line.length);
      },
      storeFile: (file) => {
        if (this.sharedFiles.has(file.hash)) return;
        this.news.files.push([run, pack(file)]);
        this.#grow(file.size);
      },
      declare: (name, spec) => void this.state.metrics.push([run, name, spec]),
      halt: (problem) => {
        if (this.state.problems.some(([at, { code }]) => at === run && code === problem.code)) return;
        // This machine's keys are unknown to the coordinator, and must not reach Redis.
        this.state.problems.push([run, { ...problem, message: redactMessage(problem.message) }]);
        void this.send();
      },
    };
  }

  #grow(characters: number): void {
    this.#characters += characters;
    if (this.#characters > REPORT_CHARACTERS) void this.send();
  }
}
