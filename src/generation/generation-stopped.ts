/** Something that ends a generation at once. What was accepted before it is kept. */
export class GenerationStopped extends Error {
  readonly code: string;

  constructor(code: string, message: string, cause?: unknown) {
    super(message, { cause });
    this.code = code;
  }
}
