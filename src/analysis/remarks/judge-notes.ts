import type { MetricSummary, Remark, RunSummary } from "../../runlog/summary.ts";
import { formatCount } from "../../values/format-count.ts";
import { count } from "../../values/text.ts";
import { listed } from "./wording.ts";

const MIN_TRIALS_FOR_HEDGING = 20;
const HEDGING_SHARE = 0.8;
/** A judge that tossed a coin would keep its verdict this often. */
const CHANCE_CONSISTENCY = 0.5;

/** Adds what a run's own figures show about how its judges behave. */
export function addJudgeNotes(summary: RunSummary): void {
  if (summary.status === "invalid") return;
  const judged = Object.entries(summary.metrics).filter(([, { judge }]) => judge);
  summary.warnings.push(...judged.flatMap(([name]) => positionBias(name, summary)));
  summary.notes.push(...hedging(judged), ...selfJudging(judged, summary));
}

/** A flipped verdict counts as a tie, so a judge that reads nothing still earns a win rate of one half. */
function positionBias(name: string, { metrics }: RunSummary): Remark[] {
  const consistent = metrics[name]?.judge?.pairwise ? metrics[name.replace(/winRate$/, "consistent")] : undefined;
  if (!consistent?.interval || consistent.mean === null || consistent.interval[1] >= CHANCE_CONSISTENCY) return [];
  const flips = Math.round((1 - consistent.mean) * consistent.scored);
  const message = `The judge of ${name} changed its verdict with the order of the outputs in ${formatCount(flips)} of ${count(consistent.scored, "trial")}. Those count as ties, so the rate lies near one half whichever is better. Say in its instructions what makes an output better, or use a stronger model.`;
  return [{ code: "position-bias", message }];
}

/** Only a note, since the outputs may really be middling. One score throughout has a warning of its own. */
function hedging(judged: readonly [string, MetricSummary][]): Remark[] {
  const found = judged.flatMap(([name, { levels = [], histogram, scored, min, max, judge }]) => {
    const middle = levels[(levels.length - 1) / 2];
    if (!middle || judge?.pairwise || min === max || scored < MIN_TRIALS_FOR_HEDGING) return [];
    const hedged = histogram.find(({ from, to }) => from === middle.value && to === middle.value)?.count ?? 0;
    return hedged < HEDGING_SHARE * scored
      ? []
      : { name, share: `${formatCount(hedged)} of ${count(scored, "trial")}` };
  });
  const [first, ...more] = found;
  if (!first) return [];
  const others = more.length > 0 ? `, and nearly always to ${listed(more.map(({ name }) => name))}` : "";
  const message = `The judge gave ${first.name} its middle level in ${first.share}${others}. An even number of levels, or pass/fail, would make it choose a side.`;
  return [{ code: "middle-level", message }];
}

/** A provider serves "gpt-5" as "gpt-5-2025-08-07", so the ids that it reported on both sides are compared. */
function selfJudging(judged: readonly [string, MetricSummary][], { usage }: RunSummary): Remark[] {
  const shared = usage.subject.models?.filter((served) => usage.evaluators.models?.includes(served)) ?? [];
  const isShared = (model: string): boolean =>
    shared.some((served) => served.startsWith(model.slice(model.indexOf("/") + 1)));
  const names = judged.filter(([, { judge }]) => judge?.models.every(isShared)).map(([name]) => name);
  if (names.length === 0) return [];
  const message = `The subject's own model judges ${listed(names)}. Models tend to favour their own writing, so prefer another.`;
  return [{ code: "self-judged", message }];
}
