import type { GateResult, RunSummary } from "../../runlog/summary.ts";
import { count } from "../../values/text.ts";
import { formatGateFigure } from "../format-gate.ts";
import { failedFirst } from "../what-to-show.ts";
import { hang, table, wrap } from "./layout.ts";
import { plainLine } from "./plain.ts";
import type { Style } from "./style.ts";

/** Beside a failed gate, more that were met than this would push its cause off the screen. */
const MAX_MET_BESIDE_FAILED = 3;

/** Each gate with its figure, failed ones first. */
export function gatesSection(run: RunSummary, { colors, width }: Style): string[] {
  const { gates, status } = run;
  if (gates.length === 0) return [];
  const isJudged = status !== "invalid";
  const met = gates.filter(({ passed }) => passed).length;
  const foldsMet = status === "failed" && met > MAX_MET_BESIDE_FAILED;
  const shown = failedFirst(gates).filter(({ passed }) => !(passed && foldsMet));
  const room = Math.max(20, width - 6 - Math.max(...shown.map((gate) => formatGateFigure(run, gate).length)));
  const rows = (gate: GateResult): (string | string[])[] => {
    const paint = !isJudged ? colors.dim : gate.passed ? colors.green : colors.red;
    const mark = paint(!isJudged ? "?" : gate.passed ? "✓" : "✗");
    const lines = hang(`  ${mark} `, wrap(plainLine(gate.description), room));
    const detail = gate.detail
      ? wrap(plainLine(gate.detail), width - 6).map((line) => `      ${colors.dim(line)}`)
      : [];
    return [...lines.slice(0, -1), [lines.at(-1) ?? "", paint(formatGateFigure(run, gate))], ...detail];
  };
  return [
    colors.bold("Gates") + (isJudged ? "" : colors.dim("  not judged")),
    ...table(shown.flatMap(rows), "ll"),
    ...(foldsMet ? [`  ${colors.green("✓")} ${count(met, "other")}`] : []),
  ];
}
