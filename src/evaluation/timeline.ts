/** Something that took time in a trial: a model call, a turn of a conversation, or a span of its trace. */
export interface TimelineEntry {
  readonly name: string;
  readonly kind: "model" | "tool" | "simulator" | "other";
  /** From the start of the trial. */
  readonly startMs: number;
  readonly durationMs: number;
  /** How many entries it lies within. Each follows the one that holds it. Default 0. */
  readonly depth?: number;
  readonly error?: string;
}
