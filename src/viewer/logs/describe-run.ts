import { evaluatorOf } from "../../evaluation/declaration.ts";
import { gatedFirst } from "../../evaluation/gate-order.ts";
import { type LogEnds, stateOf } from "../../reporters/run-listing.ts";
import type { MetricSummary, RunSummary, SliceSummary } from "../../runlog/summary.ts";
import { canonicalText, contentHash } from "../../values/hash.ts";
import { mapEntries } from "../../values/json.ts";
import type { HistoryPoint, PointMetric, RunView } from "../shared/source.ts";

const SLICES_PER_KEY = 200;

export function pointOf(ends: LogEnds): HistoryPoint | undefined {
  const { id, header, summary } = ends;
  if (!summary) return undefined;
  const { evaluation, variant, startedAt } = header;
  const means = Object.entries(gatedFirst(summary.metrics, summary.gates)).flatMap(
    ([name, { kind, better, mean, interval, errored, judge }]): [string, PointMetric][] => {
      const marks = { judge: judge?.fingerprint, evaluator: header.evaluatorCode?.[evaluatorOf(name)] };
      return mean === null ? [] : [[name, { kind, better, mean, interval, errored, marks }]];
    },
  );
  const { cost, durationMs } = summary.usageMetrics;
  const settingDigests = Object.entries(header.secretDigests ?? {}).filter(([path]) => path.startsWith("settings"));
  const variantIndex = header.variants?.indexOf(variant) ?? 0;
  return {
    run: { id, evaluation, variant, variantIndex, startedAt, state: stateOf(ends), partial: summary.partial },
    marks: {
      dataset: header.dataset.fingerprint,
      settings: contentHash(canonicalText(header.settings ?? null) + settingDigests.join()).slice(0, 12),
      model: summary.usage.subject.models?.join(", "),
    },
    metrics: Object.fromEntries(means),
    usage: {
      cost: cost?.ignored === 0 ? cost.mean : null,
      isCached: Boolean(summary.usage.subject.cachedCalls),
      medianMs: durationMs?.median ?? null,
      p95Ms: durationMs?.percentiles[95] ?? null,
    },
  };
}

/** `figures` is the closing summary, or the figures so far. */
export function viewOf(ends: LogEnds, { path: _path, worst: _worst, ...figures }: RunSummary): RunView {
  const { settings, gates, repeats, file, git, selection } = ends.header;
  const slices = largestAndWorse(figures.slices);
  return {
    id: ends.id,
    state: stateOf(ends),
    settings,
    repeats,
    file,
    git,
    gates,
    plannedTrials: selection.samples * repeats,
    summary: { ...figures, slices, metrics: mapEntries(gatedFirst(figures.metrics, figures.gates), withoutSamples) },
    slicesLeftOut: figures.slices.length - slices.length,
  };
}

function largestAndWorse(slices: readonly SliceSummary[]): SliceSummary[] {
  const taken = new Map<string, number>();
  return slices.filter(({ slice, worse }) => {
    const key = Object.keys(slice).join();
    const before = taken.get(key) ?? 0;
    taken.set(key, before + 1);
    return worse || before < SLICES_PER_KEY;
  });
}

/** Samples reach the page only through the table of trials, which knows the held-out ones. */
function withoutSamples({ agreement, flaky, ...figures }: MetricSummary): MetricSummary {
  return {
    ...figures,
    ...(agreement && { agreement: { ...agreement, disagreements: [] } }),
    ...(flaky && { flaky: { ...flaky, ids: [] } }),
  };
}
