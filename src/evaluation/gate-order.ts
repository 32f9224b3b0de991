import type { Gate } from "./gate.ts";

/** The same entries by metric name, reordered: those of failed gates, then those of other gates, then the rest. */
export function gatedFirst<T>(
  metrics: Readonly<Record<string, T>>,
  results: readonly { readonly gate: Gate; readonly passed: boolean }[],
): Record<string, T> {
  const rank = (name: string): number =>
    Math.min(2, ...results.filter(({ gate }) => gate.metric === name).map(({ passed }) => Number(passed)));
  return Object.fromEntries(Object.entries(metrics).sort(([a], [b]) => rank(a) - rank(b)));
}
