import type { LabelItem } from "../../../calibration/labels/labelling.ts";
import { type Answer, NO_ANSWER } from "../../../calibration/labels/ratings.ts";
import type { Section } from "../../../calibration/labels/sections.ts";
import type { Rating } from "../../../evaluation/sample.ts";
import type { LabelSheet, LabelSource } from "../../shared/label-source.ts";

/** Outputs are fetched this far ahead, so that each is on the screen as soon as the one before it is rated. */
const PREFETCHED = 3;

/** One question about the output at this place in the list. */
export interface Position {
  readonly at: number;
  readonly metric: string;
}

export interface Change extends Position {
  readonly before: Partial<Answer>;
  readonly after: Partial<Answer>;
}

/**
 * A rater's work on a sheet. A change counts on the page at once, so the next key always goes to the next question,
 * and is then saved in its turn. When a save fails, nothing more is taken until it has been made.
 */
export class RatingSession {
  readonly sheet: LabelSheet;
  readonly metrics: readonly string[];
  items: readonly LabelItem[];
  /** The question that keys answer. */
  position: Position;
  /** Oldest first. */
  readonly unsaved: Change[] = [];
  /** What `undo` takes back, latest last. */
  readonly history: Change[] = [];
  /** Why the oldest unsaved change couldn't be saved. */
  failure: string | undefined;
  /** What became of the rater's last input, where that isn't a plain change. */
  hint: string | undefined;
  readonly #source: LabelSource;
  readonly #redraw: () => void;
  readonly #outputs = new Map<number, { sections?: Section[]; error?: string }>();

  /** Starts at the output with this id, or else at the first that isn't rated. */
  constructor(source: LabelSource, sheet: LabelSheet, id: string | undefined, redraw: () => void) {
    this.sheet = sheet;
    this.metrics = Object.keys(sheet.metrics);
    this.items = sheet.items;
    this.#source = source;
    this.#redraw = redraw;
    const asked = sheet.items.findIndex((item) => item.id === id);
    const first = { at: Math.max(0, asked), metric: this.metrics[0] ?? "" };
    this.position = (asked < 0 ? this.#nextUnrated(0) : this.unratedIn(asked)) ?? first;
    this.#fetchAround();
  }

  /** What there is to read of the current output. Neither part is there while it loads. */
  get output(): { sections?: Section[]; error?: string } {
    return this.#outputs.get(this.position.at) ?? {};
  }

  answerAt({ at, metric }: Position): Answer {
    return this.items[at]?.answers[metric] ?? NO_ANSWER;
  }

  /** The first question about this output that has no rating. */
  unratedIn(at: number): Position | undefined {
    const metric = this.metrics.find((name) => this.answerAt({ at, metric: name }).rating === null);
    return metric === undefined ? undefined : { at, metric };
  }

  /** Goes to an output, at its first question unless another is named. Does nothing past the ends of the list. */
  open(at: number, metric = this.metrics[0] ?? ""): void {
    if (!this.items[at]) return;
    this.position = { at, metric };
    this.#fetchAround();
    this.tell(undefined);
  }

  /** Rates one question about the current output, and moves to the next question, or to the next unrated output. */
  rate(metric: string, rating: Rating): void {
    const { at } = this.position;
    if (!this.change({ at, metric }, { rating })) return;
    const following = this.metrics[this.metrics.indexOf(metric) + 1];
    const next = following === undefined ? this.#nextUnrated(at) : { at, metric: following };
    this.open(next?.at ?? at, next?.metric ?? metric);
  }

  /** Sets a rating or a note without moving on. Says whether it was taken. */
  change(position: Position, after: Partial<Answer>): boolean {
    if (this.failure) return false;
    if (!this.#outputs.get(position.at)?.sections) {
      this.tell("Nothing was rated, since this output isn't on the screen yet.");
      return false;
    }
    const { rating, note } = this.answerAt(position);
    const change = { ...position, before: "note" in after ? { note } : { rating }, after };
    this.history.push(change);
    this.#apply(change);
    return true;
  }

  /** Takes back the last change, and goes to its question. */
  undo(): void {
    const last = this.failure ? undefined : this.history.pop();
    if (!last) return;
    this.#apply({ ...last, before: last.after, after: last.before });
    this.open(last.at, last.metric);
    this.tell(`Took back the ${"note" in last.after ? "note on" : "rating of"} ${last.metric} for this output.`);
  }

  retry(): void {
    if (!this.failure) return;
    this.failure = undefined;
    this.#fetchAround();
    this.#redraw();
    void this.#saveAll();
  }

  tell(hint: string | undefined): void {
    this.hint = hint;
    this.#redraw();
  }

  #apply(change: Change): void {
    const { id, answers } = this.items[change.at] as LabelItem;
    const answer = { ...this.answerAt(change), ...change.after };
    this.items = this.items.with(change.at, { id, answers: { ...answers, [change.metric]: answer } });
    if (this.unsaved.push(change) === 1) void this.#saveAll();
    this.tell(undefined);
  }

  async #saveAll(): Promise<void> {
    while (this.unsaved[0] && !this.failure) {
      const { at, metric, after } = this.unsaved[0];
      try {
        await this.#source.saveAnswer({ ...this.#requestAbout(at), metric, change: after });
        this.unsaved.shift();
      } catch (error) {
        this.failure = (error as Error).message;
      }
      this.#redraw();
    }
  }

  #requestAbout(at: number): { token: string; id: string } {
    return { token: this.sheet.token, id: this.items[at]?.id ?? "" };
  }

  /** Every place in the list, from `start` round to the one before it. */
  #placesFrom(start: number): number[] {
    return this.items.map((_, offset) => (start + offset) % this.items.length);
  }

  #nextUnrated(start: number): Position | undefined {
    const at = this.#placesFrom(start).find((place) => this.unratedIn(place));
    return at === undefined ? undefined : this.unratedIn(at);
  }

  #fetchAround(): void {
    const { at } = this.position;
    const upcoming = this.#placesFrom(at + 1).filter((place) => this.unratedIn(place));
    for (const place of [at, ...upcoming.slice(0, PREFETCHED), at + 1, at - 1]) {
      const known = this.#outputs.get(place);
      if (!this.items[place] || (known && known.error === undefined)) continue;
      this.#outputs.set(place, {});
      void this.#source
        .labelSections(this.#requestAbout(place))
        .then(
          (sections) => this.#outputs.set(place, { sections }),
          (error: Error) => this.#outputs.set(place, { error: error.message }),
        )
        .then(this.#redraw);
    }
  }
}
