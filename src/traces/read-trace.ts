import type { TimelineEntry } from "../evaluation/timeline.ts";
import { roundMs } from "../execution/timeline.ts";
import { clip } from "../values/text.ts";
import { type ToolRun, toolRunOf } from "./conventions/read-span.ts";
import { statedInputTotal } from "./conventions/usage.ts";
import { type TraceMessages, traceMessages } from "./messages.ts";
import { type ModelCall, modelCalls } from "./model-calls.ts";
import type { SpanNode, Trace } from "./trace.ts";

const MAX_TEXT_LENGTH = 200;

/** What a trace says of the work that it covers. */
export interface TraceReading extends TraceMessages {
  readonly tree: readonly SpanNode[];
  /** A call that failed with neither a reply nor usage is left out, as one that is retried in-process is. */
  readonly calls: readonly ModelCall[];
  /** The calls that make up the transcript: none if no call to a language model was begun. */
  readonly exchanges: readonly ModelCall[];
  readonly toolRuns: readonly ToolRun[];
  /** The spans that are here show that others aren't. */
  readonly lacksSpans: boolean;
}

export function readTrace(trace: Trace): TraceReading {
  const tree = trace.tree();
  const begun = modelCalls(trace, tree);
  const calls = begun.filter(({ span, reply, usage }) => !span.error || reply || usage.inputTokens !== null);
  const exchanges = calls.filter((call) => !call.isEmbedding);
  // Where the last call failed, its prompt is still part of the story.
  const last = begun.findLast((call) => !call.isEmbedding);
  if (last && last !== exchanges.at(-1))
    exchanges.push({ ...last, reply: [{ role: "assistant", text: "", unknown: ["text"] }] });
  const toolRuns = tree
    .filter(({ span, kind, parent }) => kind === "tool" && !repeatsParent(span, parent))
    .map(({ span }) => toolRunOf(span))
    .sort((a, b) => a.start - b.start);
  const transcript = traceMessages(exchanges, toolRuns);
  const lacksSpans =
    transcript.hasUntracedStep || tree.length < trace.spans.size || trace.hasStrayLogs() || exceedsCalls(tree, calls);
  return { tree, calls, exchanges, toolRuns, ...transcript, lacksSpans };
}

/** A framework and a tool's own instrumentation may each write a span for one run of it. */
function repeatsParent(span: SpanNode["span"], parent: SpanNode | undefined): boolean {
  if (!parent || parent.span.scope === span.scope || parent.kind !== "tool") return false;
  return toolRunOf(parent.span).request.name === toolRunOf(span).request.name;
}

/** Whether an outer span's total is more than all the calls add up to. */
function exceedsCalls(tree: readonly SpanNode[], calls: readonly ModelCall[]): boolean {
  const total = calls.reduce((sum, { usage }) => sum + (usage.inputTokens ?? Number.POSITIVE_INFINITY), 0);
  return calls.length > 0 && tree.some(({ span, kind }) => kind === "other" && statedInputTotal(span) > total);
}

/** `origin` is the trial's start, in milliseconds since 1970. */
export function timelineOf(tree: readonly SpanNode[], origin: number): TimelineEntry[] {
  return tree.map(({ span, kind, depth }) => {
    return {
      name: clip(span.name, MAX_TEXT_LENGTH),
      kind: kind === "embedding" ? "model" : kind,
      startMs: roundMs(span.start - origin),
      durationMs: roundMs(Math.max(0, span.end - span.start)),
      depth,
      ...(span.error && { error: clip(span.error, MAX_TEXT_LENGTH) }),
    };
  });
}
