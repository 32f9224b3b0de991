import { levelName } from "../../calibration/labels/ratings.ts";
import type { Agreement, JudgeStanding } from "../../runlog/agreement.ts";
import type { MetricSummary, RunSummary } from "../../runlog/summary.ts";
import { count } from "../../values/text.ts";
import { formatCount, formatInterval, formatMean, formatNumber, formatPercent, formatSlice } from "../format.ts";
import { describeKappa, kappaWithInterval } from "../format-kappa.ts";
import { shownTrials } from "../what-to-show.ts";
import { countTable } from "./count-table.ts";
import { fit, hang, indent, shortName, widthOf, wrap } from "./layout.ts";
import { plainLine } from "./plain.ts";
import type { Style } from "./style.ts";

const DISAGREEMENTS_SHOWN = 3;
const RATIONALE_LINES = 2;
const SLICES_SHOWN = 6;

type Fact = readonly [label: string, text: string | false | undefined];

/** Agreement with labels, where each other judge stands, and means corrected by labels. */
export function agreementSection(summary: RunSummary, style: Style): string[] {
  const metrics = Object.entries(summary.metrics);
  const standings = metrics.map(
    ([name, { calibration, agreement }]): Fact => [name, calibration && !agreement?.n && describeStanding(calibration)],
  );
  const blocks = [
    ...metrics.map(([name, metric]) => (metric.agreement ? agreementBlock(summary, name, metric, style) : [])),
    titled("Judges", standings, style),
    titled(
      "Corrected by labels",
      metrics.map(([name, metric]) => [name, describeCorrected(metric)]),
      style,
    ),
  ];
  return blocks.filter((lines) => lines.length > 0).flatMap((lines, at) => (at > 0 ? ["", ...lines] : lines));
}

function titled(title: string, facts: readonly Fact[], style: Style): string[] {
  const lines = factLines(facts, style);
  return lines.length > 0 ? [style.colors.bold(title), ...lines] : [];
}

function factLines(facts: readonly Fact[], { colors, width }: Style): string[] {
  const shown = facts.flatMap(([label, text]) =>
    text ? { label: shortName(plainLine(label), width >> 1), text } : [],
  );
  const margin = Math.max(...shown.map(({ label }) => widthOf(label))) + 2;
  return shown.flatMap(({ label, text }) =>
    indent(hang(colors.dim(label) + " ".repeat(margin - widthOf(label)), wrap(plainLine(text), width - margin - 2))),
  );
}

function describeStanding(standing: JudgeStanding): string {
  if (standing.status === "calibrated") return `${describeKappa(standing)} on ${count(standing.n, "label")}`;
  return standing.status === "changed" ? "changed since calibration" : "not calibrated";
}

function describeCorrected(metric: MetricSummary): string | undefined {
  if (!metric.corrected) return undefined;
  const { mean, interval, labels } = metric.corrected;
  const format = (value: number | null): string => formatMean(metric, value);
  return `${format(mean)} (${formatInterval(interval, format)}) from ${count(labels, "label")}; uncorrected ${format(metric.mean)}`;
}

function agreementBlock(summary: RunSummary, name: string, metric: MetricSummary, style: Style): string[] {
  const agreement = metric.agreement as Agreement;
  const { n, unrated, unscored } = agreement;
  const counts = [
    `${formatCount(n)} labelled`,
    unrated > 0 && `${formatCount(unrated)} unrated`,
    unscored && `${formatCount(unscored)} not scored`,
    agreement.weighted && "drawn by level, weighted back",
  ];
  const title = style.colors.bold(`Agreement of ${shortName(plainLine(name), style.width >> 1)}`);
  return [
    `${title}  ${style.colors.dim(counts.filter(Boolean).join(" · "))}`,
    ...factLines([...figures(metric, agreement), ...bySlice(summary, name)], style),
    ...indent(confusionMatrix(metric, agreement, { ...style, width: style.width - 2 })),
    ...(areAmongWorst(summary, name, agreement) ? [] : indent(disagreements(metric, agreement, style))),
  ];
}

function figures(metric: MetricSummary, agreement: Agreement): Fact[] {
  const { accuracy, chance, bias, sensitivity, specificity, raters } = agreement;
  // On two levels every disagreement is the same distance, so the weights change nothing.
  const isOrdinal = agreement.levels.length !== 2;
  const { kappa, interval, undefinedBecause, linearKappa, linearInterval, quadraticKappa, quadraticInterval } =
    agreement;
  const plain: Fact = ["kappa", kappaWithInterval(kappa, interval) ?? `undefined: ${undefinedBecause}`];
  const linear: Fact = ["linear kappa", isOrdinal && kappaWithInterval(linearKappa, linearInterval)];
  const quadratic: Fact = ["quadratic kappa", isOrdinal && kappaWithInterval(quadraticKappa, quadraticInterval)];
  const share = (value: number | null | undefined, of: string) => value != null && `${formatPercent(value)} of ${of}`;
  return [
    // Continuous scores have no plain kappa, so the quadratic one leads.
    ...(kappa === null && quadratic[1] ? [quadratic, linear] : [plain, linear, quadratic]),
    ["exact agreement", accuracy !== null && `${formatPercent(accuracy)}, where chance gives ${formatPercent(chance)}`],
    ["bias", bias !== null && describeBias(metric, bias)],
    ["sensitivity", share(sensitivity, "labelled passes were passed")],
    ["specificity", share(specificity, "labelled fails were failed")],
    ["ceiling", raters && `${describeKappa(raters)} among ${count(raters.names.length, "rater")}`],
  ];
}

function describeBias({ kind }: MetricSummary, bias: number): string {
  if (bias === 0) return "none";
  const size = kind === "passFail" ? `${formatNumber(Math.abs(bias) * 100)} points` : formatNumber(Math.abs(bias));
  return `${size} ${bias > 0 ? "above" : "below"} the labels`;
}

function bySlice({ slices }: RunSummary, name: string): Fact[] {
  const isHoldout = ({ slice }: (typeof slices)[number]): number => Number("holdout" in slice);
  return slices
    .toSorted((a, b) => isHoldout(b) - isHoldout(a))
    .flatMap(({ slice, metrics }): Fact[] => {
      const agreement = metrics[name]?.agreement;
      return agreement?.n
        ? [[formatSlice(slice), `${describeKappa(agreement)} on ${count(agreement.n, "label")}`]]
        : [];
    })
    .slice(0, SLICES_SHOWN);
}

function confusionMatrix(metric: MetricSummary, agreement: Agreement, style: Style): string[] {
  const { n, levels, confusion: counts } = agreement;
  if (n === 0 || levels.length === 0) return [];
  const labels = levels.map((level) => levelName(metric, level));
  return countTable("Confusion", { rowTitle: "label", columnTitle: "score", labels, counts }, style);
}

/** Whether the report's worst trials show this metric's disagreements anyway, and with their outputs. */
function areAmongWorst(summary: RunSummary, name: string, { disagreements }: Agreement): boolean {
  const shown = shownTrials(summary).filter(({ reasons }) => reasons.some(({ metric }) => metric === name));
  return disagreements.slice(0, DISAGREEMENTS_SHOWN).every(({ id }) => shown.some((trial) => trial.id === id));
}

function disagreements(metric: MetricSummary, agreement: Agreement, { colors, width }: Style): string[] {
  const room = width - 6;
  const lines = agreement.disagreements.slice(0, DISAGREEMENTS_SHOWN).flatMap(({ id, label, score, rationale }) => {
    const shownId = shortName(plainLine(id), room >> 1);
    const verdicts = plainLine(`labelled ${levelName(metric, label)}, scored ${levelName(metric, score)}`);
    const why = rationale ? wrap(fit(plainLine(rationale), (room - 8) * RATIONALE_LINES), room) : [];
    return [
      `${colors.cyan(shownId)}  ${fit(verdicts, room - widthOf(shownId))}`,
      ...indent(why.map((line) => fit(line, room))),
    ];
  });
  return lines.length > 0 ? [colors.bold("Worst disagreements"), ...indent(lines)] : [];
}
