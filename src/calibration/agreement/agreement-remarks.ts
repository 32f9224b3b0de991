import { type Agreement, GOOD_KAPPA } from "../../runlog/agreement.ts";
import type { MetricSummary, Remark, RunSummary } from "../../runlog/summary.ts";
import { sum } from "../../stats/sum.ts";
import { clip, count } from "../../values/text.ts";
import { levelName } from "../labels/ratings.ts";

/** With this share of labels on one level, chance agrees so often that little is left to measure. */
const SKEWED_SHARE = 0.8;
/** Fewer labels can be lopsided by chance, and the interval already says how little they show. */
const MIN_LABELS_FOR_SKEW = 10;

type Remarks = Pick<RunSummary, "warnings" | "notes">;

/** What bears on how to read one metric's kappa. `undrawn` counts the labels that `plumbline label` didn't draw. */
export function agreementRemarks(
  name: string,
  metric: MetricSummary,
  slices: RunSummary["slices"],
  undrawn: number,
): Remarks {
  const agreement = metric.agreement as Agreement;
  const [heldOut, rest] = [true, false].map(
    (side) => slices.find(({ slice }) => slice.holdout === side)?.metrics[name]?.agreement,
  );
  const skew = skewedLabels(name, metric, agreement);
  const isGood = (agreement.kappa ?? 0) >= GOOD_KAPPA;
  const present = (...remarks: (Remark | false | undefined)[]) => remarks.filter((remark) => !!remark);
  return {
    warnings: present(!isGood && skew, heldOut && rest && holdoutGap(name, heldOut, rest)),
    notes: present(
      isGood && skew,
      !skew && unusedLevels(name, metric, agreement),
      undrawn > 0 && ownMix(name, undrawn),
      ratersDiffer(name, agreement),
      evenSplits(name, metric, agreement),
    ),
  };
}

const percent = (share: number): string => `${Math.round(share * 100)}%`;

function unused(metric: MetricSummary, { levels, confusion }: Agreement): string {
  const names = levels.filter((_, at) => sum(confusion[at] as number[]) === 0).map((level) => levelName(metric, level));
  return clip(names.join(" or "), 120);
}

function skewedLabels(name: string, metric: MetricSummary, agreement: Agreement): Remark | undefined {
  const { n, levels, confusion, chance } = agreement;
  const counts = confusion.map(sum);
  const most = Math.max(0, ...counts);
  if (agreement.weighted || n < MIN_LABELS_FOR_SKEW || most < SKEWED_SHARE * n) return undefined;
  const level = levelName(metric, levels[counts.indexOf(most)] as number | string);
  const none = unused(metric, agreement);
  return {
    code: "skewed-labels",
    message: `The labels of ${name} are skewed: ${percent(most / n)} are ${clip(level, 60)}${none && `, and none is ${none}`}. Chance alone agrees on ${percent(chance ?? 0)}, so kappa rests on the few others and can be low for a good judge. Label more outputs of the other levels, as "plumbline label --by-level" does.`,
  };
}

function unusedLevels(name: string, metric: MetricSummary, agreement: Agreement): Remark | undefined {
  const none = agreement.n > 0 && unused(metric, agreement);
  if (!none) return undefined;
  return {
    code: "unused-levels",
    message: `No label of ${name} is ${none}, so its kappa says nothing of how such outputs are scored. Label some.`,
  };
}

function ownMix(name: string, undrawn: number): Remark {
  return {
    code: "labels-not-drawn",
    message: `The agreement of ${name} holds only for this mix of outputs, since "plumbline label" didn't draw ${count(undrawn, "label")}. With another share of good ones, the same judge has another kappa.`,
  };
}

function ratersDiffer(name: string, { raters }: Agreement): Remark | undefined {
  if (raters?.kappa == null || raters.kappa >= GOOD_KAPPA) return undefined;
  return {
    code: "raters-differ",
    message: `The raters of ${name} reach a kappa of only ${raters.kappa.toFixed(2)} with each other, and a judge can't be expected to do better. Sharpen the scale's wording.`,
  };
}

function evenSplits(name: string, { kind }: MetricSummary, { raters }: Agreement): Remark | undefined {
  if (!raters?.split) return undefined;
  return {
    code: "raters-split",
    message: `The raters of ${name} split evenly on ${count(raters.split, "sample")}, where the ${kind === "category" ? "first name in the alphabet" : "lower rating"} counts. One more rater would settle those.`,
  };
}

/** Warns when the gap is more than the two intervals explain, taken together. */
function holdoutGap(name: string, heldOut: Agreement, rest: Agreement): Remark | undefined {
  if (heldOut.kappa === null || rest.kappa === null || !heldOut.interval || !rest.interval) return undefined;
  const noise = Math.hypot(rest.kappa - rest.interval[0], heldOut.interval[1] - heldOut.kappa);
  if (rest.kappa - heldOut.kappa <= noise) return undefined;
  return {
    code: "holdout-gap",
    message: `${name} has a kappa of ${rest.kappa.toFixed(2)} on the samples that you can see, and ${heldOut.kappa.toFixed(2)} on the ${count(heldOut.n, "held-out sample")}. Its prompt may be fitted to the first. Go by the held-out figure.`,
  };
}
