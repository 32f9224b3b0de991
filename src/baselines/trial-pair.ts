import { differ } from "../analysis/compare/changed-keys.ts";
import type { Two } from "../analysis/compare/pairing.ts";
import type { TrialRecord, WatchedField } from "../runlog/format.ts";
import { redactedFields } from "../runlog/redact-trial.ts";
import { haveSameSettings } from "../runlog/stored-settings.ts";
import { outputHashOf, transcriptHashOf } from "../runlog/stored-trial.ts";

interface Evaluator {
  readonly name: string;
  readonly isJudge: boolean;
}

/** A baseline's trial beside today's of the same sample, as each evaluator would see them. */
export class TrialPair {
  readonly stored: TrialRecord;
  readonly today: TrialRecord;
  readonly #tables: Two;
  readonly #hasSetup: boolean;
  readonly #isSameOutput: boolean;
  readonly #isTranscriptRedacted: boolean;

  constructor(tables: Two, [stored, today]: readonly [TrialRecord, TrialRecord], hasSetup: boolean) {
    const [then, now] = [tables[0].log, tables[1].log];
    const outputHash = outputHashOf(stored, then);
    this.stored = stored;
    this.today = today;
    this.#tables = tables;
    this.#hasSetup = hasSetup;
    this.#isSameOutput = outputHash !== undefined && outputHash === outputHashOf(today, now);
    this.#isTranscriptRedacted = redactedFields(stored, then).includes("messages");
  }

  /** Whether all that the evaluator reads is the same in both, so that today's score serves for both. */
  isTwinFor(evaluator: Evaluator): boolean {
    return this.#isSameOutput && this.#readsOnly(evaluator, (field) => this.#isSame(field));
  }

  /** Whether the fields that the evaluator reads have been kept. A part that they lack shows when it is read. */
  isMeasurableBy(evaluator: Evaluator): boolean {
    return this.stored.output !== undefined && this.#readsOnly(evaluator, (field) => this.#isKept(field));
  }

  #readsOnly({ name, isJudge }: Evaluator, holds: (field: WatchedField) => boolean): boolean {
    const { evaluators } = this.#tables[1];
    const reads = evaluators.reads(name);
    const readsResult = evaluators.readsOutput(name) || reads.some((field) => field !== "variant");
    // Code that reads nothing that the subject gave, or that runs before its clean-up, looks at what it left behind.
    const mayReadState = !isJudge && (!readsResult || this.stored.deferred || this.today.deferred);
    return !mayReadState && reads.every(holds);
  }

  #isKept(field: WatchedField): boolean {
    const { stored, today } = this;
    const [before, after] = this.#tables;
    switch (field) {
      case "transcript":
        if (this.#isTranscriptRedacted) return false;
        return !before.header.isBaseline || !(stored.transcriptHash || today.messages || today.error);
      case "usage":
        return true;
      case "durationMs":
        return stored.durationMs !== undefined;
      case "variant":
        return haveSameSettings(before.header, after.header);
      case "fixture":
        return !this.#hasSetup;
    }
  }

  #isSame(field: WatchedField): boolean {
    const { stored, today } = this;
    const [before, after] = this.#tables;
    if (field === "transcript")
      return (
        !this.#isTranscriptRedacted &&
        transcriptHashOf(stored, before.log.blobs) === transcriptHashOf(today, after.log.blobs)
      );
    return field === "usage" || field === "durationMs" ? !differ(stored[field], today[field]) : this.#isKept(field);
  }
}
