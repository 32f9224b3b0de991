import { evaluatorOf } from "../evaluation/declaration.ts";
import { addUsage, type Usage } from "../evaluation/usage.ts";
import type { TrialVerdicts } from "../evaluation/verdict.ts";
import type { StepResult } from "../execution/step.ts";
import { type StoredMeasurement, type TrialRecord, WATCHED_FIELDS } from "../runlog/format.ts";
import type { Job } from "./job.ts";

/** An evaluator that takes this long isn't run on a baseline's outputs without cause. */
const SLOW_MS = 20;

type Fields = Pick<TrialRecord, "evaluatorUsage" | "reads" | "outputUnread" | "costly" | "verdicts" | "measurements">;

/** What a trial's evaluators gave, and what they were seen to read and spend. */
export class TrialMeasurements {
  readonly verdicts: TrialVerdicts;
  readonly #measurements: Record<string, StoredMeasurement>;
  readonly #measured: string[];
  #usage: Usage | undefined;
  #reads: TrialRecord["reads"];
  #outputUnread: TrialRecord["outputUnread"];
  #costly: TrialRecord["costly"];

  /** Starts with what still stands of an earlier attempt. */
  constructor({ earlier, verdicts }: Job) {
    this.#measurements = { ...earlier?.measurements };
    this.#measured = Object.keys(this.#measurements).map(evaluatorOf);
    this.#usage = earlier?.evaluatorUsage;
    this.#reads = earlier?.reads;
    this.#outputUnread = earlier?.outputUnread?.filter((name) => this.has(name));
    this.#costly = earlier?.costly?.filter((name) => this.has(name));
    const used = earlier?.verdicts?.filter(({ evaluator }) => this.has(evaluator)) ?? [];
    this.verdicts = { known: verdicts, used };
  }

  /** Whether an earlier attempt's measurements by this evaluator still stand. */
  has(evaluator: string): boolean {
    return this.#measured.includes(evaluator);
  }

  add(measurements: Readonly<Record<string, StoredMeasurement>>): void {
    Object.assign(this.#measurements, measurements);
  }

  /** `read` holds the names of the trial's fields that the evaluator read. */
  addStep(evaluator: string, { usage, durationMs }: StepResult<unknown>, read: readonly PropertyKey[]): void {
    const watched = WATCHED_FIELDS.filter((field) => read.includes(field));
    if (watched.length > 0) this.#reads = { ...this.#reads, [evaluator]: watched };
    if (!read.includes("output")) this.#outputUnread = [...(this.#outputUnread ?? []), evaluator];
    if (usage || durationMs >= SLOW_MS) this.#costly = [...(this.#costly ?? []), evaluator];
    if (usage) this.addUsage(usage);
  }

  addUsage(usage: Usage): void {
    this.#usage = addUsage(this.#usage, usage);
  }

  fields(): Fields {
    return {
      evaluatorUsage: this.#usage,
      reads: this.#reads,
      outputUnread: this.#outputUnread,
      costly: this.#costly,
      verdicts: this.verdicts.used.length > 0 ? this.verdicts.used : undefined,
      measurements: this.#measurements,
    };
  }
}
