// The formats of vendors' tokens and of private keys come from secretlint. Its engine is asynchronous and reads files,
// so its rules are called directly.

import { createRequire } from "node:module";
import type * as TokenRules from "./token-rules.ts";

/** One obeys comments in the text. The others report a whole URL, of which only the password is secret. */
const UNUSED_RULE = /-(?:filter-comments|basicauth|database-connection-string)$/;
/** Every format has such a stretch, and prose rarely does. */
const LONG_WORD = /[\w+/=.-]{20}/;

type Details = Readonly<Record<string, unknown>>;
type Scanner = { file(source: { content: string }): void };

let reported: Details[] = [];
let scanners: Scanner[] | undefined;

function createScanners(): Scanner[] {
  const { rules } = createRequire(import.meta.url)("#token-rules") as typeof TokenRules;
  // A report's range is off in some rules, so the token is taken from the details of its message.
  const context = {
    createTranslator: () => (_id: string, details: Details) => details,
    report: ({ message }: { message: Details }) => reported.push(message),
  };
  return rules
    .filter(({ meta }) => !UNUSED_RULE.test(meta.id))
    .map((rule) => rule.create(context as never, {}) as Scanner);
}

/** The tokens of a known format in a text. */
export function tokensIn(content: string): string[] {
  if (!LONG_WORD.test(content)) return [];
  scanners ??= createScanners();
  reported = [];
  for (const scanner of scanners) scanner.file({ content });
  // "xoxb-your-token-goes-here" has a format's shape too.
  const isToken = (detail: unknown): detail is string =>
    typeof detail === "string" && LONG_WORD.test(detail) && /[A-Z\d]/.test(detail);
  return reported.flatMap((details) => Object.values(details).filter(isToken));
}
