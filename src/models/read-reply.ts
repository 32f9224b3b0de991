import { tryParseJson } from "../values/try-parse-json.ts";
import { findObjects, withFirstOfRepeatedKeys } from "./find-json.ts";
import { withoutReasoning } from "./reasoning.ts";

export type Parsed<T> = { value: T } | { problem: string };

export interface ReplyProblem {
  problem: string;
  /** The reply stops in the middle of its JSON or its thinking. */
  cutOff?: boolean;
}

const NO_JSON = "it holds no valid JSON object";
const STANDS_ALONE = /^\s*(```\w*\s*)?\{[\s\S]*\}\s*(```\s*)?$/;

/** Quoting changes spacing and escapes. */
const squeezed = (text: string) => text.replace(/[\s\\]+/g, "");

/**
 * Finds the answer in a reply: JSON that stands alone, in a code fence, in prose, or outside marked reasoning.
 * Nothing is repaired, and answers that disagree are no answer. Nor is JSON that prose only quotes from the `prompt`.
 */
export function readReply<T>(
  reply: string,
  read: (json: unknown) => Parsed<T>,
  same: (a: T, b: T) => boolean,
  prompt: string,
): { value: T } | ReplyProblem {
  if (reply.trim() === "") return { problem: "it is empty" };
  const answer = withoutReasoning(reply);
  if (answer === undefined) return { problem: "it ends before its thinking does", cutOff: true };
  const { objects, unclosed } = findObjects(answer);
  if (unclosed) return { problem: "it ends in the middle of a JSON object", cutOff: true };
  const candidates = objects.flatMap((text) => readObject(text, read));
  const answers = candidates.filter((candidate) => "value" in candidate);
  const failures = candidates.filter((candidate) => "problem" in candidate);
  const [first] = answers;
  if (!first) return { problem: failures.at(-1)?.problem ?? NO_JSON };
  if (!STANDS_ALONE.test(answer) && objects.every((text) => squeezed(prompt).includes(squeezed(text))))
    return { problem: "its only JSON is quoted from the text that it was given" };
  // An invalid object with the answer's fields is a second answer, not an aside, and may be the one that was meant.
  const rival = failures.find(({ keys }) => first.keys.every((key) => keys.includes(key)));
  if (rival) return { problem: rival.problem };
  const agree = answers.every(({ value }) => same(first.value, value));
  return agree ? { value: first.value } : { problem: "it holds answers that disagree" };
}

function readObject<T>(text: string, read: (json: unknown) => Parsed<T>): (Parsed<T> & { keys: string[] })[] {
  const json = tryParseJson(text) as object | undefined;
  if (!json) return [{ problem: NO_JSON, keys: text.match(/(?<=")[^"]+(?="\s*:)/g) ?? [] }];
  return [json, ...withFirstOfRepeatedKeys(text)].map((one) => ({ ...read(one), keys: Object.keys(one) }));
}
