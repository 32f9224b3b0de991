import type { MetricSpec } from "../../../evaluation/metric.ts";
import { formatNumber } from "../../../reporters/format.ts";
import { type Condition, OUTCOMES, type TrialQuery } from "../../shared/source.ts";
import { formatValue } from "../figures.ts";
import { linkWith, type Params } from "../route.ts";
import { NO_TRIAL } from "../trial/trial-params.ts";

export function queryIn(params: Params): TrialQuery {
  return {
    outcome: OUTCOMES.find((outcome) => outcome === params.outcome),
    search: params.search,
    where: conditionIn(params.where),
    slice: objectIn(params.slice),
    sort: params.sort,
    descending: params.order === "descending",
  };
}

function conditionIn(json: string | undefined): Condition | undefined {
  const where = objectIn<Condition>(json);
  return where && ["is", "from", "status", "label"].some((key) => key in where) ? where : undefined;
}

function objectIn<T>(json: string | undefined): T | undefined {
  try {
    const value: unknown = JSON.parse(json ?? "null");
    return value instanceof Object ? (value as T) : undefined;
  } catch {
    // A link that was cut short still opens the run.
    return undefined;
  }
}

/** The attributes of a link that narrows the table to exactly these trials, and brings it into view. */
export function filterLink({ where, slice }: Pick<TrialQuery, "where" | "slice">) {
  const [whereJson, sliceJson] = [where, slice].map((it) => it && JSON.stringify(it));
  return {
    href: linkWith({ where: whereJson, slice: sliceJson, outcome: undefined, search: undefined, ...NO_TRIAL }),
    onClick: showTrials,
  };
}

export function showTrials(): void {
  // After the link has been followed, which would otherwise take the focus back.
  setTimeout(() => {
    document.getElementById("trials")?.scrollIntoView();
    document.querySelector<HTMLElement>(".trial-table")?.focus({ preventScroll: true });
  });
}

export function describeCondition(where: Condition, spec: MetricSpec | undefined): string {
  const { metric } = where;
  if ("status" in where) return `${metric} ${where.status}`;
  if ("is" in where) return `${metric} is ${formatValue(spec, where.is)}`;
  if ("label" in where)
    return `${metric} labelled ${formatValue(spec, where.label)}, scored ${formatValue(spec, where.score)}`;
  const end = where.below === undefined ? "up" : `to under ${formatNumber(where.below)}`;
  return `${metric} from ${formatNumber(where.from)} ${end}`;
}
