import { evaluatorOf } from "../../evaluation/declaration.ts";
import { describeGate, type Gate, isThresholdGate } from "../../evaluation/gate.ts";
import type { GateResult, Remark } from "../../runlog/summary.ts";
import { formatCount } from "../../values/format-count.ts";
import { clip, count, suggest } from "../../values/text.ts";
import type { CustomAggregates } from "../aggregates.ts";
import { erroredRows, type MeasuredRun, metricNamed, rowsIn } from "../measured-run.ts";
import { measurementOf } from "../measurement-result.ts";
import type { Metric } from "../metric.ts";
import { listed, toRemarks } from "../remarks/wording.ts";
import type { Rows, RunTable } from "../run-table.ts";
import { scoresOf } from "../scores.ts";
import { partition } from "../slices.ts";
import { AGGREGATE_PREFIX, judgeAggregateGate } from "./aggregate-gate.ts";
import { judgeRegressions } from "./judge-regressions.ts";
import { isUnjudged, type Judgement, type Unjudged } from "./judgement.ts";
import { judgeKappaGate } from "./kappa-gate.ts";
import { judgeMetricGate } from "./metric-gate.ts";
import { type Baseline, type Regression, testRegression } from "./regression-gate.ts";

export interface JudgedGates {
  readonly gates: GateResult[];
  /** One for each cause that leaves gates with no figure to judge. */
  readonly problems: Remark[];
  readonly warnings: Remark[];
  readonly notes: Remark[];
}

interface Cause extends Unjudged {
  readonly gates: readonly string[];
}

/** The code of a gate that has nothing to judge because every trial errored, which another problem will explain. */
export const ALL_ERRORED = "all-errored";

export function judgeGates(
  run: MeasuredRun,
  aggregates: CustomAggregates,
  baseline: Baseline<MeasuredRun>,
): JudgedGates {
  const causes = new Map<string, Cause>();
  const outcomes = run.table.header.gates.map((gate) => judge(run, aggregates, baseline, gate));
  const regressions = outcomes.filter((outcome) => outcome !== undefined && "test" in outcome);
  const { judgements, excused } = judgeRegressions(regressions, run.table.header.commandGates);
  const gates = run.table.header.gates.flatMap((gate, at): GateResult | [] => {
    if (!outcomes[at]) return [];
    const description = describeGate(gate);
    const judgement = judgements.get(outcomes[at] as Regression) ?? (outcomes[at] as Judgement);
    if (!isUnjudged(judgement)) return { description, ...judgement, gate };
    const { code, reason, ...detail } = judgement;
    causes.set(reason, { code, reason, gates: [...(causes.get(reason)?.gates ?? []), description] });
    return { description, value: null, passed: false, ...detail, gate };
  });
  const warnings = toRemarks({
    "possible-regression":
      excused.length > 0 &&
      `${listed(excused.map(({ gate }) => gate.metric))} would fail a regression gate that was judged alone. Among several gates that happens by chance, so run this evaluation again by itself to find out.`,
  });
  const notes = toRemarks({
    "regression-gates-skipped":
      outcomes.includes(undefined) &&
      "Regression gates aren't judged on samples that were chosen by id or by their results. Run the whole dataset for their verdict.",
  });
  return { gates, problems: [...causes.values()].map(problemOf), warnings, notes };
}

function problemOf({ code, reason, gates }: Cause): Remark {
  const others = gates.length > 1 ? ` and ${count(gates.length - 1, "other")}` : "";
  return { code, message: `The gate "${gates[0]}"${others} can't be judged: ${reason}` };
}

function judge(
  run: MeasuredRun,
  aggregates: CustomAggregates,
  baseline: Baseline<MeasuredRun>,
  gate: Gate,
): Judgement | Regression | undefined {
  const rows = rowsIn(run.table, gate.slice);
  if (rows.length === 0) return { code: "empty-slice", reason: whyEmpty(run.table, gate) };
  if (isThresholdGate(gate) && gate.metric.startsWith(AGGREGATE_PREFIX))
    return judgeAggregateGate(aggregates, gate, erroredRows(run, rows).length);
  // An evaluator that never gave a record has no keys yet, so its own lack of scores is the cause.
  const evaluator = run.metrics.get(evaluatorOf(gate.metric));
  const metric = metricNamed(run, gate.metric);
  const lack = (metric ?? evaluator) && tooFewScores(run, (metric ?? evaluator) as Metric, rows);
  if (lack) return lack;
  if (!metric) return unknownMetric(run, gate.metric);
  if (!isThresholdGate(gate)) return testRegression(run, baseline, gate, metric, rows);
  if (/kappa/i.test(gate.statistic)) return judgeKappaGate(run, gate, metric, rows);
  return judgeMetricGate(run, gate, metric, rows);
}

function unknownMetric({ metrics }: MeasuredRun, name: string): Unjudged {
  const keys = [...metrics.keys()].filter((other) => other.startsWith(`${name}.`));
  const hint = keys.length > 0 ? `Choose from: ${clip(keys.join(", "), 300)}.` : suggest(name, [...metrics.keys()]);
  return { code: "unknown-metric", reason: `no metric is named "${name}". ${hint}` };
}

function tooFewScores(run: MeasuredRun, metric: Metric, rows: Rows): Unjudged | undefined {
  const { values, ignored, errored } = scoresOf(metric, rows);
  const { maxIgnoredRate } = run.table.header;
  const share = `${formatCount(ignored)} of ${count(rows.length, "trial")}`;
  if (ignored > 0 && run.usage.has(metric.name))
    return {
      code: "unknown-usage",
      reason: `${metric.name} is unknown for ${share}. ${usageRemedy(run.table, metric)}`,
    };
  if (ignored / rows.length > maxIgnoredRate) {
    const reason = `${metric.name} ignored ${share}${firstIgnore(run.table, metric, rows)}, and maxIgnoredRate is ${maxIgnoredRate}.`;
    return { code: "too-many-ignored", reason: `${reason} Score more of them, or gate on a slice where it applies.` };
  }
  if (values.length > 0) return undefined;
  return { code: errored > 0 ? ALL_ERRORED : "no-figure", reason: `${metric.name} scored no trial.` };
}

function usageRemedy({ header, usage }: RunTable, { name }: Metric): string {
  if (name === "usage.durationMs") return "Give each recorded sample a durationMs.";
  if (usage.tracked && usage.hasUnseenTrial)
    return "Some showed no model call, but may have made one out of sight. Report such calls with record({ usage }). If there are none, call record({ usage: [] }) in the subject.";
  if (name === "usage.cost" && usage.tracked) return "Supply the model's price, or gate on usage.tokens.";
  return header.recorded
    ? "Give each recorded sample its usage."
    : "Its model calls weren't seen. Wrap the subject's model in track(), or report its calls with record({ usage }).";
}

function firstIgnore(table: RunTable, metric: Metric, rows: Rows): string {
  const row = rows.find((other) => metric.status(other) === "ignored" && !table.heldOut(other));
  const [record] = table.records(row === undefined ? [] : [row]);
  const why = record && measurementOf(record, metric, row as number).rationale;
  return why ? ` (the first: ${clip(why, 120)})` : "";
}

function whyEmpty(table: RunTable, { slice = {} }: Gate): string {
  if (table.size === 0) return "the run has no trials.";
  for (const [key, wanted] of Object.entries(slice)) {
    const found = partition(table, key);
    if (found.has(wanted)) continue;
    if (key === "holdout" && table.header.holdout === undefined) return "the evaluation sets no holdout.";
    if (found.size === 1 && found.has(null)) return `no sample has "${key}" in its metadata.`;
    const shown = [...found].filter(([, rows]) => rows.some((row) => !table.heldOut(row)));
    const values = shown.map(([value]) => JSON.stringify(value)).join(", ");
    return `no sample in this run has ${key} = ${JSON.stringify(wanted)}. Its values are ${clip(values, 200)}.`;
  }
  return "no sample in this run has all of those values.";
}
