import protobuf from "protobufjs";
import { type Batch, notOtlp, readExportRequest } from "./otlp.ts";

/** The fields of OTLP that are read, by their numbers in opentelemetry-proto. The decoder skips the others. */
const SCHEMA = `
  syntax = "proto3";
  message Traces { repeated ResourceSpans resourceSpans = 1; }
  message ResourceSpans { Resource resource = 1; repeated ScopeSpans scopeSpans = 2; }
  message ScopeSpans { Scope scope = 1; repeated Span spans = 2; }
  message Span {
    bytes traceId = 1; bytes spanId = 2; bytes parentSpanId = 4; string name = 5; int32 kind = 6;
    fixed64 startTimeUnixNano = 7; fixed64 endTimeUnixNano = 8; repeated KeyValue attributes = 9;
    uint32 droppedAttributesCount = 10; repeated Event events = 11; Status status = 15; fixed32 flags = 16;
  }
  message Event { fixed64 timeUnixNano = 1; string name = 2; repeated KeyValue attributes = 3; }
  message Status { string message = 2; int32 code = 3; }

  message Logs { repeated ResourceLogs resourceLogs = 1; }
  message ResourceLogs { repeated ScopeLogs scopeLogs = 2; }
  message ScopeLogs { repeated LogRecord logRecords = 2; }
  message LogRecord {
    fixed64 timeUnixNano = 1; AnyValue body = 5; repeated KeyValue attributes = 6; bytes traceId = 9;
    bytes spanId = 10; fixed64 observedTimeUnixNano = 11; string eventName = 12;
  }

  message Resource { repeated KeyValue attributes = 1; }
  message Scope { string name = 1; }
  message KeyValue { string key = 1; AnyValue value = 2; }
  message KeyValueList { repeated KeyValue values = 1; }
  message ArrayValue { repeated AnyValue values = 1; }
  message AnyValue {
    oneof value {
      string stringValue = 1; bool boolValue = 2; int64 intValue = 3; double doubleValue = 4;
      ArrayValue arrayValue = 5; KeyValueList kvlistValue = 6; bytes bytesValue = 7;
    }
  }

  // Either kind of request. Only a span has bytes in its first field.
  message Probe { repeated ProbeResource resources = 1; }
  message ProbeResource { repeated ProbeScope scopes = 2; }
  message ProbeScope { repeated ProbeRecord records = 2; }
  message ProbeRecord { bytes traceId = 1; }
`;

const { root } = protobuf.parse(SCHEMA);

export type Signal = "Traces" | "Logs";

function decode(type: Signal | "Probe", bytes: Uint8Array) {
  const message = root.lookupType(type);
  try {
    return message.toObject(message.decode(bytes), { longs: String, bytes: String });
  } catch (error) {
    throw notOtlp(`its protobuf can't be decoded (${(error as Error).message}).`, error);
  }
}

/** A file doesn't say which signal it holds, as a request's path does. */
function signalOf(bytes: Uint8Array): Signal {
  const { resources = [] }: { resources?: { scopes?: { records?: { traceId?: string }[] }[] }[] } = decode(
    "Probe",
    bytes,
  );
  const records = resources.flatMap(({ scopes = [] }) => scopes).flatMap(({ records = [] }) => records);
  return records.some(({ traceId }) => traceId) ? "Traces" : "Logs";
}

export function readProtobufRequest(bytes: Uint8Array, signal = signalOf(bytes)): Batch {
  return readExportRequest(decode(signal, bytes));
}

/**
 * Where the first piece of a file's `bytes` that is a request by itself starts and ends. The end may lie past them.
 * The Collector writes each request after its size, in four bytes. A bare request is a list of resources, and each of
 * those, with its tag, is a request too.
 */
export function firstRequest(bytes: Buffer): { start: number; end: number } {
  const RESOURCE_TAG = 0x0a;
  if (bytes[0] !== RESOURCE_TAG) return { start: 4, end: 4 + bytes.readUInt32BE() };
  const reader = protobuf.Reader.create(bytes).skip(1);
  const size = reader.uint32();
  return { start: 0, end: reader.pos + size };
}
