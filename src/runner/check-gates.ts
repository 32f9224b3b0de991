import { whyNeverPasses } from "../analysis/gates/samples-to-pass.ts";
import { declaredMetrics } from "../evaluation/check-definition.ts";
import type { Definition } from "../evaluation/definition.ts";
import { RefusalError } from "../evaluation/errors.ts";
import { describeGate, isThresholdGate } from "../evaluation/gate.ts";
import type { CheckedDataset } from "./samples/checked-dataset.ts";
import { clustersOf } from "./samples/draw-order.ts";

/** Refuses a gate that the declared metrics show can never be judged, before any call is paid for. */
export function checkGates(definition: Definition): void {
  const specs = declaredMetrics(definition);
  for (const gate of definition.gates) {
    if (isThresholdGate(gate) && gate.statistic === "kappa" && specs[gate.metric]?.continuous)
      throw new RefusalError(
        `The gate "${describeGate(gate)}" of "${definition.name}" can't be judged: the scores are continuous, so exact agreement means nothing. Use quadraticKappa, or score on a few levels.`,
        { code: "invalid-gate", data: { gate } },
      );
  }
}

/** Refuses a gate on a bound that even a perfect run of the whole dataset would miss. */
export function checkDatasetSize(definition: Definition, dataset: CheckedDataset): void {
  const bounded = definition.gates.filter(isThresholdGate).filter(({ bound }) => bound);
  if (bounded.length === 0) return;
  const [specs, clusters] = [declaredMetrics(definition), maxClusters(definition, dataset)];
  for (const gate of bounded) {
    const why = whyNeverPasses(gate, specs[gate.metric] ?? {}, clusters);
    if (why)
      throw new RefusalError(
        `The gate "${describeGate(gate)}" of "${definition.name}" ${why}. Add samples, or ask less.`,
        {
          code: "too-few-samples",
          data: { gate, samples: clusters },
        },
      );
  }
}

/** The dataset has no more independent samples than distinct inputs, or than values of `clusterBy`. */
function maxClusters({ clusterBy }: Definition, dataset: CheckedDataset): number {
  const { samples, repeatedInputs } = dataset.describe();
  const declared =
    clusterBy === undefined ? samples : clustersOf(new Uint32Array(samples).keys(), dataset, clusterBy).length;
  return Math.min(samples - repeatedInputs, declared);
}
