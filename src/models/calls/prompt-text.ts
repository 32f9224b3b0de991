import type { Step } from "../../execution/step.ts";
import { isPlainObject } from "../../values/json.ts";

/** A single character is in any prompt. */
const MIN_INPUT_LENGTH = 2;

/** What a model was sent, as evidence of the trial that it was sent for. */
export class PromptText {
  readonly #prompt: unknown;
  #text: string | undefined;

  constructor(prompt: unknown) {
    this.#prompt = prompt;
  }

  /** Whether it quotes the longest text of the step's input, leaving out the texts that `other` has too. */
  holdsInputOf(step: Step | undefined, other?: Step): boolean {
    const shared = inputTexts(other);
    const wanted = inputTexts(step).find((text) => !shared.includes(text));
    if (wanted === undefined) return false;
    this.#text ??= stringsIn(this.#prompt).join("\n");
    const text = this.#text;
    for (let at = text.indexOf(wanted); at >= 0; at = text.indexOf(wanted, at + 1))
      if (!splitsWord(text, at) && !splitsWord(text, at + wanted.length)) return true;
    return false;
  }
}

const splitsWord = (text: string, at: number): boolean => at > 0 && /^[a-z\d]{2}$/i.test(text.slice(at - 1, at + 1));

/** Longest first. */
function inputTexts(step: Step | undefined): string[] {
  return stringsIn(step?.options.trial?.encodedInput)
    .map((text) => text.trim())
    .filter((text) => text.length >= MIN_INPUT_LENGTH)
    .sort((a, b) => b.length - a.length);
}

function stringsIn(value: unknown, seen = new Set<unknown>()): string[] {
  if (typeof value === "string") return [value];
  if (!(Array.isArray(value) || isPlainObject(value)) || seen.has(value)) return [];
  seen.add(value);
  return Object.values(value).flatMap((part) => stringsIn(part, seen));
}
