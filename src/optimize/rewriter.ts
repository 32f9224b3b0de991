import { reasonsOf } from "../analysis/failures/describe-trial.ts";
import { Failures } from "../analysis/failures/failures.ts";
import { metricNamed } from "../analysis/measured-run.ts";
import { notesOfRun, type RaterNotes } from "../calibration/labels/rater-notes.ts";
import { describeError, errorText, PlumblineError } from "../evaluation/errors.ts";
import { addUsage, type Usage } from "../evaluation/usage.ts";
import { StepRunner } from "../execution/step-runner.ts";
import { type FailureText, readFailures } from "../explain/failure-text.ts";
import { readFault } from "../models/calls/read-fault.ts";
import { type Model, modelName } from "../models/model.ts";
import { formatReason } from "../runlog/format-figures.ts";
import type { Remark } from "../runlog/summary.ts";
import { fingerprint } from "../values/hash.ts";
import { holdsSecret } from "../values/secrets/redactor.ts";
import { askForSettings, type Proposal, type RewriteRequest } from "./ask-for-settings.ts";
import { type CandidateRun, type Shared, throwIfStopped } from "./candidate-runs.ts";
import { droppedPlaceholder, quotation, type SampleTexts } from "./discard.ts";
import type { Journal } from "./journal.ts";
import type { Rewrite, Settings } from "./optimization.ts";

export interface Candidate {
  readonly number: number;
  readonly settings: Settings;
  readonly run: CandidateRun;
}

/** How much of each text of a failure the model reads. It gets less if its context overflows. */
const TEXT_LENGTHS = [2000, 500, 125];
/** One unusable reply is bad luck. A model that gives this many in a row is broken. */
const MAX_FAILURES_IN_A_ROW = 4;

/** Has the model rewrite a candidate, unless the journal already holds its answer. */
export class Rewriter {
  /** How many rewrites have been asked for. */
  count = 0;
  readonly #shared: Shared;
  readonly #journal: Journal;
  readonly #model: Model;
  readonly #runner: StepRunner;
  /** By the fingerprint of their settings, the candidates so far. */
  readonly #known: Map<string, number>;
  #notes: RaterNotes | undefined;
  #failuresInARow = 0;
  #lastInOrder: Promise<unknown> = Promise.resolve();

  constructor(shared: Shared, journal: Journal, model: Model) {
    const { session, runners, prepared } = shared;
    const { timeoutMs, concurrency } = runners;
    const step = { session, role: "optimiser", name: "a rewrite", timeoutMs, concurrency } as const;
    this.#shared = shared;
    this.#journal = journal;
    this.#model = model;
    this.#runner = new StepRunner({ ...step, readFault, pacedByModel: true });
    this.#known = new Map([[fingerprint(prepared.start), 0]]);
  }

  /** Rewrites that run side by side end in the order they were asked for, so that a resume finds the same repeats. */
  rewrite(parent: Candidate, shown: readonly number[]): Promise<Rewrite> {
    const candidate = ++this.count;
    const stored = this.#journal.rewrites.get(candidate);
    const answer = stored?.parent === parent.number ? stored : this.#ask(candidate, parent, shown);
    const inOrder = Promise.allSettled([answer, this.#lastInOrder]).then(async () => this.#unlessRepeat(await answer));
    this.#lastInOrder = inOrder;
    return inOrder;
  }

  /** Resolves when no call is under way. */
  async idle(): Promise<void> {
    await this.#lastInOrder.catch(() => {});
  }

  async #ask(candidate: number, parent: Candidate, shown: readonly number[]): Promise<Rewrite> {
    const { metric, statistic } = this.#shared.prepared.plan;
    const request = { metric, statistic, settings: parent.settings, failures: this.#failureTexts(parent.run, shown) };
    const { proposal, error, usage } = await this.#call(request);
    if (!proposal) throwIfStopped(this.#shared.session);
    this.#failuresInARow = proposal ? 0 : this.#failuresInARow + 1;
    const message = errorText(describeError(error));
    if (this.#failuresInARow >= MAX_FAILURES_IN_A_ROW)
      throw new PlumblineError(
        `${modelName(this.#model)} gave no settings ${MAX_FAILURES_IN_A_ROW} times in a row: ${message}`,
        {
          code: "rewrite-failed",
          cause: error,
        },
      );
    const discarded = proposal ? this.#whyDiscarded(parent, proposal, shown) : { code: "rewrite-failed", message };
    const rewrite = { candidate, parent: parent.number, ...proposal, ...(discarded && { discarded }), usage };
    this.#journal.append({ rewrite });
    return rewrite;
  }

  async #call(request: RewriteRequest): Promise<{ proposal?: Proposal; error?: unknown; usage: Usage | undefined }> {
    let [usage, error]: [Usage | undefined, unknown] = [undefined, undefined];
    for (const length of TEXT_LENGTHS) {
      const result = await this.#runner.run(() => askForSettings(this.#model, request, length));
      if (result.usage) usage = addUsage(usage, result.usage);
      if (result.status === "done") return { proposal: result.value, usage };
      error = result.error;
      if (describeError(error).name !== "ContextOverflowError") break;
    }
    return { error, usage };
  }

  /** The tuned metric's verdict is always given, since a middling score is no failure to a report. */
  #failureTexts(candidate: CandidateRun, samples: readonly number[]): FailureText[] {
    const run = candidate.measured;
    const failures = new Failures(run);
    const tuned = metricNamed(run, this.#shared.prepared.plan.metric);
    const rows = samples.flatMap((sample) => candidate.rowOf(sample) ?? []);
    this.#notes ??= notesOfRun(run.table.log);
    return readFailures(run, failures, rows, this.#notes).map((text) => {
      const [record] = run.table.records([text.row]);
      if (!record || !tuned) return text;
      const reasons = reasonsOf(run, record, text.row, [...new Set([tuned, ...failures.metricsOf(text.row)])]);
      return { ...text, checks: reasons.map(formatReason).join("\n") };
    });
  }

  #whyDiscarded(parent: Candidate, { settings }: Proposal, shown: readonly number[]): Remark | undefined {
    const { start, split, dataset } = this.#shared.prepared;
    const placeholder = droppedPlaceholder(start, settings);
    if (placeholder) return { code: "drops-placeholder", message: `It drops the placeholder ${placeholder}.` };
    // The journal would hold another text than the one that ran.
    if (holdsSecret(settings)) return { code: "holds-secret", message: "It holds what looks like a credential." };
    const textsOf = (sample: number): SampleTexts => {
      const { input, expected, output } = JSON.parse(dataset.at(sample).text);
      return [input, expected, output];
    };
    const all = () => split.search.map(textsOf);
    const quoted = quotation({ parent: parent.settings, candidate: settings }, shown.map(textsOf), all);
    return quoted ? { code: "quotes-sample", message: `It quotes a sample: "${quoted}".` } : undefined;
  }

  #unlessRepeat(rewrite: Rewrite): Rewrite {
    if (rewrite.discarded) return rewrite;
    const key = fingerprint(rewrite.settings);
    const twin = this.#known.get(key);
    if (twin === undefined) {
      this.#known.set(key, rewrite.candidate);
      return rewrite;
    }
    const message = `It repeats ${twin === 0 ? "the start" : `candidate ${twin}`}.`;
    const repeat = { ...rewrite, discarded: { code: "repeat", message } };
    this.#journal.append({ rewrite: repeat });
    return repeat;
  }
}
