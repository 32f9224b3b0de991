/** Something that took time in a trial: a model call, a turn of a conversation, or a span of its trace. */
export interface TimelineEntry {
  readonly name: string;
  readonly kind: "model" | "tool" | "turn" | "simulator" | "other";
  /** From the start of the trial. */
  readonly startMs: number;
  readonly durationMs: number;
  /** How many entries it lies within. Each follows the one that holds it. Default 0. */
  readonly depth?: number;
  readonly error?: string;
  /** Of a model call in this process, where the provider reported them. */
  readonly inputTokens?: number | undefined;
  readonly outputTokens?: number | undefined;
}

/** A sample's field of this name that holds anything else is ordinary metadata. */
export function isTimeline(value: unknown): value is readonly TimelineEntry[] {
  const isEntry = ({ name, startMs, durationMs }: Partial<TimelineEntry>) =>
    typeof name === "string" && Number.isFinite(startMs) && Number.isFinite(durationMs);
  return Array.isArray(value) && value.length > 0 && value.every((entry) => isEntry(Object(entry)));
}
