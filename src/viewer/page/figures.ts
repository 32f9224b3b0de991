import { DEFAULT_VARIANT } from "../../evaluation/definition.ts";
import type { MetricSpec } from "../../evaluation/metric.ts";
import { booleanNames } from "../../evaluation/metric.ts";
import { formatCost, formatDuration, formatNumber } from "../../reporters/format.ts";
import { canPass } from "../shared/outcome.ts";
import { runOfBaseline } from "../shared/run-ids.ts";
import type { Measured, RunView, TrialRow } from "../shared/source.ts";
import type { Tone } from "./ui/mark.tsx";

export const USAGE_FIGURES: Readonly<Record<string, { title: string; format: (value: number | null) => string }>> = {
  "usage.durationMs": { title: "Latency", format: formatDuration },
  "usage.tokens": { title: "Tokens", format: (value) => formatNumber(value) },
  "usage.cost": { title: "Cost", format: formatCost },
};

/** One value of a metric, by its level's name if it has one. */
export function formatValue(spec: MetricSpec | undefined, value: number | string | boolean): string {
  if (typeof value === "string") return value;
  const number = Number(value);
  const isPassFail = spec?.kind ? spec.kind === "passFail" : typeof value === "boolean";
  if (isPassFail && Number.isInteger(number)) return booleanNames(spec)[number === 1 ? 0 : 1];
  return spec?.levels?.find((level) => level.value === number)?.name ?? formatNumber(number);
}

export function formatMeasurement(spec: MetricSpec | undefined, it: Measured): string {
  return it.value === null ? it.status : formatValue(spec, it.value);
}

/** What tells a run from its evaluation's others. */
export function variantOrId({ id, variant }: { id: string; variant: string }): string {
  if (runOfBaseline(id) !== undefined) return "baseline";
  return variant === DEFAULT_VARIANT ? id : variant;
}

const THIS_YEAR = new Date().getFullYear();
const MOMENT = { month: "short", day: "numeric", hour: "2-digit", minute: "2-digit" } as const;
// Making a format takes far longer than using one, and a history has hundreds of moments.
const withoutYear = new Intl.DateTimeFormat(undefined, MOMENT);
const withYear = new Intl.DateTimeFormat(undefined, { ...MOMENT, year: "numeric" });

/** "2 Jan, 10:15", as the reader's locale writes it. */
export function formatMoment(iso: string): string {
  const date = new Date(iso);
  if (Number.isNaN(date.getTime())) return iso;
  return (date.getFullYear() === THIS_YEAR ? withoutYear : withYear).format(date);
}

/** A round value on an axis, with no padding zeros. */
export function formatTick(value: number, isShare = false): string {
  const text = formatNumber(Number((isShare ? value * 100 : value).toPrecision(12)), 4);
  return text.replace(/(\.\d*?)0+$/, "$1").replace(/\.$/, "") + (isShare ? "%" : "");
}

/** How a measurement bears on its trial. */
export function toneOf(
  { gates, summary }: RunView,
  trial: Pick<TrialRow, "measurements" | "failedMetrics">,
  name: string,
): Tone {
  const status = trial.measurements[name]?.status;
  if (status !== "scored") return status === "errored" ? "warning" : "neutral";
  if (trial.failedMetrics.includes(name)) return "bad";
  // With labels, a score is only right or wrong about them.
  return !summary.metrics[name]?.agreement && canPass(name, summary.metrics, gates) ? "good" : "neutral";
}
