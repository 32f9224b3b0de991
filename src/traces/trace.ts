import { isDeepStrictEqual } from "node:util";
import { groupBy } from "../values/group-by.ts";
import { kindOf, type SpanKind } from "./conventions/read-span.ts";
import type { Batch, GenAiEvent, Span } from "./otlp.ts";

/** A span in its place in the tree. */
export interface SpanNode {
  readonly span: Span;
  readonly kind: SpanKind;
  readonly parent: SpanNode | undefined;
  readonly depth: number;
}

/** The spans and log records of one trace, gathered in any order. What is delivered twice is kept once. */
export class Trace {
  readonly spans = new Map<string, Span>();
  /** By span id, its log records from each request that had some. */
  readonly #logs = new Map<string, GenAiEvent[][]>();

  add({ spans, events }: Batch): void {
    for (const span of spans) this.spans.set(span.id, span);
    for (const [spanId, delivery] of groupBy(events, (event) => event.spanId)) {
      const deliveries = this.#logs.get(spanId) ?? [];
      if (!deliveries.some((earlier) => isDeepStrictEqual(earlier, delivery))) deliveries.push(delivery);
      this.#logs.set(spanId, deliveries);
    }
  }

  /** Times tie, so the order of arrival decides among them. */
  logsOf(span: Span): GenAiEvent[] {
    return (this.#logs.get(span.id)?.flat() ?? []).sort((a, b) => a.time - b.time);
  }

  /** The spans whose parent isn't here. */
  roots(): Span[] {
    return [...this.spans.values()].filter(({ parentId }) => parentId === undefined || !this.spans.has(parentId));
  }

  /** Each span before its children, and those in the order that they started. */
  tree(): SpanNode[] {
    const latestFirst = (spans: Span[] = []) => spans.sort((a, b) => a.start - b.start).reverse();
    const children = groupBy(this.spans.values(), (span) => span.parentId);
    const waiting: SpanNode[] = latestFirst(this.roots()).map((span) => ({
      span,
      kind: kindOf(span),
      parent: undefined,
      depth: 0,
    }));
    const nodes: SpanNode[] = [];
    for (let node = waiting.pop(); node; node = waiting.pop()) {
      nodes.push(node);
      for (const span of latestFirst(children.get(node.span.id)))
        waiting.push({ span, kind: kindOf(span), parent: node, depth: node.depth + 1 });
    }
    return nodes;
  }

  /** Whether a log record names a span that isn't here. */
  hasStrayLogs(): boolean {
    return [...this.#logs.keys()].some((spanId) => !this.spans.has(spanId));
  }
}

/** Splits what one request holds by trace id. */
export function byTrace({ spans, events }: Batch): Map<string, Batch> {
  const batches = new Map<string, Batch>();
  for (const [id, own] of groupBy(spans, (span) => span.traceId)) batches.set(id, { spans: own, events: [] });
  for (const [id, own] of groupBy(events, (event) => event.traceId))
    batches.set(id, { spans: batches.get(id)?.spans ?? [], events: own });
  return batches;
}
