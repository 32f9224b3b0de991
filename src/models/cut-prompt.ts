// Some servers, such as Ollama, cut a prompt down to their context and answer as if they had read it all. The only
// sign is the number of input tokens that they report.
import { PlumblineError } from "../evaluation/errors.ts";
import { count } from "../values/text.ts";

/** No context is smaller, so a lower count is a server that doesn't count properly. */
const MIN_CONTEXT = 500;
/** A word, or a few characters of a script without spaces. Tokenisers spend a token or more on nearly every one. */
const WORD = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]{1,4}|[\p{L}\p{N}][\p{L}\p{M}\p{N}'’_-]{0,15}/gu;
const MIN_TOKENS_PER_WORD = 0.8;

/** Whether `text` can't have come to as few as `inputTokens`. */
export function wasCut(text: string, inputTokens: number | null): boolean {
  if (inputTokens === null || inputTokens < MIN_CONTEXT) return false;
  return inputTokens < (text.match(WORD)?.length ?? 0) * MIN_TOKENS_PER_WORD;
}

/** Whether a count is just what a full context would give: a power of two from 2,048, or one less. */
export function isUsualContextSize(inputTokens: number | null): boolean {
  return (
    inputTokens !== null &&
    [inputTokens, inputTokens + 1].some((size) => size >= 2048 && Number.isInteger(Math.log2(size)))
  );
}

export class CutPromptError extends PlumblineError {
  override readonly name = "ContextOverflowError";

  constructor(model: string, characters: number, inputTokens: number) {
    super(
      `${model} read only ${count(inputTokens, "token")} of a prompt of ${count(characters, "character")}, so its server cut the prompt. Raise the server's context length (for Ollama, OLLAMA_CONTEXT_LENGTH), or shorten the text.`,
      { code: "context-overflow", data: { model, characters, inputTokens } },
    );
  }
}
