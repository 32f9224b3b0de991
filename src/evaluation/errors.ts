import { types } from "node:util";
import { redactMessage } from "../values/secrets/redactor.ts";
import { clip, preview } from "../values/text.ts";

const PLUMBLINE_ERROR = Symbol.for("plumbline.error");

export interface PlumblineErrorOptions extends ErrorOptions {
  /** A stable name for the kind of fault, such as "damaged-log". Programs test this, never the message. */
  code?: string;
  /** The facts behind the message, such as a path and a line. */
  data?: Readonly<Record<string, unknown>>;
}

/** The base of every error that plumbline raises on purpose. Its message says what, where and how to fix. */
export class PlumblineError extends Error {
  override readonly name: string = "PlumblineError";
  readonly code: string;
  declare readonly data: Readonly<Record<string, unknown>>;

  constructor(message: string, { code = "failed", data = {}, ...options }: PlumblineErrorOptions = {}) {
    // A message may quote an argument or a sample.
    super(redactMessage(message), options);
    this.code = code;
    // Not enumerable, or an uncaught error would print its facts a second time.
    Object.defineProperty(this, "data", { value: data });
    Object.defineProperty(this, PLUMBLINE_ERROR, { value: true });
  }

  /** Like `instanceof`, but holds when two copies of the package are installed. */
  static is(error: unknown): error is PlumblineError {
    return typeof error === "object" && error !== null && PLUMBLINE_ERROR in error;
  }
}

/** The request can't give a trustworthy result, so nothing was run. */
export class RefusalError extends PlumblineError {
  override readonly name = "RefusalError";

  constructor(message: string, options?: PlumblineErrorOptions) {
    super(message, { code: "refused", ...options });
  }
}

/** Something thrown, as it is kept in a record. */
export interface ErrorRecord {
  name: string;
  message: string;
  /** The `code` of the error, when it has one as text. */
  code?: string;
  /** The first stack frame in the user's code: `file:line:column`. */
  at?: string;
  /** The model's reply that could not be read. Taken from the error's `reply` property. */
  reply?: string;
}

const MAX_MESSAGE_LENGTH = 2000;
const MAX_REPLY_LENGTH = 20_000;
const MAX_SECRET_LENGTH = 12_000;
const PACKAGE_CODE = new URL(".", import.meta.url);

/** Describes anything thrown. Only the name, message and place are kept: providers' errors carry headers. */
export function describeError(thrown: unknown): ErrorRecord {
  try {
    if (!types.isNativeError(thrown) && !(thrown instanceof Error)) {
      const { message } = Object(thrown) as { message?: unknown };
      const text =
        typeof message === "string" ? message : `threw ${preview(withoutNested(thrown), MAX_MESSAGE_LENGTH)}`;
      return { name: "Error", message: keptMessage(text) };
    }
    const { code, reply } = thrown as { code?: unknown; reply?: unknown };
    const at = userFrame(thrown.stack);
    return {
      name: String(thrown.name),
      message: keptMessage(String(thrown.message)),
      ...(typeof code === "string" && { code }),
      ...(at && { at }),
      ...(typeof reply === "string" && { reply: keptMessage(reply, MAX_REPLY_LENGTH) }),
    };
  } catch {
    return { name: "Error", message: "threw a value that can't be read" };
  }
}

/** Redacted before it is cut, since a part of a credential isn't recognised. */
function keptMessage(text: string, length = MAX_MESSAGE_LENGTH): string {
  return clip(redactMessage(text.slice(0, length + MAX_SECRET_LENGTH)), length);
}

/** A thrown object is often a provider's raw response, so only its status and code are shown. */
function withoutNested(thrown: unknown): unknown {
  if (typeof thrown !== "object" || thrown === null) return thrown;
  return Object.fromEntries(
    Object.entries(thrown).filter(
      ([key, value]) => /^(status|code|name|type|reason|error)/i.test(key) && typeof value !== "object",
    ),
  );
}

/** "message (file:line:column)", for a sentence about something thrown. */
export function errorText({ name, message, at }: ErrorRecord): string {
  return `${/^(Error|RefusalError|PlumblineError|MeasurementError|OutputError)$/.test(name) ? "" : `${name}: `}${message}${at ? ` (${at})` : ""}`;
}

function userFrame(stack: string | undefined): string | undefined {
  const ownFolder = decodeURI(PACKAGE_CODE.pathname);
  for (const [, inBrackets, bare] of stack?.matchAll(/^\s+at (?:.*? \((.+:\d+:\d+)\)|(?:async )?(.+:\d+:\d+))$/gm) ??
    []) {
    const frame = inBrackets ?? bare ?? "";
    const place = (frame.startsWith("file://") ? decodeURI(frame.slice("file://".length)) : frame).replaceAll(
      "\\",
      "/",
    );
    if (place.startsWith("node:") || place.includes("/node_modules/") || `/${place}`.includes(ownFolder)) continue;
    return place.replace(/^\/(?=[a-z]:)/i, "").replace(`${process.cwd().replaceAll("\\", "/")}/`, "");
  }
  return undefined;
}
