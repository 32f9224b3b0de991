// One HTTP exchange, in the terms of undici, the client behind Node's `fetch`.
import * as zlib from "node:zlib";
import { onAbort } from "../../execution/abort.ts";

export interface DispatchOptions {
  readonly origin?: string | URL;
  readonly path: string;
  readonly method: string;
  /** A record, or names and values in turn. */
  readonly headers?: Readonly<Record<string, unknown>> | readonly unknown[] | null;
  readonly body?: unknown;
}

export interface Handler {
  onConnect(abort: (reason?: unknown) => void): void;
  onHeaders(status: number, rawHeaders: readonly Buffer[], resume: () => void, statusText: string): boolean;
  onData(chunk: Buffer): boolean;
  onComplete(trailers: readonly Buffer[] | null): void;
  onError(error: unknown): void;
}

export type Dispatch = (options: DispatchOptions, handler: Handler) => boolean;

/** A reply as it came, or as much of it as has. */
export interface RawReply {
  readonly status: number;
  readonly statusText: string;
  readonly rawHeaders: readonly Buffer[];
  /** With names in lower case. */
  readonly headers: Readonly<Record<string, string>>;
  readonly chunks: Buffer[];
}

/** What became of one request. It has both a reply and an error if the connection broke on the way. */
export interface Exchange {
  readonly reply?: RawReply | undefined;
  readonly error?: unknown;
}

/** A request whose body has been read, so that it can be sent more than once. */
export interface WireRequest {
  readonly url: URL;
  readonly headers: Readonly<Record<string, string>>;
  readonly body: Buffer;
  dispatch(handler: Handler): void;
}

export function headerRecord(headers: DispatchOptions["headers"]): Record<string, string> {
  const flat: readonly unknown[] = Array.isArray(headers) ? headers : Object.entries(headers ?? {}).flat();
  const record: Record<string, string> = Object.create(null);
  for (let at = 0; at < flat.length; at += 2) record[String(flat[at]).toLowerCase()] = String(flat[at + 1]);
  return record;
}

/** Sends the request, and reads its reply as fast as it comes. It never rejects, and ends as soon as `signal` aborts. */
export function exchange(
  request: WireRequest,
  signal: AbortSignal,
  onProgress: (reply: RawReply) => void,
): Promise<Exchange> {
  let reply: RawReply | undefined;
  let abortRequest: ((reason: unknown) => void) | undefined;
  return new Promise((resolve) => {
    const stopListening = onAbort(signal, () => {
      resolve({ reply, error: signal.reason });
      abortRequest?.(signal.reason);
    });
    const end = (error?: unknown): void => {
      stopListening();
      resolve({ reply, error });
    };
    const handler: Handler = {
      onConnect(abort) {
        abortRequest = abort;
        if (signal.aborted) abort(signal.reason);
      },
      onHeaders(status, rawHeaders, _resume, statusText) {
        if (status >= 200) reply = { status, statusText, rawHeaders, headers: headerRecord(rawHeaders), chunks: [] };
        if (reply) onProgress(reply);
        return true;
      },
      onData(chunk) {
        reply?.chunks.push(chunk);
        if (reply) onProgress(reply);
        return true;
      },
      onComplete: () => end(),
      onError: end,
    };
    try {
      request.dispatch(handler);
    } catch (error) {
      end(error);
    }
  });
}

// With these options, a body that is still coming gives what it has so far.
const PARTIAL = { finishFlush: zlib.constants.Z_SYNC_FLUSH };
const DECODERS: Readonly<Record<string, ((bytes: Buffer) => Buffer) | undefined>> = {
  gzip: (bytes) => zlib.gunzipSync(bytes, PARTIAL),
  deflate: (bytes) => zlib.inflateSync(bytes, PARTIAL),
  br: (bytes) => zlib.brotliDecompressSync(bytes, { finishFlush: zlib.constants.BROTLI_OPERATION_FLUSH }),
  zstd: Reflect.get(zlib, "zstdDecompressSync"),
};

/** The body, decompressed. Empty if that can't be done. */
export function bodyOf({ headers, chunks }: RawReply): Buffer {
  const bytes = Buffer.concat(chunks);
  try {
    return DECODERS[headers["content-encoding"]?.toLowerCase() ?? ""]?.(bytes) ?? bytes;
  } catch {
    return Buffer.alloc(0);
  }
}

/** What the cache keeps of a reply. */
export interface StoredReply {
  readonly mediaType: string;
  readonly base64: string;
}

export function toStored(reply: RawReply): StoredReply {
  return { mediaType: reply.headers["content-type"] ?? "", base64: bodyOf(reply).toString("base64") };
}

export function fromStored({ mediaType, base64 }: StoredReply): RawReply {
  const rawHeaders = ["content-type", mediaType].map((text) => Buffer.from(text));
  const chunks = [Buffer.from(base64, "base64")];
  return { status: 200, statusText: "OK", rawHeaders, headers: headerRecord(rawHeaders), chunks };
}

/** The application's side of an exchange. */
export class Caller {
  /** Aborts when the application does. */
  readonly signal: AbortSignal;
  readonly #handler: Handler;
  #passedChunks: number | undefined;

  constructor(handler: Handler) {
    const controller = new AbortController();
    this.signal = controller.signal;
    this.#handler = handler;
    handler.onConnect((reason) => controller.abort(reason));
  }

  /** Whether it has been given part of a reply. */
  get hasBegun(): boolean {
    return this.#passedChunks !== undefined;
  }

  /** Passes on what it doesn't have yet. */
  pass({ status, rawHeaders, statusText, chunks }: RawReply): void {
    if (this.signal.aborted) return;
    if (!this.hasBegun) this.#handler.onHeaders(status, rawHeaders, () => {}, statusText);
    for (const chunk of chunks.slice(this.#passedChunks)) this.#handler.onData(chunk);
    this.#passedChunks = chunks.length;
  }

  end({ reply, error }: Exchange): void {
    if (reply) this.pass(reply);
    if (this.signal.aborted) this.#handler.onError(this.signal.reason);
    else if (error !== undefined) this.#handler.onError(error);
    else this.#handler.onComplete([]);
  }
}
