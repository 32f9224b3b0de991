/** What a failed request means for what to do next. */
export type FaultKind =
  "rate-limit" | "transient" | "unreachable" | "bad-key" | "unknown-model" | "quota" | "context-overflow" | "other";

export interface Fault {
  readonly kind: FaultKind;
  readonly status?: number | undefined;
  readonly retryAfterMs?: number | undefined;
}
