// An evaluation's gates, as limits on what a candidate may give up.

import { CustomAggregates } from "../analysis/aggregates.ts";
import { judgeGates } from "../analysis/gates/judge-gates.ts";
import { erroredRows, type MeasuredRun, measureRun } from "../analysis/measured-run.ts";
import { RunTable } from "../analysis/run-table.ts";
import type { Definition } from "../evaluation/definition.ts";
import type { GateResult, Remark } from "../runlog/summary.ts";

interface GateCheck {
  readonly broken: GateResult[];
  /** Failed before as well, and no worse now. */
  readonly stillFailing: GateResult[];
  /** Why some gates can't be judged on the later run. */
  readonly problems: Remark[];
}

/** A gate is broken when the later run fails it, unless the earlier failed it by as much. Both have the same samples. */
export function checkConstraints({ aggregates }: Definition, before: MeasuredRun, after: MeasuredRun): GateCheck {
  const judge = (run: MeasuredRun) => judgeGates(run, new CustomAggregates(run, aggregates), before);
  const [earlier, later] = [judge(before), judge(after)];
  const isBroken = ({ description, gate, value }: GateResult): boolean => {
    const was = earlier.gates.find((other) => other.description === description);
    if (was?.value == null) return value !== null;
    return was.passed || value === null || (gate.kind === "atMost" ? value > was.value : value < was.value);
  };
  const failed = later.gates.filter(({ passed }) => !passed);
  return {
    broken: failed.filter(isBroken),
    stillFailing: failed.filter((gate) => gate.value !== null && !isBroken(gate)),
    problems: later.problems,
  };
}

/** Why a challenger may not take the lead, going by the samples that both it and the leader have run. */
export function whyOverruled(
  definition: Definition,
  metric: string,
  leader: RunTable,
  challenger: RunTable,
): string | undefined {
  const [before, after] = [sharedPart(leader, challenger), sharedPart(challenger, leader)];
  const errorRate = (run: MeasuredRun): number => erroredRows(run, run.table.rows()).length / run.table.size;
  if (errorRate(after) > Math.max(errorRate(before), definition.maxErrorRate ?? 0)) return "more of its trials errored";
  // The race has judged the tuned metric, on more than a gate's one figure.
  const isOther = (gate: GateResult["gate"]): boolean => gate.metric !== metric || gate.slice !== undefined;
  if (!definition.gates.some(isOther)) return undefined;
  const broken = checkConstraints(definition, before, after).broken.find(({ gate }) => isOther(gate));
  return broken && `it breaks the gate "${broken.description}"`;
}

function sharedPart(table: RunTable, other: RunTable): MeasuredRun {
  const rows = Array.from(table.rows()).filter((row) => other.firstRow(table.id(row)) !== undefined);
  const part = new RunTable(table.log);
  for (const [name, spec] of table.revealed) part.declare(name, spec);
  for (const [at, record] of [...table.records(rows)].entries()) part.add(record, table.location(rows[at] as number));
  return measureRun(part);
}
