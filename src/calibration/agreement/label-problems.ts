import { evaluatorOf } from "../../evaluation/declaration.ts";
import type { MetricSummary, Remark } from "../../runlog/summary.ts";
import { count, preview, suggest } from "../../values/text.ts";
import { isRated } from "../labels/ratings.ts";
import { spelledAs } from "../labels/spellings.ts";
import type { RunWithMetrics } from "../scored-run.ts";
import { MetricLabels } from "./metric-labels.ts";

const MAX_NAMED = 5;

/** Bad labels that only the run could show, because an evaluator's keys or scale weren't declared. */
export function labelProblems(run: RunWithMetrics, metrics: Record<string, MetricSummary>): Remark[] {
  if (!run.table.header.recorded) return [];
  // An evaluator that scored nothing has shown neither.
  const isSilent = (name: string): boolean => metrics[name]?.scored === 0;
  const offScale = [...run.metrics.values()].flatMap((metric) => {
    const [first, ...rest] = isSilent(metric.name) ? [] : MetricLabels.of(run.table, metric).faults;
    if (!first) return [];
    const others = rest.length > 0 ? ` So too in ${count(rest.length, "other sample")}.` : "";
    return { code: "bad-label", message: `${placeOf(run, first.row)}: ${first.message}.${others}` };
  });
  const unknown = [...unknownNames(run)]
    .filter(([name]) => !isSilent(evaluatorOf(name)))
    .map(([name, row]) => ({
      code: "unknown-label",
      message: `${placeOf(run, row)} has a label for the unknown metric ${preview(name)}. ${suggest(name, [...run.metrics.keys()])}`,
    }));
  return [...offScale, ...unknown].slice(0, MAX_NAMED);
}

function placeOf({ table }: RunWithMetrics, row: number): string {
  return `Sample ${table.index(row) + 1} (id ${preview(table.id(row))})`;
}

/** Each rated name that is no metric, with the first row that has it. */
function unknownNames({ table, metrics }: RunWithMetrics): Map<string, number> {
  const unknown = new Map<string, number>();
  const known = [...metrics.keys()];
  for (const row of table.rows()) {
    for (const [name, label] of Object.entries(table.labels(row) ?? {}))
      if (!metrics.has(spelledAs(known, name)) && !unknown.has(name) && isRated(label)) unknown.set(name, row);
  }
  return unknown;
}
