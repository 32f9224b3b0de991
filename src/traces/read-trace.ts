import type { TimelineEntry } from "../evaluation/timeline.ts";
import type { Message } from "../evaluation/transcript.ts";
import { clip } from "../values/text.ts";
import { kindOf, toolRunOf } from "./conventions/read-span.ts";
import { statedInputTotal } from "./conventions/usage.ts";
import { traceMessages } from "./messages.ts";
import { type ModelCall, modelCalls } from "./model-calls.ts";
import type { SpanNode, Trace } from "./trace.ts";

const MAX_TEXT_LENGTH = 200;

/** What a trace says of the work that it covers. */
export interface TraceReading {
  readonly tree: readonly SpanNode[];
  /** A call that failed with neither a reply nor usage is left out, as one that is retried in-process is. */
  readonly calls: readonly ModelCall[];
  /** Undefined when no call to a language model was begun. */
  readonly messages: Message[] | undefined;
  readonly lastReply: Message | undefined;
  /** The spans that are here show that others aren't. */
  readonly lacksSpans: boolean;
}

export function readTrace(trace: Trace): TraceReading {
  const tree = trace.tree();
  const begun = modelCalls(trace, tree);
  const calls = begun.filter(({ span, reply, usage }) => !span.error || reply || usage.inputTokens !== null);
  const answered = calls.filter((call) => !call.isEmbedding);
  // Where the last call failed, its prompt is still part of the story.
  const last = begun.findLast((call) => !call.isEmbedding);
  if (last && last !== answered.at(-1))
    answered.push({ ...last, reply: [{ role: "assistant", text: "", unknown: ["text"] }] });
  const toolRuns = tree
    .filter(({ span, parent }) => kindOf(span) === "tool" && !repeatsParent(span, parent))
    .map(({ span }) => toolRunOf(span))
    .sort((a, b) => a.start - b.start);
  const { messages, lastReply, hasUntracedStep } = traceMessages(answered, toolRuns);
  const lacksSpans =
    hasUntracedStep || tree.length < trace.spans.size || trace.hasStrayLogs() || exceedsCalls(tree, calls);
  return { tree, calls, messages: last && messages, lastReply, lacksSpans };
}

/** A framework and a tool's own instrumentation may each write a span for one run of it. */
function repeatsParent(span: SpanNode["span"], parent: SpanNode | undefined): boolean {
  if (!parent || parent.span.scope === span.scope || kindOf(parent.span) !== "tool") return false;
  return toolRunOf(parent.span).request.name === toolRunOf(span).request.name;
}

/** Whether an outer span's total is more than all the calls add up to. */
function exceedsCalls(tree: readonly SpanNode[], calls: readonly ModelCall[]): boolean {
  const total = calls.reduce((sum, { usage }) => sum + (usage.inputTokens ?? Number.POSITIVE_INFINITY), 0);
  return calls.length > 0 && tree.some(({ span }) => kindOf(span) === "other" && statedInputTotal(span) > total);
}

/** `origin` is the trial's start, in milliseconds since 1970. */
export function timelineOf(tree: readonly SpanNode[], origin: number): TimelineEntry[] {
  const rounded = (ms: number) => Math.round(ms * 100) / 100;
  return tree.map(({ span, depth }) => {
    const kind = kindOf(span);
    return {
      name: clip(span.name, MAX_TEXT_LENGTH),
      kind: kind === "embedding" ? "model" : kind,
      startMs: rounded(span.start - origin),
      durationMs: rounded(Math.max(0, span.end - span.start)),
      depth,
      ...(span.error && { error: clip(span.error, MAX_TEXT_LENGTH) }),
    };
  });
}
