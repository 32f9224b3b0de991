import { randomBytes } from "node:crypto";
import { PlumblineError } from "../evaluation/errors.ts";
import { onAbort } from "../execution/abort.ts";
import { count } from "../values/text.ts";
import { type Batch, SPAN_ID_BYTES, TRACE_ID_BYTES } from "./otlp.ts";
import { readTrace, type TraceReading } from "./read-trace.ts";
import type { Receiver, Rejection, TraceListener } from "./receiver.ts";
import { type SpanNode, Trace } from "./trace.ts";

/** Spans and log records. */
const MAX_RECORDS = 50_000;
/** Spans that were exported together may arrive apart. */
const QUIET_MS = 500;
/** A subject that took this much longer than its spans may have made another request, whose spans are yet to come. */
const MAX_UNTRACED_MS = 200;

/** The trace of one attempt at a trial, from the `traceparent` that it hands out to the spans that come back. */
export class AttemptTrace implements TraceListener {
  readonly #id = randomBytes(TRACE_ID_BYTES).toString("hex");
  readonly #receiver: Receiver;
  readonly #trace = new Trace();
  /** The span ids that were handed out, by the turn of a conversation. */
  readonly #parents = new Map<number, string>();
  readonly #rejections = new Map<number, Rejection>();
  #records = 0;
  #onArrival: (() => void) | undefined;

  constructor(receiver: Receiver) {
    this.#receiver = receiver;
    receiver.listeners.set(this.#id, this);
  }

  /** The W3C header, marked as sampled. Some span must come back under each one that is handed out. */
  traceparent(turn: number): string {
    const parent = this.#parents.get(turn) ?? randomBytes(SPAN_ID_BYTES).toString("hex");
    this.#parents.set(turn, parent);
    return `00-${this.#id}-${parent}-01`;
  }

  receive(part: Batch): void {
    this.#records += part.spans.length + part.events.length;
    if (this.#records <= MAX_RECORDS) this.#trace.add(part);
    this.#onArrival?.();
  }

  rejected(rejection: Rejection): void {
    if (!this.#rejections.get(rejection.status)?.fromExporter) this.#rejections.set(rejection.status, rejection);
  }

  /**
   * OTLP marks no trace's end. This resolves once the trace looks whole and has been quiet for a moment, after
   * `waitMs` at the latest, or when `signal` aborts. `subjectMs` is how long the subject took.
   */
  async settled(subjectMs: number, waitMs: number, signal: AbortSignal | undefined): Promise<void> {
    if (this.#parents.size === 0) return;
    let [deadline, quiet]: (NodeJS.Timeout | undefined)[] = [];
    let stopListening: (() => void) | undefined;
    await new Promise<void>((resolve) => {
      const check = () => this.#expectsMore(subjectMs) || resolve();
      deadline = setTimeout(resolve, waitMs);
      quiet = setTimeout(check, QUIET_MS);
      this.#onArrival = () => quiet?.refresh();
      stopListening = signal && onAbort(signal, resolve);
    });
    this.#onArrival = undefined;
    clearTimeout(deadline);
    clearTimeout(quiet);
    stopListening?.();
  }

  /** Stops listening. `error` says why the trace can't be scored, if it can't. */
  close(waitMs: number): { reading: TraceReading; error: PlumblineError | undefined } {
    this.#receiver.listeners.delete(this.#id);
    const reading = readTrace(this.#trace);
    const problem = this.#problem(reading, `within ${count(waitMs, "ms", "ms")}`);
    const rejections = [...this.#rejections.values()].map(
      ({ status, message }) => ` A request was turned down with HTTP ${status}: ${message}`,
    );
    const code = this.#trace.spans.size === 0 ? "trace-missing" : "trace-incomplete";
    const error = problem && new PlumblineError(problem + rejections.join(""), { code, data: { traceId: this.#id } });
    return { reading, error: error || undefined };
  }

  #problem(reading: TraceReading, inTime: string): string | undefined {
    if (this.#parents.size === 0)
      return 'The subject never read "traceparent". Send it to the service as the header of that name.';
    if (this.#records > MAX_RECORDS) return "The trace has more than 50,000 spans and log records, the limit.";
    if (this.#trace.spans.size === 0)
      return this.#receiver.spans === 0
        ? `No span arrived ${inTime}. Have the service export OTLP over HTTP to ${this.#receiver.endpoint}, or raise "waitMs".`
        : `No span of this trial arrived ${inTime}, though others did. Have the service continue the trace in its "traceparent" header and sample by the parent, or raise "waitMs".`;
    if (this.#lacksSpans(reading))
      return `Only part of the trace arrived ${inTime}. Have every service in it export all its spans, or raise "waitMs".`;
    const isLost = ({ fromExporter, status }: Rejection) => fromExporter && (status === 400 || status === 413);
    return [...this.#rejections.values()].some(isLost) ? "Some of the trace's spans may be lost." : undefined;
  }

  #lacksSpans(reading: TraceReading): boolean {
    const found = new Set(this.#trace.roots().map((root) => root.parentId));
    const ours = [...this.#parents.values()];
    return reading.lacksSpans || found.size !== ours.length || ours.some((id) => !found.has(id));
  }

  /** Nothing shows a span that has no children to be missing, so any hint of one is worth the whole wait. */
  #expectsMore(subjectMs: number): boolean {
    const reading = readTrace(this.#trace);
    const tracedMs = this.#trace.roots().reduce((sum, { start, end }) => sum + end - start, 0);
    return (
      this.#lacksSpans(reading) ||
      reading.calls.length === 0 ||
      // The messages may be on their way, as log records.
      reading.calls.some(({ isEmbedding, prompt, reply }) => !isEmbedding && !(prompt && reply)) ||
      hasUnansweredRequest(reading.tree) ||
      subjectMs - tracedMs > MAX_UNTRACED_MS ||
      this.#rejections.has(429)
    );
  }
}

/** Whether the service called another, which has sent no span for it. A model's provider never does. */
function hasUnansweredRequest(tree: readonly SpanNode[]): boolean {
  const isModel = (node: SpanNode | undefined) => node?.kind === "model" || node?.kind === "embedding";
  return tree.some((node, at) => {
    const { isClient, attributes } = node.span;
    const isRequest = isClient && attributes.get("http.request.method", "http.method", "rpc.method") !== undefined;
    return isRequest && tree[at + 1]?.parent !== node && !isModel(node) && !isModel(node.parent);
  });
}
