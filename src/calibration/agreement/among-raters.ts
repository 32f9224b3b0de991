import type { Agreement } from "../../runlog/agreement.ts";
import { raterAgreement } from "../../stats/rater-agreement.ts";
import type { Level } from "../../stats/scale.ts";
import type { MetricLabels } from "./metric-labels.ts";

/** How well the raters agree with each other, on those of the rows that several rated. */
export function amongRaters(labels: MetricLabels, rows: readonly number[]): Pick<Agreement, "raters"> {
  const shared = rows.map((row) => labels.consensus(row)).filter(({ ratings }) => ratings.size > 1);
  if (shared.length === 0) return {};
  const { levels, continuous, place } = labels.scale;
  const names = [...new Set([...new Set(shared)].flatMap(({ ratings }) => [...ratings.keys()]))].sort();
  const placed = (rating: Level | undefined) => (rating === undefined ? null : place(rating));
  const lists = names.map((name) => shared.map(({ ratings }) => placed(ratings.get(name))));
  const kappa = raterAgreement(lists, levels, continuous ? "quadratic" : "plain");
  const split = shared.filter(({ isSplit }) => isSplit).length;
  return { raters: { names, ...(continuous ? { kappa: null, quadraticKappa: kappa } : { kappa }), split } };
}
