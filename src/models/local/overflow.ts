import { PlumblineError } from "../../evaluation/errors.ts";
import { count } from "../../values/text.ts";

/** Raised in place of dropping part of the text, which the engine would do without a word. */
export class ContextOverflowError extends PlumblineError {
  override readonly name = "ContextOverflowError";

  constructor(tokens: number, contextSize: number) {
    super(
      `A text of ${count(tokens, "token")} doesn't fit the local model's context of ${count(contextSize, "token")}. Shorten it, raise "contextSize", or use a model with a longer context.`,
      { code: "context-overflow", data: { tokens, contextSize } },
    );
  }
}
