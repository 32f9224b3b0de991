import { readLabelRows } from "../calibration/labels/labels-file.ts";
import { isRated } from "../calibration/labels/ratings.ts";
import type { Imported } from "../calibration/sheets/import-sheets.ts";
import { listNames } from "../dataset/names.ts";
import { shownPath } from "../dataset/paths.ts";
import { plain } from "../reporters/terminal/plain.ts";
import { formatCount } from "../values/format-count.ts";
import { count } from "../values/text.ts";
import { print, printJson } from "./output.ts";

/** What one `plumbline label` did. */
export interface LabelOutcome {
  readonly run: string;
  /** The labels file, and how many rows were added to it. */
  readonly path: string;
  readonly drawn: number;
  readonly imported: Imported | undefined;
  readonly calibration: { readonly path: string; readonly isNew: boolean } | undefined;
  /** The labelling page comes next. */
  readonly serves: boolean;
}

interface Flags {
  readonly count?: number;
  readonly out?: string;
  readonly export?: string;
  readonly json?: boolean;
}

export function showLabelOutcome(outcome: LabelOutcome, flags: Flags): void {
  const { run, path, drawn, imported, calibration } = outcome;
  const rows = readLabelRows(path);
  const rated = rows.filter(({ labels }) => Object.values(labels).some(isRated)).length;
  if (flags.json) {
    const ratings = imported && { ...imported, raters: [...imported.raters], ignored: [...imported.ignored] };
    const files = { labels: path, calibration: calibration?.path ?? null };
    printJson({ status: "passed", run, ...files, rows: rows.length, drawn, rated, imported: ratings });
    return;
  }
  const own = rows.filter((row) => row.drawn?.run === run).length;
  const byLevel = rows.find((row) => row.drawn?.run === run)?.drawn?.stratum?.metric;
  const lines = [
    drawn > 0 &&
      `Drew ${count(drawn, "output")} of run ${run} at random${byLevel ? `, evenly over the levels of ${byLevel}` : ""}.`,
    own < (flags.count ?? 0) && `The run has only ${count(own, "output")} to draw from.`,
    own === 0 && !imported && `No row is from run ${run}. To add some of its outputs, give --count.`,
    imported && describeImport(imported),
    `${shownPath(path)} has ${count(rows.length, "row")}, ${formatCount(rated)} of them rated.`,
    calibration?.isNew && `Wrote ${shownPath(calibration.path)}. It will run once some rows are rated.`,
    flags.export && `Wrote ${flags.export}. Give each rater a copy under their own name.`,
    ...nextSteps(outcome, flags, rated < rows.length || !!calibration?.isNew),
  ];
  print(plain(lines.filter(Boolean).join("\n")));
}

function describeImport({ added, replaced, unchanged, notes, raters, ignored }: Imported): string {
  return [
    `Imported ${count(added, "new rating")}${raters.size > 0 ? ` by ${[...raters].join(", ")}` : ""}.`,
    replaced > 0 && `Replaced ${formatCount(replaced)}.`,
    unchanged > 0 && `${count(unchanged, "was", "were")} there already.`,
    notes > 0 && `Kept ${count(notes, "note")}.`,
    ignored.size > 0 && `Left out the columns that name no metric: ${listNames([...ignored])}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

function nextSteps({ run, calibration, serves }: LabelOutcome, flags: Flags, hasUnrated: boolean): string[] {
  const label = `plumbline label ${run}${flags.out ? ` --out ${quoted(flags.out)}` : ""}`;
  const rate = flags.export
    ? [`${label} --import ${quoted(flags.export)}   once it is rated`]
    : [`${label} --open   rate in a browser`, `${label} --export NAME.csv   or in a spreadsheet`];
  const steps = [
    ...((hasUnrated || flags.export) && !serves ? rate : []),
    ...(calibration ? [`plumbline run ${quoted(shownPath(calibration.path))}   measure the agreement`] : []),
  ];
  return steps.length > 0 ? ["Next:", ...steps.map((step) => `  ${step}`)] : [];
}

const quoted = (path: string): string => (/\s/.test(path) ? `"${path}"` : path);
