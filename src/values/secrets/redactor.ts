import { isPlainObject, type Json, type JsonObject } from "../json.ts";
import { processWide } from "../process-wide.ts";
import { isDistinctive, isPlaceholder, kindOfName, looksGenerated, REDACTED } from "./credentials.ts";
import { redactByContext, redactEvident, type TextKind } from "./in-text.ts";
import { replacerOf } from "./replace-known.ts";

/** No shorter text is a credential that can be told from ordinary data. */
const MIN_SECRET_LENGTH = 8;
/** Encoded values that hold no text, and that a change would leave unreadable. */
const TAGS_WITHOUT_TEXT: ReadonlySet<unknown> = new Set(["Number", "BigInt", "Date", "Bytes", "File", "Stored"]);

/** The credentials met in settings and in model calls, which a subject may go on to repeat. */
const remembered = processWide("secrets", () => new Set<string>());

export function rememberSecret(secret: string): void {
  if (isDistinctive(secret)) remembered.add(secret);
}

/** A client's key may come from a vault or from code. One of a known format, as a JWT for each call is, needs no note. */
export function rememberKeysIn(headers: Readonly<Record<string, string>>): void {
  for (const [name, value] of Object.entries(headers)) {
    const key = kindOfName(name) === "secret" && value.replace(/^\w+ /, "");
    if (key && !remembered.has(key) && looksGenerated(key) && redactEvident(key, "data", () => {}) === key)
      rememberSecret(key);
  }
}

export function rememberedCount(): number {
  return remembered.size;
}

/** Whether a string or number under this name is a credential. */
export type IsSecretField = (value: string | number, name: string, parentName: string) => boolean;

/** A field named `password` or `secret` may be what the task is about, so its value must look the part too. */
const isSecretInData: IsSecretField = (value, name, parentName) => {
  if (typeof value !== "string" || value.length < MIN_SECRET_LENGTH) return false;
  const kind = kindOfName(name);
  if (kind === "suspect") return /headers$/i.test(parentName) && looksGenerated(value);
  if (kind === "ordinary") return false;
  if (/cookie$/i.test(name)) return value.split(/;\s*/).some(looksGenerated);
  return (
    looksGenerated(value) || (/pass|key/i.test(name) && /\d/.test(value) && !/\s/.test(value) && isDistinctive(value))
  );
};

/** Replaces credentials: those that it knows, wherever they stand, and those that show as such. */
export class Redactor {
  readonly #known: readonly string[];
  readonly #replaceKnown: (text: string) => string;
  readonly #onFound: (secret: string) => void;

  constructor(known: Iterable<string> = knownSecrets(), onFound: (secret: string) => void = () => {}) {
    this.#known = [...new Set([...known].flatMap(spellingsOf))];
    this.#replaceKnown = replacerOf(this.#known);
    this.#onFound = onFound;
  }

  /** Gives the same string when there is nothing to redact. */
  text(text: string, kind: TextKind = "data"): string {
    if (text.length < MIN_SECRET_LENGTH) return text;
    const clean = redactEvident(this.#replaceKnown(text), kind, this.#onFound);
    return this.#known.length > 0 && clean.includes("…") ? this.#withoutClipped(clean) : clean;
  }

  /** Redacts an encoded value or a record, and keeps its shape. Parts with nothing to redact are shared, not copied. */
  value<T>(value: T, isSecretField = isSecretInData): T {
    const any = (part: Json, name: string, parentName: string): Json => {
      if (typeof part === "string" || typeof part === "number")
        return this.#scalar(part, isSecretField(part, name, parentName));
      if (Array.isArray(part)) return list(part, name, parentName);
      if (!isPlainObject(part) || TAGS_WITHOUT_TEXT.has(part.$type)) return part;
      if (typeof part.$type !== "string") return fields(part as JsonObject, name);
      const inner = any(part.value as Json, name, parentName);
      if (inner === part.value) return part;
      // What is left of a URL or a RegExp may not parse, so it becomes text.
      return part.$type === "URL" || part.$type === "RegExp" ? String(inner) : { ...part, value: inner };
    };
    const list = (items: readonly Json[], name: string, parentName: string): Json => {
      // A Map's entry and a header are written as [name, value].
      const [first] = items;
      const isEntry = items.length === 2 && typeof first === "string" && kindOfName(first) !== "ordinary";
      const clean = items.map((item, at) =>
        isEntry && at === 1 ? any(item, first, name) : any(item, name, parentName),
      );
      return clean.every((item, at) => item === items[at]) ? items : clean;
    };
    const fields = (object: JsonObject, name: string): Json => {
      const clean = Object.entries(object).map(([key, field]) => [this.text(key), any(field, key, name)] as const);
      const isSame = clean.every(([key, field]) => Object.hasOwn(object, key) && field === object[key]);
      return isSame ? object : Object.fromEntries(clean);
    };
    return any(value as Json, "", "") as T;
  }

  #scalar(value: string | number, isSecret: boolean): Json {
    const text = String(value);
    if (isSecret && !isPlaceholder(text)) {
      this.#onFound(text);
      return REDACTED;
    }
    if (typeof value === "string") return this.text(value);
    return this.#known.includes(text) ? REDACTED : value;
  }

  /** A message may quote only the start or the end of a long value, beside an ellipsis. */
  #withoutClipped(text: string): string {
    return text.replace(/[\w+/.~-]{8,}/g, (part, at: number) => {
      const isClipped = text[at - 1] === "…" || text[at + part.length] === "…";
      return isClipped && this.#known.some((secret) => secret.includes(part)) ? REDACTED : part;
    });
  }
}

/** Whether an encoded value has anything to redact. */
export function holdsSecret(value: Json): boolean {
  return new Redactor().value(value) !== value;
}

/** As it is, in a URL, and in JSON that is itself a text. */
function spellingsOf(secret: string): string[] {
  return [secret, encodeURIComponent(Buffer.from(secret).toString()), JSON.stringify(secret).slice(1, -1)];
}

/** The credentials in the environment as it is now, and those that have been remembered. */
export function knownSecrets(): string[] {
  return [
    ...remembered,
    ...Object.entries(process.env).flatMap(([name, value = ""]) => secretsOfVariable(name, value)),
  ];
}

const variables = new Map<string, { value: string; secrets: string[] }>();

/** Its value, or what that holds, such as a URL's password. */
function secretsOfVariable(name: string, value: string): string[] {
  const seen = variables.get(name);
  if (seen?.value === value) return seen.secrets;
  const found: string[] = [];
  if (isSecretVariable(name, value)) found.push(value);
  else redactByContext(value, "data", (secret) => found.push(secret));
  const secrets = found.filter(isDistinctive);
  variables.set(name, { value, secrets });
  return secrets;
}

function isSecretVariable(name: string, value: string): boolean {
  const kind = name === "PWD" ? "ordinary" : kindOfName(name);
  // A base64 key may start with a slash too, but has no dot, dash or underscore.
  const isPath =
    /^(?:[.~]|[a-z]:\\)/i.test(value) || (value.startsWith("/") && (/[._-]/.test(value) || !looksGenerated(value)));
  if (kind === "ordinary" || isPath) return false;
  return kind === "secret" || looksGenerated(value);
}

/**
 * Redacts a text that is only read by people, such as an error's message. Each call reads the environment.
 *
 * @example redactMessage("401 for Bearer abc123def456") // "401 for Bearer [redacted]"
 */
export function redactMessage(text: string): string {
  return new Redactor().text(text, "message");
}
