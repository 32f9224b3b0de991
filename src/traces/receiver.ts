import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { promisify } from "node:util";
import { gunzip } from "node:zlib";
import { describeError, PlumblineError } from "../evaluation/errors.ts";
import { type Batch, MAX_REQUEST_BYTES, readJsonRequest } from "./otlp.ts";
import { readProtobufRequest, type Signal } from "./protobuf.ts";
import { byTrace } from "./trace.ts";

const MAX_REQUESTS_PER_SECOND = 5000;
/** Of all the requests that are being read at once. */
const MAX_BYTES_IN_FLIGHT = 4 * MAX_REQUEST_BYTES;

const [JSON_TYPE, PROTOBUF_TYPE] = ["application/json", "application/x-protobuf"];

/** Metrics are accepted and dropped, since an SDK that is given one endpoint sends them there too. */
const SIGNAL_OF_PATH: ReadonlyMap<string | undefined, Signal | "Metrics"> = new Map([
  ["/v1/traces", "Traces"],
  ["/v1/logs", "Logs"],
  ["/v1/metrics", "Metrics"],
]);

/** A request that was turned down. */
export class Rejection extends Error {
  readonly status: number;
  /** An OpenTelemetry exporter sent it, so it may have held any trace's spans. */
  fromExporter = false;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

export interface TraceListener {
  receive(part: Batch): void;
  rejected(rejection: Rejection): void;
}

/** Receives OTLP over HTTP on 127.0.0.1. Spans of a trace that nobody listens for are dropped. */
export class Receiver {
  /** By trace id. */
  readonly listeners = new Map<string, TraceListener>();
  /** How many spans have come, of any trace. */
  spans = 0;
  readonly #server = createServer((request, response) => void this.#respond(request, response));
  #bytesInFlight = 0;
  #second = { startedAt: 0, requests: 0 };

  /** Port 0 takes a free one. */
  async listen(port: number): Promise<void> {
    try {
      await once(this.#server.listen(port, "127.0.0.1").unref(), "listening");
    } catch (cause) {
      const isTaken = (cause as NodeJS.ErrnoException).code === "EADDRINUSE";
      const why = isTaken ? "it is in use, perhaps by a collector or another run" : describeError(cause).message;
      throw new PlumblineError(`Traces can't be received on port ${port}: ${why}. Free it, or choose another port.`, {
        code: "port-unavailable",
        data: { port },
        cause,
      });
    }
    this.#server.on("connection", (socket) => socket.unref());
  }

  get endpoint(): string {
    return `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
  }

  async close(): Promise<void> {
    const closed = once(this.#server.close(), "close");
    this.#server.closeAllConnections();
    await closed;
  }

  async #respond(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const type = request.headers["content-type"]?.split(";")[0]?.trim().toLowerCase();
    const signal = SIGNAL_OF_PATH.get(request.url?.split("?")[0]);
    try {
      if (!signal) throw new Rejection(404, "Send OTLP to /v1/traces or /v1/logs.");
      if (request.method !== "POST") throw new Rejection(405, "Send OTLP with POST.");
      if (type !== JSON_TYPE && type !== PROTOBUF_TYPE)
        throw new Rejection(415, `The content type must be ${JSON_TYPE} or ${PROTOBUF_TYPE}.`);
      this.#countRequest();
      const body = await unpacked(await this.#readBody(request), request.headers["content-encoding"]);
      if (signal !== "Metrics")
        this.#deliver(type === JSON_TYPE ? readJsonRequest(body.toString()) : readProtobufRequest(body, signal));
      response.writeHead(200, { "content-type": type }).end(type === JSON_TYPE ? "{}" : "");
    } catch (error) {
      const rejection = error instanceof Rejection ? error : new Rejection(400, describeError(error).message);
      rejection.fromExporter = /otel|opentelemetry/i.test(request.headers["user-agent"] ?? "");
      if (signal !== "Metrics") for (const listener of this.listeners.values()) listener.rejected(rejection);
      // The rest of the body is read and dropped, or the sender would see a broken connection and no reason.
      request.resume();
      response
        .writeHead(rejection.status, {
          "content-type": JSON_TYPE,
          ...(rejection.status === 429 && { "retry-after": "1" }),
        })
        .end(JSON.stringify({ message: rejection.message }));
    }
  }

  #countRequest(): void {
    const now = performance.now();
    if (now - this.#second.startedAt >= 1000) this.#second = { startedAt: now, requests: 0 };
    if (++this.#second.requests > MAX_REQUESTS_PER_SECOND)
      throw new Rejection(429, "More than 5,000 requests came in a second, the limit. Export spans in batches.");
  }

  async #readBody(request: IncomingMessage): Promise<Buffer> {
    if (Number(request.headers["content-length"]) > MAX_REQUEST_BYTES) throw tooLarge();
    const chunks: Buffer[] = [];
    let size = 0;
    try {
      for await (const chunk of request.iterator({ destroyOnReturn: false })) {
        size += chunk.length;
        this.#bytesInFlight += chunk.length;
        if (size > MAX_REQUEST_BYTES) throw tooLarge();
        if (this.#bytesInFlight > MAX_BYTES_IN_FLIGHT)
          throw new Rejection(429, "More than 256 MB is being sent at once, the limit.");
        chunks.push(chunk);
      }
      return Buffer.concat(chunks);
    } finally {
      this.#bytesInFlight -= size;
    }
  }

  #deliver(batch: Batch): void {
    this.spans += batch.spans.length;
    for (const [id, part] of byTrace(batch)) this.listeners.get(id)?.receive(part);
  }
}

const tooLarge = () => new Rejection(413, "The request is larger than 64 MB, the limit. Export smaller batches.");

async function unpacked(body: Buffer, encoding = "identity"): Promise<Buffer> {
  if (encoding === "identity") return body;
  if (encoding !== "gzip") throw new Rejection(415, "The content encoding must be gzip, or none.");
  return promisify(gunzip)(body, { maxOutputLength: MAX_REQUEST_BYTES }).catch((error) => {
    throw error.code === "ERR_BUFFER_TOO_LARGE" ? tooLarge() : new Rejection(400, "The body isn't valid gzip.");
  });
}
