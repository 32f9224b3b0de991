// OTLP's export requests, in their JSON form, as plain spans and events.

import { PlumblineError } from "../evaluation/errors.ts";
import { isPlainObject } from "../values/json.ts";
import { redactMessage } from "../values/secrets/redactor.ts";
import { clip, preview } from "../values/text.ts";
import { type AnyValue, Attributes, type KeyValue, plainValue } from "./attributes.ts";

export interface Span {
  readonly traceId: string;
  readonly id: string;
  readonly parentId: string | undefined;
  /** Whether the parent is in the same process. Undefined when the exporter doesn't say. */
  readonly hasLocalParent: boolean | undefined;
  readonly name: string;
  /** It stands for a request to another service. */
  readonly isClient: boolean;
  /** Milliseconds since 1970. */
  readonly start: number;
  readonly end: number;
  /** The message of an error status. */
  readonly error: string | undefined;
  readonly attributes: Attributes;
  /** The SDK left out attributes past its limit. */
  readonly hasDroppedAttributes: boolean;
  /** The instrumentation that wrote it. */
  readonly scope: string | undefined;
  readonly resource: Attributes;
  readonly events: readonly GenAiEvent[];
}

/** A log record, or an event of a span, that the GenAI conventions name. */
export interface GenAiEvent {
  readonly traceId: string;
  readonly spanId: string;
  readonly name: string;
  readonly time: number;
  readonly attributes: Attributes;
  readonly body: unknown;
}

/** What one export request holds. */
export interface Batch {
  readonly spans: Span[];
  readonly events: GenAiEvent[];
}

type Nanoseconds = string | number;

interface WireEvent {
  readonly name?: string;
  readonly timeUnixNano?: Nanoseconds;
  readonly attributes?: readonly KeyValue[];
}

interface WireLog extends WireEvent {
  readonly traceId?: unknown;
  readonly spanId?: unknown;
  readonly eventName?: string;
  readonly observedTimeUnixNano?: Nanoseconds;
  readonly body?: AnyValue;
}

interface WireSpan {
  readonly traceId?: unknown;
  readonly spanId?: unknown;
  readonly parentSpanId?: unknown;
  readonly flags?: number;
  readonly name?: string;
  readonly kind?: number | string;
  readonly startTimeUnixNano?: Nanoseconds;
  readonly endTimeUnixNano?: Nanoseconds;
  readonly attributes?: readonly KeyValue[];
  readonly droppedAttributesCount?: number;
  readonly events?: readonly WireEvent[];
  readonly status?: { readonly code?: number | string; readonly message?: string };
}

interface WireRequest {
  readonly resourceSpans?: readonly {
    readonly resource?: { readonly attributes?: readonly KeyValue[] };
    readonly scopeSpans?: readonly { readonly scope?: { readonly name?: string }; readonly spans?: WireSpan[] }[];
  }[];
  readonly resourceLogs?: readonly { readonly scopeLogs?: readonly { readonly logRecords?: WireLog[] }[] }[];
}

export const MAX_REQUEST_BYTES = 64 * 2 ** 20;

/** OTLP's times are 64-bit counts of nanoseconds. */
const MAX_TIME_MS = 2 ** 64 / 1e6;
const SIGNALS = ["resourceSpans", "resourceLogs", "resourceMetrics"];
const [KNOWS_IF_REMOTE, IS_REMOTE] = [0x100, 0x200];

export const notOtlp = (problem: string, cause?: unknown) =>
  new PlumblineError(`This isn't an OTLP export: ${problem}`, { code: "not-otlp", cause });

export function readJsonRequest(text: string): Batch {
  let request: unknown;
  try {
    request = JSON.parse(text);
  } catch (error) {
    throw notOtlp(
      `it isn't valid JSON (${clip((error as Error).message, 100)}). It may be cut off, or be protobuf.`,
      error,
    );
  }
  return readExportRequest(request);
}

/** Reads a request for traces or for logs. One for metrics holds nothing. Throws when it is none of these. */
export function readExportRequest(request: unknown): Batch {
  if (!isPlainObject(request)) throw notOtlp(`it is ${preview(request, 40)}, and not an object.`);
  const keys = Object.keys(request);
  if (keys.length > 0 && !SIGNALS.some((signal) => signal in request))
    throw notOtlp(`it has ${preview(keys)}, and neither "resourceSpans" nor "resourceLogs".`);
  try {
    return { spans: spansOf(request), events: logEventsOf(request) };
  } catch (error) {
    if (PlumblineError.is(error)) throw error;
    throw notOtlp(error instanceof RangeError ? error.message : "a list or an object in it is something else.", error);
  }
}

function spansOf({ resourceSpans }: WireRequest): Span[] {
  const read: Span[] = [];
  for (const { resource, scopeSpans } of resourceSpans ?? []) {
    const attributes = new Attributes(resource?.attributes);
    for (const { scope, spans } of scopeSpans ?? [])
      for (const span of spans ?? []) read.push(readSpan(span, scope?.name, attributes));
  }
  return read;
}

function readSpan(span: WireSpan, scope: string | undefined, resource: Attributes): Span {
  const { kind, status, flags = 0 } = span;
  const [traceId, id] = [hexId(span.traceId, TRACE_ID_BYTES), hexId(span.spanId, SPAN_ID_BYTES)];
  if (!traceId || !id) throw notOtlp(`the span ${preview(span.name, 40)} lacks a valid "traceId" or "spanId".`);
  const failed = status?.code === 2 || status?.code === "STATUS_CODE_ERROR";
  return {
    traceId,
    id,
    parentId: hexId(span.parentSpanId, SPAN_ID_BYTES),
    hasLocalParent: flags & KNOWS_IF_REMOTE ? !(flags & IS_REMOTE) : undefined,
    name: String(span.name ?? ""),
    isClient: kind === 3 || kind === "SPAN_KIND_CLIENT",
    start: milliseconds(span.startTimeUnixNano),
    end: milliseconds(span.endTimeUnixNano),
    error: failed ? redactMessage(String(status.message || "failed")) : undefined,
    attributes: new Attributes(span.attributes),
    hasDroppedAttributes: Number(span.droppedAttributesCount) > 0,
    scope,
    resource,
    events: span.events?.length ? span.events.flatMap((event) => readEvent(event, traceId, id) ?? []) : [],
  };
}

function logEventsOf({ resourceLogs }: WireRequest): GenAiEvent[] {
  const events: GenAiEvent[] = [];
  for (const { scopeLogs } of resourceLogs ?? [])
    for (const { logRecords } of scopeLogs ?? [])
      for (const log of logRecords ?? []) {
        const [traceId, spanId] = [hexId(log.traceId, TRACE_ID_BYTES), hexId(log.spanId, SPAN_ID_BYTES)];
        const event = traceId && spanId && readEvent(log, traceId, spanId);
        if (event) events.push(event);
      }
  return events;
}

function readEvent(event: WireLog, traceId: string, spanId: string): GenAiEvent | undefined {
  const attributes = new Attributes(event.attributes);
  const name = event.eventName || attributes.text("event.name") || event.name;
  if (!name?.startsWith("gen_ai.")) return undefined;
  const time = milliseconds(event.timeUnixNano) || milliseconds(event.observedTimeUnixNano);
  return { traceId, spanId, name, time, attributes, body: plainValue(event.body) };
}

function milliseconds(nanoseconds: Nanoseconds | undefined): number {
  const time = Number(nanoseconds ?? 0) / 1e6;
  if (!(time >= 0 && time < MAX_TIME_MS))
    throw notOtlp(`the time ${preview(nanoseconds, 40)} isn't a number of nanoseconds.`);
  return time;
}

export const [TRACE_ID_BYTES, SPAN_ID_BYTES] = [16, 8];

/** OTLP/JSON writes an id in hex, and protobuf's own JSON mapping in base64. One that is all zeros is no id. */
export function hexId(id: unknown, bytes: number): string | undefined {
  if (typeof id !== "string") return undefined;
  const hex = id.length === bytes * 2 ? id.toLowerCase() : Buffer.from(id, "base64").toString("hex");
  return hex.length === bytes * 2 && /[^0]/.test(hex) ? hex : undefined;
}
