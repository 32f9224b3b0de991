// How agreement with labels reads in every report.

import type { Interval } from "../evaluation/aggregate.ts";
import { GOOD_KAPPA } from "../runlog/agreement.ts";
import { formatInterval, formatNumber } from "./format.ts";

/** A kappa just short of the usual bar never reads as meeting it. */
export function formatKappa(kappa: number | null): string {
  if (kappa === null) return formatNumber(kappa);
  return (kappa < GOOD_KAPPA - 1e-9 ? Math.min(kappa, GOOD_KAPPA - 0.001) : kappa).toFixed(3);
}

export function kappaWithInterval(kappa: number | null | undefined, interval?: Interval | null): string | undefined {
  if (kappa == null) return undefined;
  return formatKappa(kappa) + (interval ? ` (${formatInterval(interval, (end) => end.toFixed(2))})` : "");
}

/** Plain kappa or, for continuous scores, the quadratic one. */
export function describeKappa(figures: {
  kappa: number | null;
  interval?: Interval | null;
  quadraticKappa?: number | null;
}): string {
  const { kappa, interval, quadraticKappa } = figures;
  if (kappa === null && quadraticKappa != null) return `quadratic kappa ${kappaWithInterval(quadraticKappa)}`;
  return `kappa ${kappaWithInterval(kappa, interval) ?? "undefined"}`;
}
