import type { TrialRecord, WatchedField } from "../../runlog/format.ts";

/** A first call may be slow while its code loads, so an evaluator is costly only past this share of trials. */
const COSTLY_SHARE = 1 / 4;

type Observed = Pick<TrialRecord, "reads" | "outputUnread" | "costly" | "verdicts" | "error">;

/** What a run's evaluators were seen to read and spend, over all its trials. */
export class EvaluatorFacts {
  /** The evaluators that rest on verdicts that another run can reuse. */
  readonly withVerdicts = new Set<string>();
  readonly #reads = new Map<string, Set<WatchedField>>();
  readonly #outputUnread = new Map<string, number>();
  readonly #costly = new Map<string, number>();
  #trials = 0;

  add({ reads, outputUnread = [], costly = [], verdicts = [], error }: Observed): void {
    if (error) return;
    this.#trials++;
    for (const name in reads) this.#reads.set(name, new Set([...this.reads(name), ...(reads[name] ?? [])]));
    for (const name of outputUnread) this.#outputUnread.set(name, (this.#outputUnread.get(name) ?? 0) + 1);
    for (const name of costly) this.#costly.set(name, (this.#costly.get(name) ?? 0) + 1);
    for (const { evaluator } of verdicts) this.withVerdicts.add(evaluator);
  }

  reads(evaluator: string): WatchedField[] {
    return [...(this.#reads.get(evaluator) ?? [])];
  }

  readsOutput(evaluator: string): boolean {
    return (this.#outputUnread.get(evaluator) ?? 0) < this.#trials;
  }

  /** Whether it is slow, or calls a model. */
  isCostly(evaluator: string): boolean {
    return (this.#costly.get(evaluator) ?? 0) > this.#trials * COSTLY_SHARE;
  }
}
