import type { MetricSpec } from "../../../evaluation/metric.ts";
import { formatNumber } from "../../../reporters/format.ts";
import { type Condition, OUTCOMES, type TrialQuery } from "../../shared/source.ts";
import { formatValue } from "../figures.ts";
import { revealAfterLink } from "../place.ts";
import { linkTo, linkWith, type Params } from "../route.ts";
import { NO_TRIAL } from "../trial/trial-params.ts";

export function queryIn(params: Params): TrialQuery {
  return {
    outcome: OUTCOMES.find((outcome) => outcome === params.outcome),
    search: params.search,
    where: conditionIn(params.where),
    slice: objectIn(params.slice),
    kind: params.kind,
    sort: params.sort,
    descending: params.order === "descending",
  };
}

function conditionIn(json: string | undefined): Condition | undefined {
  const where = objectIn<Condition>(json);
  return where && ["is", "from", "status", "label", "fails"].some((key) => key in where) ? where : undefined;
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

/**
 * The attributes of a link that narrows the table to exactly these trials, and brings it into view.
 * With `run`, the link works from any view.
 */
export function filterLink(
  { where, slice, kind, sort, descending }: Omit<TrialQuery, "outcome" | "search">,
  run?: string,
) {
  const filters = { where: JSON.stringify(where), slice: JSON.stringify(slice), kind };
  const params = { ...filters, ...(sort !== undefined && { sort, order: descending ? "descending" : undefined }) };
  const href =
    run === undefined
      ? linkWith({ ...params, outcome: undefined, search: undefined, ...NO_TRIAL })
      : linkTo(["run", run], params);
  return { href, onClick: showTrials };
}

export function showTrials(): void {
  revealAfterLink("trials", () => document.querySelector<HTMLElement>(".trial-table")?.focus({ preventScroll: true }));
}

export function describeCondition(where: Condition, spec: MetricSpec | undefined): string {
  const { metric } = where;
  if ("status" in where) return `${metric} ${where.status}`;
  if ("fails" in where) return `${metric} failed or errored`;
  if ("is" in where) return `${metric} is ${formatValue(spec, where.is)}`;
  if ("label" in where)
    return `${metric} labelled ${formatValue(spec, where.label)}, scored ${formatValue(spec, where.score)}`;
  const end = where.below === undefined ? "up" : `to under ${formatNumber(where.below)}`;
  return `${metric} from ${formatNumber(where.from)} ${end}`;
}
