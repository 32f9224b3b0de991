import type { TimelineEntry } from "../evaluation/timeline.ts";
import type { Message } from "../evaluation/transcript.ts";
import { roundMs } from "../execution/timeline.ts";
import type { CallUsage } from "./conventions/usage.ts";
import { unknownReply } from "./messages.ts";
import type { Span } from "./otlp.ts";
import { readTrace, type TraceReading, timelineOf } from "./read-trace.ts";
import type { Trace } from "./trace.ts";

/** A trace as a recorded sample. What the trace doesn't hold is null, or is listed in a message's `unknown`. */
export interface TraceSample {
  /** The trace id. */
  readonly id: string;
  /** The first user message. It is null when it wasn't recorded, and an evaluator that reads it then errors. */
  readonly input: string;
  /** The last answer. Like `input`, it is null when it wasn't recorded. */
  readonly output: string;
  readonly messages: readonly Message[];
  readonly usage: TraceUsage;
  /** Undefined when spans are missing. */
  readonly durationMs: number | undefined;
  readonly timeline: readonly TimelineEntry[];
  readonly metadata: TraceMetadata;
}

/** The totals of a trace's model calls. */
export interface TraceUsage {
  readonly calls: number;
  readonly inputTokens: number | null;
  readonly outputTokens: number | null;
  readonly cachedInputTokens: number | null;
  readonly reasoningTokens: number | null;
  /** Each call, from which a run works out the cost. Left out when spans are missing. */
  readonly byCall?: readonly CallUsage[];
}

/** A key is left out when the trace has no such attribute. */
export interface TraceMetadata {
  readonly service?: string;
  readonly conversationId?: string;
  readonly sessionId?: string;
  readonly userId?: string;
  /** The model of the last call. */
  readonly model?: string;
  /** In ISO 8601 form. */
  readonly startedAt: string;
  /** The message of the outermost span, if it failed. */
  readonly error?: string;
}

const ID_ATTRIBUTES = [
  ["conversationId", "gen_ai.conversation.id"],
  ["sessionId", "session.id"],
  ["sessionId", "ai.telemetry.metadata.sessionId"],
  ["sessionId", "traceloop.association.properties.session_id"],
  ["userId", "user.id"],
  ["userId", "enduser.id"],
  ["userId", "ai.telemetry.metadata.userId"],
  ["userId", "traceloop.association.properties.user_id"],
] as const;

/** Undefined for a trace with no call to a language model. */
export function traceSample(id: string, trace: Trace): TraceSample | undefined {
  const reading = readTrace(trace);
  const { tree, calls, exchanges, entries } = reading;
  const first = tree[0]?.span;
  if (exchanges.length === 0 || !first) return undefined;
  const messages = entries.map(({ message }) => message);
  const roots = trace.roots();
  const isWhole = !reading.lacksSpans && !lacksParents(roots);
  // Any reply may be among the spans that are missing, the last one included.
  if (!isWhole) messages.push(unknownReply());
  const end = roots.reduce((latest, root) => Math.max(latest, root.end), first.start);
  return {
    id,
    input: textOf(messages.find((message) => message.role === "user")),
    output: textOf(isWhole ? reading.lastReply : undefined),
    messages,
    usage: totalUsage(
      calls.map((call) => call.usage),
      isWhole,
    ),
    durationMs: isWhole && first.start > 0 ? roundMs(end - first.start) : undefined,
    timeline: timelineOf(tree, first.start),
    metadata: metadataOf(reading, first),
  };
}

/** One caller in another process is no loss, since a file often holds one service's part of a trace. */
function lacksParents(roots: readonly Span[]): boolean {
  const orphans = roots.filter((root) => root.parentId !== undefined && root.hasLocalParent !== false);
  return (
    orphans.some((root) => root.hasLocalParent) ||
    (orphans.length > 0 && new Set(roots.map((root) => root.parentId)).size > 1)
  );
}

/** The type says text, because the runner lets no evaluator read the null. */
function textOf(message: Message | undefined): string {
  const isKnown = message && message.role !== "tool" && !message.unknown?.includes("text");
  return isKnown ? message.text : (null as never);
}

function totalUsage(byCall: readonly CallUsage[], isWhole: boolean): TraceUsage {
  const total = (count: Exclude<keyof TraceUsage, "calls" | "byCall">) =>
    isWhole && byCall.every((call) => call[count] !== null)
      ? byCall.reduce((sum, call) => sum + (call[count] ?? 0), 0)
      : null;
  return {
    calls: byCall.length,
    inputTokens: total("inputTokens"),
    outputTokens: total("outputTokens"),
    cachedInputTokens: total("cachedInputTokens"),
    reasoningTokens: total("reasoningTokens"),
    ...(isWhole && { byCall }),
  };
}

function metadataOf({ tree, exchanges }: TraceReading, root: Span): TraceMetadata {
  const holders = [...tree.map(({ span }) => span.attributes), root.resource];
  const metadata: { -readonly [Key in keyof TraceMetadata]: TraceMetadata[Key] } = {
    startedAt: new Date(root.start).toISOString(),
  };
  const set = (name: keyof TraceMetadata, value: unknown) => {
    if (value !== undefined) metadata[name] = String(value);
  };
  set("service", root.resource.text("service.name"));
  set("model", exchanges.at(-1)?.usage.model);
  set("error", root.error);
  for (const [name, key] of ID_ATTRIBUTES) set(name, metadata[name] ?? holders.find((one) => one.has(key))?.get(key));
  return metadata;
}
