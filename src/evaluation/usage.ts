/** What some model calls consumed. An unknown figure is null, never 0. */
export interface Usage {
  calls: number;
  inputTokens: number | null;
  outputTokens: number | null;
  /** In US dollars. Null when any call's price is unknown. */
  cost: number | null;
  /** How many of `calls` the cache answered. Those cost nothing. */
  cachedCalls?: number;
  /** The model ids that the provider reported serving, sorted. */
  models?: string[];
}

export const noUsage = (): Usage => ({ calls: 0, inputTokens: 0, outputTokens: 0, cost: 0 });

/** `calls` are those known of. What they, or any others, consumed is not. */
export const unknownUsage = (calls: number): Usage => ({ calls, inputTokens: null, outputTokens: null, cost: null });

const plus = (a: number | null, b: number | null): number | null => (a === null || b === null ? null : a + b);

export function addUsage(a: Usage | undefined, b: Usage): Usage {
  if (!a) return b;
  const cachedCalls = (a.cachedCalls ?? 0) + (b.cachedCalls ?? 0);
  const hasNewModel = b.models?.some((model) => !a.models?.includes(model));
  const models = hasNewModel ? [...new Set([...(a.models ?? []), ...(b.models ?? [])])].sort() : a.models;
  return {
    calls: a.calls + b.calls,
    inputTokens: plus(a.inputTokens, b.inputTokens),
    outputTokens: plus(a.outputTokens, b.outputTokens),
    cost: plus(a.cost, b.cost),
    ...(cachedCalls > 0 && { cachedCalls }),
    ...(models && { models }),
  };
}
