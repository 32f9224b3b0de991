import { sep } from "node:path";
import { evaluatorOf } from "../evaluation/declaration.ts";
import { RefusalError } from "../evaluation/errors.ts";
import { isThresholdGate } from "../evaluation/gate.ts";
import { type Agreement, GOOD_KAPPA, type JudgeStanding } from "../runlog/agreement.ts";
import type { RunHeader } from "../runlog/format.ts";
import type { MetricSummary, Remark, RunSummary } from "../runlog/summary.ts";
import { fingerprint } from "../values/hash.ts";
import { clip } from "../values/text.ts";
import { CALIBRATIONS_FILE, type Calibration, readCalibrations, recordCalibrations } from "./calibrations-file.ts";
import { calibrationHash } from "./unchanged.ts";

type Judged = readonly [name: string, metric: MetricSummary & Required<Pick<MetricSummary, "judge">>];

/** Adds where each judge stands to a closing summary. A valid, whole calibration is first recorded for later runs. */
export function withStandings(summary: RunSummary, header: RunHeader): RunSummary {
  const judged = Object.entries(summary.metrics).filter(([, { judge }]) => judge) as unknown as Judged[];
  if (judged.length === 0) return summary;
  const found = isWholeAndValid(summary) ? judged.flatMap((each) => entryOf(summary, header, each) ?? []) : [];
  const notes = [...summary.notes];
  const warnings = [...summary.warnings];
  let known: Calibration[] = [];
  try {
    known = readCalibrations();
    if (found.length > 0 && isInProject(summary) && recordCalibrations(found)) notes.push(RECORDED);
  } catch (error) {
    warnings.push(unusableFile(error as Error));
  }
  const metrics = { ...summary.metrics };
  for (const each of judged) metrics[each[0]] = { ...each[1], calibration: standingOf(each, found, known) };
  // Metrics with labels in this run are being calibrated, so they get none of these remarks.
  const named = (test: (standing: JudgeStanding, name: string) => boolean): string => {
    const relied = judged.filter(
      ([name, { agreement }]) => !agreement && test(metrics[name]?.calibration as JudgeStanding, name),
    );
    return clip(relied.map(([name]) => name).join(", "), 200);
  };
  const uncalibrated = named(({ status }) => status === "uncalibrated");
  const changed = named(({ status }) => status === "changed");
  const weak = named((standing, name) => isWeak(standing) && isGated(header, name));
  if (uncalibrated && summary.status !== "invalid") notes.push(notCalibrated(uncalibrated, summary.id));
  if (changed) warnings.push(changedJudge(changed));
  if (weak) warnings.push(weakJudge(weak));
  return { ...summary, metrics, notes, warnings };
}

const isWholeAndValid = ({ status, partial }: RunSummary): boolean => status !== "invalid" && !partial;

/** A run that is kept elsewhere is a scratch run, and leaves the project's files alone. */
const isInProject = ({ path }: RunSummary): boolean => path.startsWith(process.cwd().replace(/[\\/]?$/, sep));

function entryOf(
  { evaluation, variant, status }: RunSummary,
  header: RunHeader,
  judged: Judged,
): Calibration | undefined {
  const [metric, { judge, agreement }] = judged;
  if (!agreement?.n) return undefined;
  const { fingerprint, models } = judge;
  const hash = calibrationHash(header);
  const outcome = hash !== undefined && status !== "invalid" && { verdict: status, hash };
  return { evaluation, variant, metric, fingerprint, ...traitsOf(judged), models, ...figuresOf(agreement), ...outcome };
}

function traitsOf([, { description, levels }]: Judged): Pick<Calibration, "question" | "scale"> {
  return { question: fingerprint(description).slice(0, 8), scale: fingerprint(levels).slice(0, 8) };
}

function figuresOf({ n, kappa, interval, quadraticKappa }: Agreement) {
  const round = (figure: number): number => Number(figure.toFixed(4));
  return {
    n,
    kappa: kappa && round(kappa),
    interval: interval && (interval.map(round) as [number, number]),
    ...(quadraticKappa !== null && { quadraticKappa: round(quadraticKappa) }),
  };
}

/** A judge is known by its fingerprint under any evaluator's name. Of several calibrations, the largest counts. */
function standingOf(judged: Judged, found: readonly Calibration[], known: readonly Calibration[]): JudgeStanding {
  const [name, { judge }] = judged;
  const keyOf = (metric: string): string => metric.slice(evaluatorOf(metric).length);
  const [match] = [...found.filter(({ metric }) => metric === name), ...known.toSorted((a, b) => b.n - a.n)].filter(
    (entry) => entry.fingerprint === judge.fingerprint && keyOf(entry.metric) === keyOf(name),
  );
  if (match) {
    const { kappa, interval, quadraticKappa, n } = match;
    return { status: "calibrated", kappa, interval, ...(quadraticKappa !== undefined && { quadraticKappa }), n };
  }
  const { question, scale } = traitsOf(judged);
  const isEarlierSelf = (entry: Calibration) =>
    entry.metric === name && (entry.question === question || entry.scale === scale);
  return { status: known.some(isEarlierSelf) ? "changed" : "uncalibrated" };
}

function isWeak(standing: JudgeStanding): boolean {
  return standing.status === "calibrated" && standing.interval != null && standing.interval[1] < GOOD_KAPPA;
}

function isGated({ gates }: RunHeader, name: string): boolean {
  return gates.some((gate) => gate.metric === name && !(isThresholdGate(gate) && gate.statistic === "scored"));
}

const RECORDED: Remark = {
  code: "calibration-recorded",
  message: `${CALIBRATIONS_FILE} has changed. Commit it, so that runs elsewhere know where these judges stand.`,
};

const unusableFile = (error: Error): Remark => ({
  code: "calibrations-unusable",
  message:
    error instanceof RefusalError
      ? error.message
      : `${CALIBRATIONS_FILE} can't be used: ${clip(error.message, 200).replace(/\.$/, "")}. Restore it, or delete it and run the calibrations again.`,
});

const notCalibrated = (names: string, run: string): Remark => ({
  code: "uncalibrated-judge",
  message: `To see whether people agree with ${names}, rate some outputs: "plumbline label ${run}".`,
});

const changedJudge = (names: string): Remark => ({
  code: "judge-changed",
  message: `The judge of ${names} has changed since calibration, so its kappa no longer holds. Run its calibration again.`,
});

const weakJudge = (names: string): Remark => ({
  code: "weak-judge",
  message: `A gate rests on ${names}, whose judge's kappa is clearly below ${GOOD_KAPPA}. Improve the judge against its labels.`,
});
