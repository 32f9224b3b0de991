import { distance } from "fastest-levenshtein";
import { shownPath } from "../../dataset/paths.ts";
import { RefusalError } from "../../evaluation/errors.ts";
import type { MetricSpec } from "../../evaluation/metric.ts";
import { Blobs } from "../../runlog/blobs.ts";
import { clip, count, preview, suggest } from "../../values/text.ts";
import { type LabelledSample, type LabelRow, updateLabelRows, withRating } from "../labels/labels-file.ts";
import { raterNames } from "../labels/rater-names.ts";
import { answersIn, levelName, readRating, storedRating } from "../labels/ratings.ts";
import type { SheetOptions } from "./export-sheet.ts";
import { readSheet, type SheetCells } from "./read-sheet.ts";
import { keyOf, mayBeSameText, shownText } from "./sheet-cells.ts";

const MOST_LISTED = 20;

export interface ImportOptions extends SheetOptions {
  /** Let a rating replace a different one by the same rater. */
  readonly overwrite?: boolean | undefined;
}

export interface Imported {
  added: number;
  replaced: number;
  /** Ratings that the labels file already had. */
  unchanged: number;
  readonly raters: Set<string>;
  /** Headings of filled columns that hold no metric's ratings. */
  readonly ignored: Set<string>;
}

/** Adds the ratings in some sheets to a labels file: all of them or, with a `RefusalError`, none. An empty cell removes nothing. */
export async function importSheets(sheets: readonly string[], options: ImportOptions): Promise<Imported> {
  const sheetRows = (await Promise.all(sheets.map((sheet) => readSheet(sheet, options)))).flat();
  const imported: Imported = { added: 0, replaced: 0, unchanged: 0, raters: new Set(), ignored: new Set() };
  updateLabelRows(options.path, (rows) => {
    const merge = new Merge(rows, options, imported);
    const problems = sheetRows.flatMap((row) => {
      try {
        if ("problem" in row) return `${row.place}: ${row.problem}`;
        merge.add(row, row.place);
        return [];
      } catch (error) {
        return `${row.place}: ${(error as Error).message}.`;
      }
    });
    if (problems.length === 0) return merge.lines();
    const more = problems.length > MOST_LISTED ? [`and ${count(problems.length - MOST_LISTED, "more row")}`] : [];
    const heading = `Nothing was imported, because of ${count(problems.length, "bad row")}:`;
    throw new RefusalError([heading, ...problems.slice(0, MOST_LISTED), ...more].join("\n  "));
  });
  return imported;
}

class Merge {
  readonly #rows: readonly LabelRow[];
  readonly #options: ImportOptions;
  readonly #imported: Imported;
  readonly #byKey: Map<string, LabelRow>;
  readonly #byId: Map<string, LabelRow>;
  readonly #raterNamed: (name: string) => string;
  readonly #changed = new Map<LabelRow, LabelledSample>();
  /** Where in the sheets each rating was first met. */
  readonly #places = new Map<string, string>();

  constructor(rows: readonly LabelRow[], options: ImportOptions, imported: Imported) {
    this.#rows = rows;
    this.#options = options;
    this.#imported = imported;
    this.#raterNamed = raterNames(rows);
    this.#byKey = new Map(rows.map((row) => [keyOf(row), row]));
    this.#byId = new Map(rows.map((row) => [row.id, row]));
  }

  add(cells: SheetCells, place: string): void {
    for (const [heading, text] of cells.strays) this.#ignore(heading, text, cells);
    if (cells.ratings.length === 0) return;
    const row = this.#rowOf(cells);
    const rater = this.#raterNamed(cells.rater);
    for (const [metric, text] of cells.ratings) this.#rate(row, metric, rater, text, place);
    this.#imported.raters.add(rater);
  }

  lines(): string[] {
    return this.#rows.map((row) => (this.#changed.has(row) ? JSON.stringify(this.#changed.get(row)) : row.text));
  }

  /** A column of comments is welcome, but a metric's column under a misspelt heading would lose its ratings. */
  #ignore(heading: string, text: string, { ratings }: SheetCells): void {
    const names = Object.keys(this.#options.metrics);
    const isMisspelt = (name: string): boolean =>
      !ratings.some(([metric]) => metric === name) &&
      distance(name.toLowerCase(), heading.toLowerCase()) <= name.length / 4;
    if (names.some(isMisspelt))
      throw new Error(
        `${preview(text, 20)} is under the unknown metric ${preview(heading)}. ${suggest(heading, names).replace(/\.$/, "")}`,
      );
    this.#imported.ignored.add(heading);
  }

  #rowOf({ key, id, output }: SheetCells): LabelRow {
    const { path } = this.#options;
    const row = key ? this.#byKey.get(key) : this.#byId.get(id);
    if (!row)
      throw new Error(
        `No row of ${shownPath(path)} has the id ${preview(id, 40)}${key && " with this output"}. If the sheet is of another labels file, name that with --out`,
      );
    const isOthersId = row.id !== id && this.#byId.has(id) && Number(id) !== Number(row.id);
    if (isOthersId || !mayBeSameText(output, shownText(row, row.sample.output, new Blobs(path))))
      throw new Error(
        `The id or the output isn't what was exported for ${preview(row.id, 40)}: it was edited, or only some columns were sorted. Undo that, or export again`,
      );
    return row;
  }

  #rate(row: LabelRow, metric: string, rater: string, text: string, place: string): void {
    const spec = this.#options.metrics[metric] as MetricSpec;
    const sample = this.#changed.get(row) ?? row.sample;
    const value = readRating(metric, spec, text);
    const ratings = answersIn(sample.labels?.[metric]);
    const earlier = readRating(metric, spec, ratings.get(rater)?.rating);
    const slot = JSON.stringify([row.id, metric, rater]);
    const first = this.#places.get(slot);
    this.#places.set(slot, first ?? place);
    if (earlier !== undefined && earlier !== value && (first || !this.#options.overwrite)) {
      const remedy = first ? "Keep one" : "Add --overwrite to replace it, or --rater if this is someone else's";
      throw new Error(
        `${clip(rater, 40)} rates ${metric} of ${preview(row.id, 40)} as ${clip(text, 40)}, and as ${levelName(spec, earlier)} in ${first ?? `${shownPath(this.#options.path)}:${row.line}`}. ${remedy}`,
      );
    }
    this.#imported[earlier === undefined ? "added" : earlier === value ? "unchanged" : "replaced"]++;
    if (earlier !== value) this.#changed.set(row, withRating(sample, metric, rater, storedRating(spec, value)));
  }
}
