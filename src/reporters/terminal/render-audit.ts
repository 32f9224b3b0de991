import { cellName } from "../../generation/cover.ts";
import type { Audit, BatchCounts, CellCoverage, Generation } from "../../generation/generation.ts";
import { count } from "../../values/text.ts";
import { formatCount, formatPercent, usageParts } from "../format.ts";
import { fit, hang, pack, widthOf } from "./layout.ts";
import { plainLine } from "./plain.ts";
import { renderRemarks } from "./remarks.ts";
import type { Style } from "./style.ts";

/** The files that were written, as they are to be shown. */
export interface AuditFiles {
  readonly out: string;
  readonly rejects: string | undefined;
}

/** Lines of parts. A line's parts are joined, and wrapped between them. */
type Fact = readonly (readonly (string | false)[])[];

const SHORT_CELLS_SHOWN = 8;
const MAX_VALUE_LENGTH = 30;

/** What a generation made and how varied it is, with no final line break. Its length doesn't grow with the samples. */
export function renderAudit({ audit, coverage }: Generation, files: AuditFiles, style: Style): string {
  const label = (name: string): string => name.padEnd("Rejected  ".length);
  const room = style.width - label("").length;
  const packed = (parts: Fact[number]): string[] =>
    pack(
      parts.flatMap((part) => (part ? [fit(plainLine(part), room)] : [])),
      " · ",
      room,
    );
  const facts = Object.entries(factsOf(audit, coverage)).flatMap(([name, lines]) =>
    hang(style.colors.bold(label(name)), lines.flatMap(packed)),
  );
  const paths = [
    ...hang(label("File"), [plainLine(files.out)]),
    ...hang(label("Rejects"), files.rejects ? [plainLine(files.rejects)] : []),
  ];
  return [
    headline(audit, style),
    facts,
    renderRemarks(audit.warnings, style.colors.yellow("Warning: "), style),
    [...renderRemarks(audit.notes, label("Note"), style), ...paths].map(style.colors.dim),
  ]
    .filter((section) => section.length > 0)
    .map((section) => section.join("\n"))
    .join("\n\n");
}

function headline({ added, wanted, total }: Audit, { colors, width }: Style): string[] {
  const isShort = added < wanted;
  const badge = `${colors.bold(isShort ? colors.yellow("SHORT") : colors.green("DONE"))}  `;
  const made = isShort ? `${formatCount(added)} of ${count(wanted, "sample")}` : count(added, "sample");
  return hang(badge, pack([`added ${made}`, `${formatCount(total)} in all`], " · ", width - widthOf(badge)));
}

function factsOf(audit: Audit, coverage: readonly CellCoverage[]): Record<string, Fact> {
  const { rejected, lengths, expected, variety, seeds, batches, usage } = audit;
  const tallied = (tallies: readonly BatchCounts[], width = Number.POSITIVE_INFINITY): string[] =>
    tallies.map(({ value, count }) => `${formatCount(count)}× ${fit(plainLine(value), width)}`);
  return {
    Rejected:
      rejected.length === 0
        ? [["none"]]
        : rejected.map(({ code, count, reasons }) => [`${formatCount(count)} ${code}`, ...tallied(reasons)]),
    Coverage: coverageFact(coverage),
    Length: lengths
      ? [
          [
            `median ${count(lengths.median, "character")}`,
            `most ${span(lengths.p10, lengths.p90)}`,
            `all ${span(lengths.min, lengths.max)}`,
          ],
        ]
      : [],
    Expected: expected.map(({ field, distinct, values, commonest }) => [
      `${field.replace(/^expected\.?/, "")}${field === "expected" ? "" : ": "}${count(distinct, "value")}`,
      ...(distinct < values ? tallied(commonest, MAX_VALUE_LENGTH) : ["all different"]),
    ]),
    Variety: variety
      ? [
          [
            `earlier ${formatPercent(variety.earlier)}`,
            `later ${formatPercent(variety.later)}`,
            variety.declined ? "falling" : "no clear fall",
          ],
        ]
      : [["too few samples to tell"]],
    Seeds:
      seeds.count > 0
        ? [[`${formatCount(seeds.shown)} of ${formatCount(seeds.count)} shown`, `strategy ${seeds.strategy}`]]
        : [],
    Batches: [
      [
        formatCount(batches.count),
        batches.failed > 0 && `${formatCount(batches.failed)} failed`,
        batches.shrunk > 0 && `${formatCount(batches.shrunk)} too large, and made smaller`,
      ],
    ],
    Model: usage.calls > 0 ? [usageParts(usage)] : [],
  };
}

function coverageFact(coverage: readonly CellCoverage[]): Fact {
  if (coverage.length === 0) return [];
  const counts = coverage.map(({ count }) => count);
  const short = coverage.filter(({ count, target }) => count < target).sort((a, b) => a.count - b.count);
  return [
    [
      `${formatCount(counts.filter(Boolean).length)} of ${count(coverage.length, "cell")} have samples`,
      `${span(Math.min(...counts), Math.max(...counts))} in each`,
    ],
    ...short.slice(0, SHORT_CELLS_SHOWN).map(({ cell, count, target }) => [`${count} of ${target}: ${cellName(cell)}`]),
    [short.length > SHORT_CELLS_SHOWN && `and ${count(short.length - SHORT_CELLS_SHOWN, "more short cell")}`],
  ];
}

function span(least: number, most: number): string {
  return least === most ? formatCount(least) : `${formatCount(least)} to ${formatCount(most)}`;
}
