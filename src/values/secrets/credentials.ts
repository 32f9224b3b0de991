// What makes a value a credential: the name that it stands under, and how it looks.

export const REDACTED = "[redacted]";

const OWNERS =
  "api|access|secret|private|auth|bearer|refresh|bot|subscription|signing|encryption|master|admin|account|license|" +
  "aws|azure|google|gemini|openai|anthropic|github|gitlab|slack|stripe|npm|(?<![a-z])(?:gh|hf)";
const SECRET_NAME = new RegExp(
  [
    `(?:${OWNERS})_?(?:key|token)s?$`,
    "^(?:(?:session|id)_?)?token$",
    "(?:secret|password|passwd|passphrase|credential)s?$",
    "(?:db|database|pg|mysql|redis|smtp|mail|proxy|auth|admin|user)_?(?:pass|pwd)$",
    "authorization$|^(?:set_)?cookie$",
  ].join("|"),
);
const SUSPECT_NAME =
  /(?:^|_)(?:apikey|key|token|secret|password|pass|pwd|auth|pat|sig|signature|cookie|header)s?(?:_|$)/;
/** Keys and tokens that address data, and names that only describe a credential. */
const ORDINARY_NAME =
  /(?:routing|cache|partition|sort|foreign|idempotency|public|object|page|stop)_(?:key|token)|_(?:id|name|file|path|url|sha|hash|version)$/;

const PLACEHOLDER = /^(?:[$<{%[].*[>}%\]]|\$\w+|[*x.•]+|(?:your|my)?[-_]?(?:pass(?:word|wd)?|pwd|secret))$/i;
const UUID = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/i;

/** `secret` always names a credential (`apiKey`, `DB_PASSWORD`). `suspect` may (`key`, `FIRST_PASS`). */
export type NameKind = "secret" | "suspect" | "ordinary";

export function kindOfName(name: string): NameKind {
  if (!/key|token|secret|pass|pwd|auth|pat|sig|cred|cookie|header/i.test(name)) return "ordinary";
  const words = name
    .replace(/([a-z\d])([A-Z])/g, "$1_$2")
    .replace(/[-. ]/g, "_")
    .toLowerCase();
  if (SECRET_NAME.test(words)) return "secret";
  return SUSPECT_NAME.test(words) && !ORDINARY_NAME.test(words) ? "suspect" : "ordinary";
}

/** Whether a property of this name holds a credential or headers. */
export function isSecretKey(key: string): boolean {
  return kindOfName(key) === "secret" || /headers$/i.test(key);
}

/** Whether it stands for a credential without being one: `${PASSWORD}`, `<token>`, `****`. */
export function isPlaceholder(value: string): boolean {
  return value === "" || value.includes(REDACTED) || PLACEHOLDER.test(value);
}

/** Whether a machine made it up, as it does keys. Words, slugs, dates and numbers don't look so. */
export function looksGenerated(value: string): boolean {
  if (/\s/.test(value) || isPlaceholder(value)) return false;
  return UUID.test(value) || hasMixedRun(value);
}

function hasMixedRun(value: string): boolean {
  for (const [run] of value.matchAll(/[a-z\d]+/gi)) if (run.length >= 12 && isMixed(run)) return true;
  return false;
}

function isMixed(run: string): boolean {
  if (/\d/.test(run)) return /[a-z]/i.test(run);
  const capitals = run.replace(/[a-z]/g, "").length / run.length;
  return run.length >= 16 && capitals > 0.3 && capitals < 0.7;
}

/** Whether it can be searched for without matching ordinary text, as "postgres" or "not-needed" would. */
export function isDistinctive(value: string): boolean {
  if (isPlaceholder(value)) return false;
  return value.length >= 12 || (value.length >= 8 && /\d/.test(value) && /[a-z]/i.test(value));
}
