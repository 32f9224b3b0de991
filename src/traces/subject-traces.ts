import type { Turn } from "../evaluation/conversation.ts";
import type { PlumblineError } from "../evaluation/errors.ts";
import type { TimelineEntry } from "../evaluation/timeline.ts";
import { callsOf, type Message } from "../evaluation/transcript.ts";
import { addUsage, type Usage, unknownUsage } from "../evaluation/usage.ts";
import type { Session } from "../execution/session.ts";
import type { Step, StepResult } from "../execution/step.ts";
import { readUsage } from "../models/reported-usage.ts";
import { AttemptTrace } from "./attempt-trace.ts";
import { hasSameCalls, isSameMessage, traceMessages } from "./messages.ts";
import type { ModelCall } from "./model-calls.ts";
import { type TraceReading, timelineOf } from "./read-trace.ts";
import type { Receiver } from "./receiver.ts";

/** The traces of one trial's attempts, and what they add to the subject's result. */
export class SubjectTraces {
  readonly #receiver: Receiver;
  readonly #waitMs: number;
  readonly #onMissing: (error: PlumblineError) => void;
  readonly #attempts: { readonly step: Step; readonly trace: AttemptTrace }[] = [];

  constructor(receiver: Receiver, waitMs: number, onMissing: (error: PlumblineError) => void) {
    this.#onMissing = onMissing;
    this.#receiver = receiver;
    this.#waitMs = waitMs;
  }

  /** Starts an attempt's trace, and gives the function that reads its `traceparent`. */
  begin(step: Step): () => string {
    const trace = new AttemptTrace(this.#receiver);
    this.#attempts.push({ step, trace });
    return () => trace.traceparent(step.conversation?.turns.length ?? 0);
  }

  /** Waits for the last attempt's spans. An output whose trace is missing or incomplete becomes a failure. */
  async complete<Result extends StepResult<unknown>>(result: Result): Promise<Result> {
    const last = this.#attempts.at(-1);
    if (!last) return result;
    const { session } = last.step.options;
    const { signal } = session.options;
    if (result.status !== "cancelled") await last.trace.settled(result.durationMs, this.#waitMs, signal);
    let completed = result;
    for (const { step, trace } of this.#attempts) {
      const { reading, error } = trace.close(this.#waitMs);
      const usage = unseenUsage(reading, step, session);
      if (usage) completed = { ...completed, usage: addUsage(completed.usage, usage) };
      if (step !== last.step) continue;
      completed = { ...completed, ...withSpans(completed, reading, step) };
      // A trace with no model call may come from a service whose client isn't instrumented.
      if (!error && !completed.usage && result.status === "done") step.options.trial?.scope?.noteUnseenTrial();
      if (error || !completed.usage) completed = { ...completed, usage: addUsage(completed.usage, unknownUsage(0)) };
      if (!error || result.status !== "done") continue;
      completed = { ...completed, status: "failed", error };
      if (!signal?.aborted) this.#onMissing(error);
    }
    return signal?.aborted ? { ...completed, status: "cancelled", error: signal.reason } : completed;
  }
}

/** The usage of the traced calls that the step didn't count itself. It is charged to the budget. */
function unseenUsage({ calls }: TraceReading, step: Step, session: Session): Usage | undefined {
  const seen = step.timeline.entries().filter((entry) => entry.kind === "model" && !entry.error);
  const wasRecorded = (step.usage?.calls ?? 0) > seen.length;
  let unseen = calls;
  for (const entry of seen) {
    const same = sameCalls(entry, unseen, step.timeline.startedAt);
    unseen = unseen.filter((call) => !same.includes(call));
  }
  if (unseen.length === 0) return undefined;
  const usage = readUsage(
    unseen.map((call) => call.usage),
    session.options.prices,
  );
  // `record()` gives no times, so the usage that a service also returned is known by its totals.
  if (wasRecorded && usage.inputTokens === step.usage?.inputTokens && usage.outputTokens === step.usage.outputTokens)
    return undefined;
  session.spend(usage.cost, usage.models?.join(", ") ?? "a model that the trace doesn't name");
  return usage;
}

/** JavaScript's SDK starts a span on a whole millisecond. */
const CLOCK_SLACK_MS = 2;

/**
 * The traced calls that a call seen in this process stands for: one at the same time whose counts don't differ, or
 * several whose total it gives, as a service with a model's API does.
 */
function sameCalls(entry: TimelineEntry, calls: readonly ModelCall[], origin: number): readonly ModelCall[] {
  const [start, end] = [origin + entry.startMs, origin + entry.startMs + entry.durationMs];
  const meanwhile = calls.filter(
    ({ span }) => span.start <= end + CLOCK_SLACK_MS && span.end >= start - CLOCK_SLACK_MS,
  );
  const agrees = (group: readonly ModelCall[]) =>
    (["inputTokens", "outputTokens"] as const).every((count) => {
      const total = group.reduce((sum, { usage }) => sum + (usage[count] ?? Number.NaN), 0);
      return entry[count] === undefined || Number.isNaN(total) || entry[count] === total;
    });
  return [...meanwhile.map((call) => [call]), meanwhile].find(agrees) ?? [];
}

type Observed = Pick<StepResult<unknown>, "messages" | "timeline" | "conversation">;

function withSpans(own: Observed, reading: TraceReading, step: Step): Observed {
  const { startedAt } = step.timeline;
  const spans = timelineOf(reading.tree, startedAt);
  const timeline = mergeTimelines(own.timeline ?? [], spans, own.conversation ? 1 : 0);
  const known = step.messages ?? [];
  const { exchanges, toolRuns } = withoutKnown(reading, known);
  // Tools' spans alone don't show every call that a model asked for.
  if (exchanges.length === 0 && !step.messages) return { ...own, timeline };
  const { entries } = traceMessages(exchanges, toolRuns);

  const traced = entries.map(({ message }) => message);
  const firstStart = (list: readonly TimelineEntry[]) => list.find(({ kind }) => kind === "model")?.startMs;
  const tracedFirst = (firstStart(spans) ?? 0) < (firstStart(own.timeline ?? []) ?? 0);
  const callsBy = (endMs = Number.POSITIVE_INFINITY) =>
    entries
      .filter(({ writtenAt = Number.NEGATIVE_INFINITY }) => writtenAt - startedAt <= endMs)
      .flatMap(({ message }) => callsOf(message).filter((call) => !call.given)).length;
  const withCalls = (turn: Turn, at: number, turns: readonly Turn[]): Turn => ({
    ...turn,
    toolCallsSoFar: (turn.toolCallsSoFar ?? 0) + callsBy(turns[at + 1]?.startMs),
  });
  return {
    messages: tracedFirst ? [...traced, ...known] : [...known, ...traced],
    timeline,
    conversation: own.conversation && { ...own.conversation, turns: own.conversation.turns.map(withCalls) },
  };
}

/** Leaves out the replies and the tools' runs that the step's own transcript has. */
function withoutKnown(reading: TraceReading, known: readonly Message[]): TraceReading {
  const replies = known.filter((message) => message.role === "assistant");
  const toolCalls = known.flatMap(callsOf).filter((call) => !call.given);
  const exchanges = reading.exchanges.filter(({ reply }) => {
    const [first] = reply ?? [];
    // Of a reply that the trace doesn't hold, only the calls can be told from those of the step's own.
    const at = replies.findIndex(
      (message) => !first || (first.unknown ? hasSameCalls(first, message) : isSameMessage(first, message)),
    );
    return at < 0 || !replies.splice(at, 1);
  });
  const toolRuns = reading.toolRuns.filter(
    ({ request: { id, name } }) => !toolCalls.some((call) => (id && call.id ? call.id === id : call.name === name)),
  );
  return { ...reading, exchanges, toolRuns };
}

/** Puts each tree of spans among the step's own entries, by when it started. */
function mergeTimelines(
  own: readonly TimelineEntry[],
  spans: readonly TimelineEntry[],
  depth: number,
): TimelineEntry[] {
  const groups = own.map((entry) => ({ startMs: entry.startMs, entries: [entry] }));
  for (const span of spans) {
    if (!span.depth) groups.push({ startMs: span.startMs + CLOCK_SLACK_MS, entries: [] });
    groups.at(-1)?.entries.push({ ...span, depth: (span.depth ?? 0) + depth });
  }
  return groups.sort((a, b) => a.startMs - b.startMs).flatMap((group) => group.entries);
}
