import { distance } from "fastest-levenshtein";
import { shownPath } from "../../dataset/paths.ts";
import { RefusalError } from "../../evaluation/errors.ts";
import type { MetricSpec } from "../../evaluation/metric.ts";
import type { Labels } from "../../evaluation/sample.ts";
import { Blobs } from "../../runlog/blobs.ts";
import { clip, count, preview, suggest } from "../../values/text.ts";
import { type LabelRow, updateLabelRows } from "../labels/labels-file.ts";
import { answersIn, levelName, NO_ANSWER, readRating, storedRating, withAnswer } from "../labels/ratings.ts";
import { raterNames } from "../labels/spellings.ts";
import { type ReadSheetOptions, readSheet, type SheetAnswer, type SheetCells } from "./read-sheet.ts";
import { keyOf, mayBeSameText, valueText } from "./sheet-cells.ts";

const MAX_LISTED = 20;

export interface ImportOptions extends ReadSheetOptions {
  /** Let a rating or a note replace a different one by the same rater. */
  readonly overwrite?: boolean | undefined;
}

export interface Imported {
  added: number;
  replaced: number;
  /** Ratings that the labels file already had. */
  unchanged: number;
  /** Notes that are new or changed. */
  notes: number;
  readonly raters: Set<string>;
  /** Headings of filled columns that hold no metric's ratings. */
  readonly ignored: Set<string>;
}

/**
 * Adds the ratings and notes in some sheets to a labels file: all of them or, with a `RefusalError`, none. An empty
 * cell removes nothing.
 */
export async function importSheets(sheets: readonly string[], options: ImportOptions): Promise<Imported> {
  const sheetRows = (await Promise.all(sheets.map((sheet) => readSheet(sheet, options)))).flat();
  const imported: Imported = {
    added: 0,
    replaced: 0,
    unchanged: 0,
    notes: 0,
    raters: new Set(),
    ignored: new Set(),
  };
  updateLabelRows(options.path, Object.keys(options.metrics), (rows) => {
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
    if (problems.length === 0) return { labels: merge.changed };
    const more = problems.length > MAX_LISTED ? [`and ${count(problems.length - MAX_LISTED, "more row")}`] : [];
    const heading = `Nothing was imported, because of ${count(problems.length, "bad row")}:`;
    throw new RefusalError([heading, ...problems.slice(0, MAX_LISTED), ...more].join("\n  "), {
      code: "bad-sheet",
      data: { problems },
    });
  });
  return imported;
}

class Merge {
  readonly changed = new Map<LabelRow, Labels>();
  readonly #options: ImportOptions;
  readonly #imported: Imported;
  readonly #byKey: Map<string, LabelRow>;
  readonly #byId: Map<string, LabelRow>;
  readonly #raterNamed: (name: string) => string;
  /** Where in the sheets each answer was first met. */
  readonly #places = new Map<string, string>();

  constructor(rows: readonly LabelRow[], options: ImportOptions, imported: Imported) {
    this.#options = options;
    this.#imported = imported;
    this.#raterNamed = raterNames(rows);
    this.#byKey = new Map(rows.map((row) => [keyOf(row), row]));
    this.#byId = new Map(rows.map((row) => [row.id, row]));
  }

  add(cells: SheetCells, place: string): void {
    for (const [heading, text] of cells.strays) this.#ignore(heading, text, cells);
    if (cells.answers.length === 0) return;
    const row = this.#rowOf(cells);
    const rater = this.#raterNamed(cells.rater);
    for (const answer of cells.answers) this.#answer(row, rater, answer, place);
    this.#imported.raters.add(rater);
  }

  /** A column of the rater's own is welcome, but a metric's column under a misspelt heading would lose its ratings. */
  #ignore(heading: string, text: string, { answers }: SheetCells): void {
    const names = Object.keys(this.#options.metrics);
    const isMisspelt = (name: string): boolean =>
      !answers.some(({ metric, rating }) => metric === name && rating !== "") &&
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
    // The sheet may have been exported for other metrics, whose judges read other parts of the output.
    const picked = Object.values(row.drawn?.material ?? {}).map((material) => material.output);
    const isExported = [row.values.output, ...picked].some(
      (json) => json !== undefined && mayBeSameText(output, valueText(json, new Blobs(path))),
    );
    if (isOthersId || !isExported)
      throw new Error(
        `The id or the output isn't what was exported for ${preview(row.id, 40)}: it was edited, or only some columns were sorted. Undo that, or export again`,
      );
    return row;
  }

  #answer(row: LabelRow, rater: string, { metric, rating: text, note }: SheetAnswer, place: string): void {
    const { path, metrics, overwrite } = this.#options;
    const spec = metrics[metric] as MetricSpec;
    const labels = this.changed.get(row) ?? row.labels;
    const earlier = answersIn(labels[metric]).get(rater) ?? NO_ANSWER;
    const [before, value] = [earlier.rating, text].map((rating) => readRating(metric, spec, rating));
    const slot = JSON.stringify([row.id, metric, rater]);
    const first = this.#places.get(slot);
    this.#places.set(slot, first ?? place);

    const refuseConflict = (what: string): void => {
      if (overwrite && !first) return;
      const remedy = first ? "Keep one" : "Add --overwrite to replace it, or --rater if this is someone else's";
      throw new Error(`${clip(rater, 40)} ${what} in ${first ?? `${shownPath(path)}:${row.line}`}. ${remedy}`);
    };
    const about = `${metric} of ${preview(row.id, 40)}`;
    const isNewRating = value !== undefined && value !== before;
    const isNewNote = note !== "" && note !== earlier.note && `'${note}` !== earlier.note;
    if (isNewRating && before !== undefined)
      refuseConflict(`rates ${about} as ${clip(text, 40)}, and as ${levelName(spec, before)}`);
    if (isNewNote && earlier.note !== "") refuseConflict(`has another note on ${about}`);

    if (value !== undefined) this.#imported[before === undefined ? "added" : isNewRating ? "replaced" : "unchanged"]++;
    if (isNewNote) this.#imported.notes++;
    const answer = { rating: storedRating(spec, value ?? before), note: isNewNote ? note : earlier.note };
    if (isNewRating || isNewNote) this.changed.set(row, withAnswer(labels, metric, rater, answer));
  }
}
