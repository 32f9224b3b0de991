/** What some model calls consumed. An unknown figure is null, never 0. */
export interface Usage {
  calls: number;
  inputTokens: number | null;
  outputTokens: number | null;
  /** In US dollars. Null when any call's price is unknown. */
  cost: number | null;
  /** How many of `calls` the cache answered. Those cost nothing. */
  cachedCalls?: number;
  /** What the cached calls cost when they were made. */
  savedCost?: number | null;
  /** Some of a trial's calls may have been counted for another trial, or for none. */
  unattributed?: true;
  /** The plain functions whose replies couldn't be reused, for want of a `modelId`. */
  withoutModelId?: string[];
  /** How many verdicts were taken from another trial or run. They aren't among `calls`. */
  reusedVerdicts?: number;
  /** The model ids that the provider reported serving, sorted. */
  models?: string[];
  /** The sampling settings, such as "temperature", that a provider didn't apply, sorted. */
  droppedSettings?: string[];
}

export const noUsage = (): Usage => ({ calls: 0, inputTokens: 0, outputTokens: 0, cost: 0 });

/** `calls` are those known of. What they, or any others, consumed is not. */
export const unknownUsage = (calls: number): Usage => ({ calls, inputTokens: null, outputTokens: null, cost: null });

const plus = (a: number | null, b: number | null): number | null => (a === null || b === null ? null : a + b);

function union(a: string[] | undefined, b: string[] | undefined): string[] | undefined {
  return b?.some((name) => !a?.includes(name)) ? [...new Set([...(a ?? []), ...b])].sort() : a;
}

const savedCostOf = ({ savedCost = 0 }: Usage): number | null => savedCost;

/** The usage of the same calls when the cache answers them. */
export function asCached(usage: Usage): Usage {
  return { ...usage, cost: 0, cachedCalls: usage.calls, savedCost: usage.cost };
}

/** Usage as gates and evaluators judge it: the cache makes a run cheaper, but not the feature. */
export function atOriginalCost(usage: Usage): Usage {
  const { savedCost: _, ...rest } = usage;
  return { ...rest, cost: plus(usage.cost, savedCostOf(usage)) };
}

export function addUsage(a: Usage | undefined, b: Usage): Usage {
  if (!a) return b;
  const cachedCalls = (a.cachedCalls ?? 0) + (b.cachedCalls ?? 0);
  const reusedVerdicts = (a.reusedVerdicts ?? 0) + (b.reusedVerdicts ?? 0);
  const models = union(a.models, b.models);
  const droppedSettings = union(a.droppedSettings, b.droppedSettings);
  const withoutModelId = union(a.withoutModelId, b.withoutModelId);
  return {
    calls: a.calls + b.calls,
    inputTokens: plus(a.inputTokens, b.inputTokens),
    outputTokens: plus(a.outputTokens, b.outputTokens),
    cost: plus(a.cost, b.cost),
    ...(cachedCalls > 0 && { cachedCalls, savedCost: plus(savedCostOf(a), savedCostOf(b)) }),
    ...((a.unattributed ?? b.unattributed) && { unattributed: true }),
    ...(withoutModelId && { withoutModelId }),
    ...(reusedVerdicts > 0 && { reusedVerdicts }),
    ...(models && { models }),
    ...(droppedSettings && { droppedSettings }),
  };
}
