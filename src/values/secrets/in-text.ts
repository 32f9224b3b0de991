// Finds the credentials that a text gives away by their format, or by what stands before them.

import { isDistinctive, isPlaceholder, kindOfName, looksGenerated, REDACTED } from "./credentials.ts";
import { replacerOf } from "./replace-known.ts";
import { tokensIn } from "./token-formats.ts";

/**
 * `data` is what is measured, such as an output, so it is rewritten only on strong evidence. A `message`, such as an
 * error or a diff, is only read by people, so a doubtful value is redacted too.
 */
export type TextKind = "data" | "message";

interface Pattern {
  /** Matches the credential alone. */
  readonly regExp: RegExp;
  isSecret(value: string, kind: TextKind, groups: Record<string, string | undefined>): boolean;
}

const isLikelyKey = (value: string, kind: TextKind): boolean =>
  looksGenerated(value) || (kind === "message" && isDistinctive(value));

const PATTERNS: readonly Pattern[] = [
  // A URL's password. One that repeats the user's name is a default, as in postgres:postgres@localhost.
  {
    regExp: /(?<=:\/\/(?<user>[^\s/:@]{0,256}):)[^\s/"'<>]{1,256}(?=@)/g,
    isSecret: (value, _kind, { user }) => value !== user && !isPlaceholder(value),
  },
  { regExp: /(?<=\b[Bb]earer )[\w.~+/=-]{8,}/g, isSecret: isLikelyKey },
  {
    regExp: /(?<=\bBasic )[a-zA-Z\d+/]{8,}={0,2}/g,
    isSecret: (value) => looksGenerated(value) || /^[ -9;-~]+:[ -~]+$/.test(Buffer.from(value, "base64").toString()),
  },
  // The prefixes of model providers' keys, which gateways imitate at any length, and JSON Web Tokens.
  {
    regExp:
      /(?<![\w-])(?:(?:sk|gsk|xai|hf|pplx)[-_][\w*-]{12,}|(?<![+/])AIza[\w-]{20,}|eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,})/g,
    isSecret: isLikelyKey,
  },
  // What a server echoes when it refuses a key: "Incorrect API key provided: …".
  { regExp: /(?<=\bAPI key[ a-z]{0,20}(?::| is) ["']?)[\w~+/=*-]{8,}/gi, isSecret: isLikelyKey },
  // A named value in JSON, code, a header, a query or a connection string.
  {
    regExp:
      /(?<=(?<lead>[?&;]?)(?<name>[\w-]{3,64})\\?["']? ?[:=] ?(?<quote>\\?["'`])?)[^\s"'`\\&;,(){}[\]<>:=]{1,4096}={0,2}(?![^\s"'`\\&;,)}\]<>:=])/g,
    isSecret: isNamedSecret,
  },
];

function isNamedSecret(value: string, kind: TextKind, { lead, name = "", quote }: Record<string, string | undefined>) {
  const nameKind = kindOfName(name);
  if (nameKind === "ordinary" || isPlaceholder(value)) return false;
  if (nameKind === "suspect") return (kind === "message" || Boolean(lead)) && looksGenerated(value);
  const isCode = !quote && /^[a-z_$][\w$]*(?:\.[a-z_$][\w$]*)+$/i.test(value);
  if (looksGenerated(value)) return !isCode || value.length > 40;
  // In a query, a connection string or quotes, even a short word is the value itself.
  return kind === "message" ? Boolean(lead || quote) || (!isCode && isDistinctive(value)) : lead === ";" && !isCode;
}

/** Some pattern may match. Most texts have none of these, and are spared the rest. */
const CUE =
  /:\/\/|bearer |basic |(?:sk|xai|hf|pplx)[-_]|AIza|eyJ|API key|(?:key|token|secret|pass|pwd|auth|sig|cred|cookie)[\w-]{0,20}\\?["']? ?[:=]/i;

/** Replaces each credential that shows as one, and tells `onFound` of it. */
export function redactEvident(text: string, kind: TextKind, onFound: (secret: string) => void): string {
  const tokens = tokensIn(text);
  for (const token of tokens) onFound(token);
  return redactByContext(tokens.length > 0 ? replacerOf(tokens)(text) : text, kind, onFound);
}

/** The same, for those that show by what stands before them. */
export function redactByContext(text: string, kind: TextKind, onFound: (secret: string) => void): string {
  if (!CUE.test(text)) return text;
  let clean = text;
  for (const { regExp, isSecret } of PATTERNS) {
    clean = clean.replace(regExp, (value: string, ...rest: unknown[]) => {
      if (!isSecret(value, kind, Object(rest.at(-1)))) return value;
      onFound(value);
      return REDACTED;
    });
  }
  return clean;
}
