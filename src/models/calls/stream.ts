import { finishReasonOf, type Part, type Reply, unlessFailed } from "./reply.ts";

/** What `doStream` resolves to. */
export interface Streaming {
  readonly stream: ReadableStream<Part>;
  readonly response?: { readonly headers?: unknown };
}

/** Parts that come before the model has said anything. */
const PREAMBLE = /^(stream-start|response-metadata|raw|text-start|reasoning-start)$/;
const WHOLE_PARTS = /^(tool-call|tool-result|file|source)$/;

/**
 * Passes a provider's stream on to the application, and keeps its parts. The source is read as fast as it
 * comes, so that a slow reader holds no slot. The application gets its stream with the first real part, so an
 * attempt that fails before then can be retried unseen.
 */
export class Relay {
  /** Resolves when there is something to read. */
  readonly opened: Promise<Streaming>;
  readonly #wantsRaw: boolean;
  #open!: (streaming: Streaming) => void;
  #output: ReadableStreamDefaultController<Part> | undefined;
  #cancelled = false;
  #errorPart: Part | undefined;
  /** Those of the latest attempt. */
  headers: unknown;

  /** `wantsRaw` says whether the application asked for the provider's raw chunks, or only we did. */
  constructor(wantsRaw = false) {
    this.#wantsRaw = wantsRaw;
    this.opened = new Promise((resolve) => {
      this.#open = resolve;
    });
  }

  get begun(): boolean {
    return this.#output !== undefined;
  }

  /** Reads one attempt to its end, and throws if it breaks. The "finish" part is held back until `close`. */
  async read(source: Streaming): Promise<Part[]> {
    const parts: Part[] = [];
    this.headers = source.response?.headers;
    for await (const part of source.stream) {
      if (part.type === "error") {
        if (this.begun) this.#errorPart = part;
        throw part.error;
      }
      if (!this.begun && !PREAMBLE.test(part.type) && part.type !== "finish") this.#begin(source, parts);
      if (part.type !== "finish") this.#pass(part);
      parts.push(part);
    }
    const finish = parts.findLast((part) => part.type === "finish");
    if (finish) unlessFailed(finish as Pick<Reply, "finishReason">);
    if (!finish || endedEarly(finish)) throw new Error("the stream ended before the reply was complete");
    return parts;
  }

  /** Lets the application see the end, once the call has been accounted for. Parts from the cache all come now. */
  close(parts: readonly Part[]): void {
    if (!this.begun) this.#begin({}, parts);
    for (const part of parts) if (part.type === "finish") this.#pass(part);
    if (!this.#cancelled) this.#output?.close();
  }

  /** Breaks the application's stream in the way that the provider's broke. */
  break(error: unknown): void {
    if (this.#errorPart) {
      this.#pass(this.#errorPart);
      this.close([]);
    } else this.#output?.error(error);
  }

  #begin(source: Partial<Streaming>, preamble: readonly Part[]): void {
    const stream = new ReadableStream<Part>({
      start: (controller) => {
        this.#output = controller;
      },
      cancel: () => {
        this.#cancelled = true;
      },
    });
    for (const part of preamble) if (part.type !== "finish") this.#pass(part);
    this.#open({ ...source, stream });
  }

  #pass(part: Part): void {
    if (!this.#cancelled && (this.#wantsRaw || part.type !== "raw")) this.#output?.enqueue(part);
  }
}

/** Providers add a "finish" part of their own when the connection closes. Each specification marks it differently. */
function endedEarly(finish: Part): boolean {
  const { finishReason } = finish as Pick<Reply, "finishReason">;
  if (typeof finishReason === "object" && finishReason.unified === "other") return !finishReason.raw;
  return /^(unknown|interrupted)$/.test(finishReasonOf({ finishReason }) ?? "");
}

/** The reply that a stream's parts add up to. */
export function assemble(parts: readonly Part[], headers?: unknown): Reply {
  const content: Part[] = [];
  const texts = new Map<unknown, { type: string; text: string }>();
  for (const part of parts) {
    if (WHOLE_PARTS.test(part.type)) content.push(part);
    if (part.type === "text-end") texts.delete(part.id);
    if (part.type !== "text-delta") continue;
    const text = texts.get(part.id) ?? { type: "text", text: "" };
    if (!texts.has(part.id)) content.push(text);
    texts.set(part.id, text);
    text.text += part.delta;
  }
  const modelId = parts.findLast((part) => part.type === "response-metadata" && part.modelId)?.modelId as string;
  // Each raw chunk repeats the served model and the service tier.
  const body = parts.findLast((part) => part.type === "raw")?.rawValue;
  const [start, finish] = ["stream-start", "finish"].map((type) => parts.findLast((part) => part.type === type));
  return { ...start, ...finish, content, response: { modelId, headers, body } };
}
