import { evaluatorOf } from "../evaluation/declaration.ts";
import { USAGE_METRICS } from "../evaluation/gate.ts";
import type { MetricKind, MetricSpec } from "../evaluation/metric.ts";
import type { Remark } from "../runlog/summary.ts";
import { clip, count, suggest } from "../values/text.ts";
import { Metric, type SettledSpec } from "./metric.ts";
import { MAX_METRICS, type RunTable } from "./run-table.ts";
import { Cell, MeasurementColumn } from "./table/measurement-column.ts";

export interface RunMetrics {
  /** In the order that the evaluators, and then their keys, were written. */
  readonly metrics: Map<string, Metric>;
  /** `usage.durationMs`, `usage.tokens` and `usage.cost`. A trial whose figure is unknown is ignored. */
  readonly usage: Map<string, Metric>;
  /** What makes the metrics themselves unsound, whatever share of errors is allowed. */
  readonly problems: Remark[];
}

/** How many rows hold each kind of value under one name. */
interface Census {
  readonly name: string;
  readonly column: MeasurementColumn;
  readonly entries: number;
  readonly booleans: number;
  readonly scores: number;
  readonly categories: number;
}

/** Settles which metrics a run has, and what kind each is, from what was declared and what was measured. */
export function metricsOf(table: RunTable): RunMetrics {
  const metrics = new Map<string, Metric>();
  const problems = table.overflow === undefined ? [] : [tooManyMetrics(table.overflow)];
  for (const evaluator of table.header.evaluators) {
    const whole = census(table, evaluator);
    const parts = partsOf(table, whole);
    for (const found of parts.length > 0 ? parts : [whole]) {
      metrics.set(found.name, new Metric(table, found.name, settle(table, found), found.column, whole.column));
      if (found.categories > 0 && found.categories < values(found)) problems.push(mixedKinds(found));
    }
    if (parts.length > 0 && values(whole) > 0) problems.push(mixedShapes(whole));
  }
  return { metrics, usage: usageMetrics(table), problems: [...problems, ...unknownDeclarations(table, metrics)] };
}

const values = ({ booleans, scores, categories }: Census): number => booleans + scores + categories;

function census(table: RunTable, name: string): Census {
  const column = table.columns.get(name);
  const cells = new Uint32Array(Cell.category + 1);
  const rows = table.rows();
  if (column) for (let at = 0; at < rows.length; at++) (cells[column.cells.get(rows[at] as number)] as number)++;
  const [absent = 0, , , fails = 0, passes = 0, scores = 0, categories = 0] = cells;
  const entries = column ? rows.length - absent : 0;
  return { name, column: column ?? new MeasurementColumn(), entries, booleans: fails + passes, scores, categories };
}

/** The keys of an evaluator's records. If it measured nothing at all, those that were declared. */
function partsOf(table: RunTable, whole: Census): Census[] {
  const among = (names: Iterable<string>): Census[] =>
    [...names].filter((name) => name.startsWith(`${whole.name}.`)).map((name) => census(table, name));
  const measured = among(table.columns.keys()).filter((part) => part.entries > 0);
  if (measured.length === 0 && values(whole) === 0) return among(Object.keys(table.header.metrics));
  return measured.sort(
    ({ column: a }, { column: b }) => a.firstTrial - b.firstTrial || a.firstPosition - b.firstPosition,
  );
}

function settle({ header, revealed }: RunTable, found: Census): SettledSpec {
  const declared = (name: string) => (Object.hasOwn(header.metrics, name) ? header.metrics[name] : undefined);
  const spec: MetricSpec = {
    ...revealed.get(found.name),
    ...declared(evaluatorOf(found.name)),
    ...declared(found.name),
  };
  const kind = kindOf(found, spec);
  if (kind === "passFail") return { better: "higher", ...spec, kind, range: [0, 1] };
  if (kind === "score") return { ...spec, kind };
  const { better: _better, range: _range, ...unordered } = spec;
  return { ...unordered, kind };
}

function kindOf({ booleans, scores, categories }: Census, spec: MetricSpec): MetricKind {
  if (categories > booleans + scores) return "category";
  if (booleans + scores === 0) return spec.kind ?? "score";
  return scores === 0 && spec.kind !== "score" ? "passFail" : "score";
}

function usageMetrics(table: RunTable): Map<string, Metric> {
  const unknown = new MeasurementColumn();
  const isKnown = table.usage.tracked && table.usage.unattributed.size === 0;
  if (!isKnown) for (const row of table.rows()) unknown.setValue(row, null);
  return new Map(
    USAGE_METRICS.map((figure) => {
      const name = `usage.${figure}`;
      const column = figure === "durationMs" || isKnown ? table.usage[figure] : unknown;
      return [name, new Metric(table, name, { kind: "score", better: "lower" }, column)];
    }),
  );
}

/** `.metrics()` can't check a plain evaluator's keys before the run, and a misspelt one would declare nothing. */
function unknownDeclarations({ header }: RunTable, metrics: Map<string, Metric>): Remark[] {
  return Object.keys(header.metrics)
    .filter((name) => !metrics.has(name) && !header.evaluators.includes(name))
    .map((name) => ({
      code: "unknown-metric",
      message: `The metric "${name}" is declared, but no trial measured it. ${suggest(name, [...metrics.keys()])}`,
    }));
}

function mixedKinds(found: Census): Remark {
  return {
    code: "mixed-kinds",
    message: `${found.name} is a category in ${count(found.categories, "trial")} and a number or a boolean in ${count(found.booleans + found.scores, "other")}. Return one kind, or make two metrics.`,
  };
}

function mixedShapes(whole: Census): Remark {
  return {
    code: "mixed-shapes",
    message: `${whole.name} gave one value in ${count(values(whole), "trial")} and a record in others. Return the same keys every time, or ignore(why).`,
  };
}

function tooManyMetrics(name: string): Remark {
  return {
    code: "too-many-metrics",
    message: `The run has over ${count(MAX_METRICS, "metric")}: ${clip(evaluatorOf(name), 80)} keeps returning new keys. To count names that depend on the data, return category(name).`,
  };
}
