import type { Failures } from "../analysis/failures/failures.ts";
import { explanationOf, OTHER, sampleOf } from "../analysis/failures/kinds.ts";
import type { MeasuredRun } from "../analysis/measured-run.ts";
import { toRemarks } from "../analysis/remarks/wording.ts";
import { notesOfRun } from "../calibration/labels/rater-notes.ts";
import { DEFAULT_TIMEOUT_MS } from "../evaluation/definition.ts";
import { describeError, errorText, PlumblineError } from "../evaluation/errors.ts";
import { addUsage, noUsage, type Usage } from "../evaluation/usage.ts";
import { inContext } from "../execution/context.ts";
import { guardProcess } from "../execution/process-guard.ts";
import { Session } from "../execution/session.ts";
import { StepRunner } from "../execution/step-runner.ts";
import { readFault } from "../models/calls/read-fault.ts";
import { watchCalls } from "../models/capture/watch-calls.ts";
import { type Model, modelName } from "../models/model.ts";
import type { Explanation } from "../runlog/explanation.ts";
import type { Remark } from "../runlog/summary.ts";
import { shuffle } from "../stats/random.ts";
import { formatCount } from "../values/format-count.ts";
import { count } from "../values/text.ts";
import type { ExplainOptions } from "./explain.ts";
import { type FailureText, readFailures } from "./failure-text.ts";
import { askForFault, askForKind, askForKinds, type NamedKind, type SummarisedFailure } from "./questions.ts";

const DEFAULT_SAMPLE = 200;
/** The kinds are named from this many failures. A kind of one in twenty is then missed about 5% of the time. */
const MAX_SUMMARISED = 60;
const SUMMARISED_AT_ONCE = 20;
/** Under a cost cap, this much may go on naming the kinds, so that some is left for counting them. */
const NAMING_SHARE_OF_BUDGET = 1 / 3;
const MAX_TEXT_LENGTH = 4000;
/** How often a request is halved to fit a small context window. */
const MAX_HALVINGS = 4;
/** With more failures than this unsorted, the shares of the rest may mislead. */
const MAX_UNSORTED_SHARE = 0.1;

type Options = ExplainOptions & { readonly model: Model; readonly cacheDir: string | undefined };

/** Has a model summarise some failures, name their kinds, and then assign each failure of a sample to a kind. */
export async function explainWithModel(run: MeasuredRun, failures: Failures, options: Options): Promise<Explanation> {
  const { model, sample = DEFAULT_SAMPLE, cacheDir, prices, maxCost, signal } = options;
  const rows = sampleOf(failures.shownRows(), sample);
  // In random order, so that whatever is read before a cost cap is a fair sample too.
  const texts = readFailures(run, failures, shuffle(rows, "explain"), notesOfRun(run.table.log, options.labels));
  const session = new Session({ cacheDir, prices, maxCost, signal });
  const calls = new Calls(session, options);
  const stopWatching = watchCalls(session);
  const liftGuard = guardProcess({ session, ownsProcess: false, report: (why) => session.stop(why, { abort: true }) });
  try {
    const { kinds, kindOf } = await inContext({ session }, async () => {
      const named = await nameKinds(calls, model, texts);
      return { kinds: named, kindOf: await assignKinds(calls, options, texts, named) };
    });
    if (kindOf.size === 0) throw calls.failure("sorted no failure");
    const members = (name: string): number[] => Array.from(rows.filter((row) => kindOf.get(row) === name));
    const groups = kinds
      .map((kind) => ({ ...kind, rows: members(kind.name) }))
      .sort((a, b) => b.rows.length - a.rows.length);
    const found = [...groups, { name: OTHER, rows: members(OTHER) }].filter((group) => group.rows.length > 0);
    const explanation = explanationOf(run, failures, found, modelName(model));
    const unsorted = texts.length - kindOf.size;
    const gap = `${formatCount(unsorted)} of ${count(texts.length, "failure")} got no kind, and are left out. ${calls.whyShort}`;
    const isIncomplete = unsorted > (session.stopped ? 0 : MAX_UNSORTED_SHARE * texts.length);
    const incomplete: Remark = { code: session.stopped?.code ?? "unsorted-failures", message: gap };
    return {
      ...explanation,
      usage: calls.usage,
      ...(isIncomplete && { incomplete }),
      notes: [...explanation.notes, ...toRemarks({ "unsorted-failures": unsorted > 0 && !isIncomplete && gap })],
    };
  } finally {
    liftGuard();
    stopWatching();
  }
}

async function nameKinds(calls: Calls, model: Model, texts: readonly FailureText[]): Promise<NamedKind[]> {
  const { budget } = calls.session;
  const allowance = budget && budget.spent + (budget.limit - budget.spent) * NAMING_SHARE_OF_BUDGET;
  // Raters' notes are the best evidence, so the failures that have some come first.
  const waiting = texts.toSorted((a, b) => Number(!a.notes) - Number(!b.notes)).slice(0, MAX_SUMMARISED);
  const summarised: SummarisedFailure[] = [];
  do {
    const batch = waiting.splice(0, Math.min(SUMMARISED_AT_ONCE, calls.session.maxCallsInFlight));
    const summarise = async (failure: FailureText): Promise<SummarisedFailure[]> => {
      const fault = await calls.make(MAX_TEXT_LENGTH, (length) => askForFault(model, failure, length));
      return fault === undefined ? [] : [{ failure, fault }];
    };
    summarised.push(...(await Promise.all(batch.map(summarise))).flat());
    if (summarised.length === 0) throw calls.failure("could describe no failure");
  } while (waiting.length > 0 && !(budget && budget.spent > (allowance ?? 0)));
  const kinds = await calls.make(summarised.length, (size) => askForKinds(model, summarised.slice(0, size)));
  if (!kinds) throw calls.failure("named no kinds");
  return kinds;
}

/** Each failure's kind, by row. One that got no usable answer has no entry. */
async function assignKinds(
  calls: Calls,
  { model, onProgress }: Options,
  texts: readonly FailureText[],
  kinds: readonly NamedKind[],
): Promise<Map<number, string>> {
  const kindOf = new Map<number, string>();
  let done = 0;
  const assign = async (failure: FailureText): Promise<void> => {
    const name = await calls.make(MAX_TEXT_LENGTH, (length) => askForKind(model, failure, kinds, length));
    if (name !== undefined) kindOf.set(failure.row, name);
    done++;
    onProgress?.({ done, total: texts.length, errored: done - kindOf.size });
  };
  await Promise.all(texts.map(assign));
  return kindOf;
}

/** Makes each call as a step, and adds up what they consumed. */
class Calls {
  readonly session: Session;
  usage: Usage = noUsage();
  readonly #runner: StepRunner;
  readonly #model: string;
  #lastError: unknown;

  constructor(session: Session, { model, timeoutMs = DEFAULT_TIMEOUT_MS, concurrency }: Options) {
    this.session = session;
    this.#model = modelName(model);
    const step = { session, role: "explainer", name: "a call to the model", timeoutMs, concurrency } as const;
    this.#runner = new StepRunner({ ...step, readFault, pacedByModel: true });
  }

  /** Undefined if the call failed or was cancelled. If the context overflows, `call` gets a smaller `size`. */
  async make<T>(size: number, call: (size: number) => Promise<T>): Promise<T | undefined> {
    for (let halvings = 0; halvings <= MAX_HALVINGS; halvings++) {
      const result = await this.#runner.run(() => call(Math.ceil(size / 2 ** halvings)));
      if (result.usage) this.usage = addUsage(this.usage, result.usage);
      if (result.status === "done") return result.value;
      if (result.status === "failed") this.#lastError = result.error;
      if (describeError(result.error).name !== "ContextOverflowError") break;
    }
    return undefined;
  }

  get whyShort(): string {
    return this.session.stopped?.message ?? `The last error: ${errorText(describeError(this.#lastError))}`;
  }

  failure(what: string): PlumblineError {
    return new PlumblineError(`${this.#model} ${what}. ${this.whyShort}`, {
      code: this.session.stopped?.code ?? "explain-failed",
      data: { usage: this.usage },
      cause: this.#lastError,
    });
  }
}
