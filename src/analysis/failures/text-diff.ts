import { structuredPatch } from "diff";
import type { TextDiff } from "../../runlog/comparison.ts";
import { looksGenerated, REDACTED } from "../../values/secrets/credentials.ts";
import { redactMessage } from "../../values/secrets/redactor.ts";

const MAX_LINES = 60;
/** A prompt's paragraph is often one line. Past this length it is compared sentence by sentence, and then in parts. */
const MAX_LINE_LENGTH = 200;
/** Texts that differ in more lines than this have little in common, and would be slow to compare. */
const MAX_EDITS = 1000;

/** The lines that differ, with `context` lines on each side and keys blanked. Undefined if none do, or too many. */
export function diffTexts(name: string, before: string, after: string, context = 1): TextDiff | undefined {
  const [from = "", to = ""] = [before, after].map((text) => `${linesOf(withoutSecrets(text)).join("\n")}\n`);
  const patch = structuredPatch("", "", from, to, "", "", { context, maxEditLength: MAX_EDITS });
  const lines = patch?.hunks.flatMap((hunk, at) => (at > 0 ? ["…", ...hunk.lines] : hunk.lines)) ?? [];
  if (lines.length === 0) return undefined;
  return { name, lines: lines.slice(0, MAX_LINES), leftOut: Math.max(0, lines.length - MAX_LINES) };
}

/** A file may hold a key and nothing else. */
export function withoutSecrets(text: string): string {
  return looksGenerated(text.trim()) ? REDACTED : redactMessage(text);
}

function linesOf(text: string): string[] {
  const parts = new RegExp(`.{1,${MAX_LINE_LENGTH}}(?: |$)|.{${MAX_LINE_LENGTH}}`, "gsu");
  return text
    .replace(/\r?\n$/, "")
    .split(/\r?\n/)
    .flatMap((line) => (line.length > MAX_LINE_LENGTH ? line.split(/(?<=[.!?]) |(?<=[。！？])/) : line))
    .flatMap((line) => (line.length > MAX_LINE_LENGTH ? (line.match(parts) ?? []) : line));
}
