// Groups failures with no model: by the checks that failed, and by their reasons with the particulars masked.

import { culpritOf } from "../../evaluation/culprit.ts";
import type { TrialRecord } from "../../runlog/format.ts";
import { groupBy } from "../../values/group-by.ts";
import { clip } from "../../values/text.ts";
import type { MeasuredRun } from "../measured-run.ts";
import type { Rows } from "../run-table.ts";
import { distinctEvidence, errorReason, MAX_REASON_LENGTH, verdictOf } from "./describe-trial.ts";
import type { Failures } from "./failures.ts";
import { firstSentence, MASK, maskValues, patternOf, splitParticulars } from "./mask.ts";

const MAX_REASONS_OF_A_CHECK = 5;
const MAX_NAMED_PARTICULAR_LENGTH = 30;
const MAX_NAMED_REASON_LENGTH = 160;

/** Failed trials under one name, in dataset order. */
export interface FailureGroup {
  readonly name: string;
  /** The reason that they share, if they give one. */
  readonly reason?: string;
  readonly rows: readonly number[];
}

/** A check that a trial failed, as "correct failed", and the reason given, which may be empty. */
interface Finding {
  readonly check: string;
  readonly reason: string;
}

/** Each finding's reason, split by `splitParticulars`. */
type Reasons = string[][];

interface Group {
  readonly checks: readonly string[];
  /** A particular that all of the rows share is kept, and any other is masked. */
  readonly reasons: Reasons;
  rows: number[];
  /** The reasons with the trial's own values masked too, as long as that gives the same for all of the rows. */
  wider?: Reasons | undefined;
}

/** The groups that `rows`, all failures, fall into. Largest first. */
export function groupFailures(run: MeasuredRun, failures: Failures, rows: Rows): FailureGroup[] {
  const groups = new Map<string, Group>();
  let at = 0;
  for (const record of run.table.records(rows)) {
    const row = rows[at++] as number;
    const findings = findingsOf(run, failures, record, row);
    const checks = findings.map(({ check }) => check);
    const reasons = findings.map(({ reason }) => splitParticulars(reason));
    const key = keyOf(checks, reasons);
    const group = groups.get(key);
    if (!group) {
      const wider = withOwnValuesMasked(findings, record);
      groups.set(key, { checks, reasons, rows: [row], wider: keyOf(checks, wider) === key ? undefined : wider });
      continue;
    }
    group.rows.push(row);
    maskDifferences(group.reasons, reasons);
    // A fixed word of the reason may happen to be one trial's value. Then it isn't every trial's.
    if (group.wider && keyOf(checks, group.wider) !== keyOf(checks, withOwnValuesMasked(findings, record)))
      group.wider = undefined;
  }
  // "expected Paris" and "expected Lyon" differ only in their trials' own values.
  const joined = join([...groups.values()], ({ reasons, wider }) => wider ?? reasons);
  const withNames = [...groupBy(joined, ({ checks }) => checks.join("\n")).values()].flatMap(nameGroups);
  // Long reasons may differ only past the end of their names.
  return Array.from(groupBy(withNames, ({ name }) => name).values(), (alike) => ({
    ...alike[0],
    rows: inOrderOf(
      run,
      alike.flatMap(({ rows: members }) => members),
    ),
  })).sort((a, b) => b.rows.length - a.rows.length);
}

function findingsOf(run: MeasuredRun, failures: Failures, record: TrialRecord, row: number): Finding[] {
  if (record.error)
    return [{ check: `the ${culpritOf(record.error)} errored`, reason: oneLine(errorReason(record.error).text) }];
  return distinctEvidence(record, row, failures.metricsOf(row)).map(({ metric, error, rationale = "" }) => {
    if (error) return { check: `${metric.name} errored`, reason: oneLine(errorReason(error).text) };
    const verdict = metric.spec.kind === "score" ? "scored poorly" : verdictOf(run, metric, row);
    return { check: `${metric.name} ${verdict}`, reason: oneLine(clip(rationale, MAX_REASON_LENGTH)) };
  });
}

const oneLine = (text: string): string => text.replace(/\s{2,}|[^\S ]/g, " ").trim();

function withOwnValuesMasked(findings: readonly Finding[], { input, output, expected }: TrialRecord): Reasons {
  return findings.map(({ reason }) => splitParticulars(reason && maskValues(reason, [output, expected, input])));
}

function keyOf(checks: readonly string[], reasons: Reasons): string {
  return `${checks.join("\n")}\n${reasons.map(patternOf).join("\n")}`;
}

function maskDifferences(kept: Reasons, other: Reasons): void {
  for (const [finding, pieces] of kept.entries())
    for (let at = 1; at < pieces.length; at += 2) if (pieces[at] !== other[finding]?.[at]) pieces[at] = MASK;
}

/** Joins the groups whose reasons are alike once `widen` has left something out of them. */
function join(groups: readonly Group[], widen: (group: Group) => Reasons): Group[] {
  const alike = groupBy(groups, (group) => keyOf(group.checks, widen(group)));
  return Array.from(alike.values(), (all) => {
    const [first] = all;
    if (all.length === 1) return first;
    const reasons = widen(first);
    for (const other of all) maskDifferences(reasons, widen(other));
    return { checks: first.checks, reasons, rows: all.flatMap(({ rows }) => rows) };
  });
}

/** Names the groups of one set of checks. Where there are too many to read, it goes by less of each reason, or by none. */
function nameGroups(groups: [Group, ...Group[]]): FailureGroup[] {
  if (groups.length <= MAX_REASONS_OF_A_CHECK) return groups.map(named);
  const shortened = groups.map((group) => ({ ...group, reasons: group.reasons.map(firstSentence) }));
  const joined = join(shortened, ({ reasons }) => reasons);
  const lone = joined.filter(({ rows }) => rows.length === 1);
  if (lone.length <= MAX_REASONS_OF_A_CHECK) return joined.map(named);
  const name = `${groups[0].checks.join("; ")}, for reasons that all differ`;
  return [...joined.filter(({ rows }) => rows.length > 1).map(named), { name, rows: lone.flatMap(({ rows }) => rows) }];
}

function named({ checks, reasons, rows }: Group): FailureGroup {
  const shown = (piece: string, at: number): string =>
    at % 2 === 1 && piece.length > MAX_NAMED_PARTICULAR_LENGTH ? MASK : piece;
  const texts = reasons.map((pieces) => clip(pieces.map(shown).join(""), MAX_NAMED_REASON_LENGTH));
  const name = checks.map((check, at) => (texts[at] ? `${check}: ${texts[at]}` : check)).join("; ");
  const reason = texts.filter(Boolean).join("; ");
  return { name, ...(reason && { reason }), rows };
}

function inOrderOf({ table }: MeasuredRun, rows: readonly number[]): number[] {
  return rows.toSorted((a, b) => table.index(a) - table.index(b) || a - b);
}
