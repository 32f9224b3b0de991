import type { Definition } from "../evaluation/definition.ts";
import { isThresholdGate } from "../evaluation/gate.ts";
import type { RunHeader } from "../runlog/format.ts";
import { fingerprint } from "../values/hash.ts";
import { type Calibration, readCalibrations } from "./calibrations-file.ts";

/** It exists to check evaluators against labels: `calibrationOf` made it, or it has a gate on kappa. */
export function isCalibration({ calibrates, gates }: Definition): boolean {
  return calibrates !== undefined || gates.some((gate) => isThresholdGate(gate) && /kappa/i.test(gate.statistic));
}

/**
 * A hash of all that decides a calibration's verdict: its rows, its judges and what they read, its gates and its
 * settings. Undefined when more than that does, such as the code of a plain evaluator or an aggregate, or a baseline.
 */
export function calibrationHash(header: RunHeader): string | undefined {
  const { promptsHash, metrics, gates, aggregates = [], dataset, settings, repeats, holdout, clusterBy } = header;
  if (!promptsHash || aggregates.length > 0 || !gates.every(isThresholdGate)) return undefined;
  const limits = [repeats, holdout, clusterBy, header.maxErrorRate, header.maxIgnoredRate];
  return fingerprint([dataset.fingerprint, promptsHash, metrics, gates, settings, limits]);
}

/** Whether this calibration passed or failed when it was recorded. Undefined if it wasn't, or has changed since. */
export function recordedVerdict(header: RunHeader): Calibration["verdict"] {
  const hash = calibrationHash(header);
  const isSame = (entry: Calibration): boolean =>
    entry.evaluation === header.evaluation && entry.variant === header.variant && entry.hash === hash;
  try {
    return hash === undefined ? undefined : readCalibrations().find(isSame)?.verdict;
  } catch {
    // The run will warn that the file is damaged.
    return undefined;
  }
}
