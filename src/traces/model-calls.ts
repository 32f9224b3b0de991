import type { Content } from "./conventions/content.ts";
import { contentOf } from "./conventions/read-span.ts";
import { type CallUsage, usageOf } from "./conventions/usage.ts";
import type { Span } from "./otlp.ts";
import type { SpanNode, Trace } from "./trace.ts";

/** One request to a model, however many spans tell of it. */
export interface ModelCall extends Content {
  readonly span: Span;
  readonly isEmbedding: boolean;
  readonly responseId: string | undefined;
  readonly usage: CallUsage;
}

/**
 * The model calls of a trace, in the order that they started. A framework and a provider's SDK may each write a span
 * for one call, one within the other or side by side, and an outer span may give the total of several.
 */
export function modelCalls(trace: Trace, tree: readonly SpanNode[]): ModelCall[] {
  const calls = new Map<SpanNode, ModelCall>();
  const inner = new Map<SpanNode, SpanNode[]>();
  const enclosingCall = new Map<SpanNode | undefined, SpanNode | undefined>();
  for (const node of tree) {
    const { kind } = node;
    const outer = enclosingCall.get(node.parent);
    // A call that a tool makes is one of its own, whatever the tool lies within.
    enclosingCall.set(node, kind === "other" ? outer : kind === "tool" ? undefined : node);
    if (kind === "other" || kind === "tool") continue;
    const call = readCall(trace, node.span, kind === "embedding");
    if (outer && calls.get(outer)?.isEmbedding === call.isEmbedding) inner.get(outer)?.push(node);
    calls.set(node, call);
    inner.set(node, []);
  }
  for (const [outer, nodes] of inner) {
    if (nodes.length === 0) continue;
    const [only, ...others] = nodes.filter(({ span }) => !span.error);
    const [outerCall, innerCall] = [calls.get(outer), only && calls.get(only)];
    if (only && outerCall && innerCall && others.length === 0) calls.set(only, merged(outerCall, innerCall));
    calls.delete(outer);
  }
  return withoutTwins([...calls.values()].sort((a, b) => a.span.start - b.span.start || a.span.end - b.span.end));
}

function readCall(trace: Trace, span: Span, isEmbedding: boolean): ModelCall {
  const { prompt, reply } = isEmbedding ? {} : contentOf(span, trace.logsOf(span));
  const responseId = span.attributes.text("gen_ai.response.id", "ai.response.id");
  return { span, isEmbedding, responseId, usage: usageOf(span, isEmbedding), prompt, reply };
}

/** Two instrumentations that saw one response at one time saw one call. */
function withoutTwins(calls: readonly ModelCall[]): ModelCall[] {
  const distinct: ModelCall[] = [];
  const placeOfResponse = new Map<string | undefined, number>();
  for (const call of calls) {
    const place = placeOfResponse.get(call.responseId) ?? -1;
    const twin = distinct[place];
    if (twin && twin.span.scope !== call.span.scope && call.span.start < twin.span.end)
      distinct[place] = merged(twin, call);
    else {
      if (call.responseId) placeOfResponse.set(call.responseId, distinct.length);
      distinct.push(call);
    }
  }
  return distinct;
}

/** What either of two spans knows of one call. */
function merged(first: ModelCall, second: ModelCall): ModelCall {
  const fuller = (part: keyof Content) =>
    !first[part] || first[part].some((message) => message.unknown) ? (second[part] ?? first[part]) : first[part];
  const known = Object.entries(first.usage).filter(([, value]) => value !== null && value !== undefined);
  return {
    ...second,
    responseId: first.responseId ?? second.responseId,
    usage: { ...second.usage, ...Object.fromEntries(known) },
    prompt: fuller("prompt"),
    reply: fuller("reply"),
  };
}
