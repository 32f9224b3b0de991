import type { MetricComparison } from "../../runlog/comparison.ts";

/** What a comparison holds samples to. Two judges' scores mean different things, so those are held to the labels. */
export function basisOf({ kind, before, kappa }: MetricComparison): "mean" | "category" | "label" {
  if (before === null && kappa) return "label";
  return kind === "category" ? "category" : "mean";
}
