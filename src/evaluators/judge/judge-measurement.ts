import { type Measurement, measure } from "../../evaluation/measurement.ts";
import type { MetricSpec } from "../../evaluation/metric.ts";
import type { Verdict } from "./answer-form.ts";
import type { Panel } from "./panel.ts";
import type { PickedMaterial } from "./picked-material.ts";

interface Outcome {
  readonly value: number;
  /** One for each model of the panel. */
  readonly votes: readonly Verdict<number>[];
  /** What the judge read. One metric of a judge carries it for all. */
  readonly read?: { readonly prompt: string; readonly material: PickedMaterial | undefined } | undefined;
}

/** A judge's result on one metric, with its evidence. */
export function judgeMeasurement({ names }: Panel, spec: MetricSpec, { value, votes, read }: Outcome): Measurement {
  const typed = (score: number) => (spec.kind === "passFail" ? score === 1 : (spec.choices?.[score]?.name ?? score));
  const evidence = read && { prompt: read.prompt, ...(read.material && { material: read.material }) };
  if (votes.length === 1) return measure(typed(value), votes[0]?.rationale, evidence, spec);

  const named = (score: number) => spec.levels?.find((level) => level.value === score)?.name ?? typed(score);
  const rationale = votes.map((vote, i) => `${names[i]} (${named(vote.value)}): ${vote.rationale}`).join("\n");
  const byModel = votes.map((vote, i) => ({ model: names[i] as string, value: typed(vote.value) }));
  return measure(typed(value), rationale, { ...evidence, votes: byModel }, spec);
}
