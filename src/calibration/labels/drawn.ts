import { RefusalError } from "../../evaluation/errors.ts";
import { canonicalText, shortHash } from "../../values/hash.ts";
import { isPlainObject, type JsonObject } from "../../values/json.ts";

export const LABELS_FORMAT = 1;
export const ENCODED_FIELDS = ["input", "output", "expected", "metadata", "trajectory", "messages"] as const;

/** Where a row of a labels file came from. Such a row holds its values encoded, as a run log does. */
export interface Drawn {
  readonly format: number;
  readonly evaluation: string;
  readonly run: string;
  readonly repeat: number;
  readonly seed: string;
  /** The row's turn in the draw, from 1, and how many samples there were to draw from. */
  readonly place: number;
  readonly of: number;
  /** Of what the rater is shown. */
  readonly hash: string;
}

type Rated = Partial<Record<"input" | "output" | "expected" | "messages", unknown>>;

/** The hash of what a rating is about, from encoded values. */
export function ratedHash({ input, output, expected, messages }: Rated): string {
  return shortHash(canonicalText({ input, output, expected, messages } as JsonObject));
}

/** A row's provenance, if `plumbline label` wrote it. Throws a `RefusalError` if it isn't the row that was drawn. */
export function checkedDrawn(row: Rated & { readonly drawn?: unknown }): Drawn | undefined {
  if (!isPlainObject(row.drawn) || typeof row.drawn.format !== "number") return undefined;
  const drawn = row.drawn as unknown as Drawn;
  if (drawn.format > LABELS_FORMAT)
    throw new RefusalError(
      `This row has the labels format ${drawn.format}, and this plumbline reads up to ${LABELS_FORMAT}. Upgrade plumbline`,
    );
  if (drawn.hash !== ratedHash(row))
    throw new RefusalError(
      'The output, input, expected value or transcript was edited after it was drawn to be rated. Undo the edit, or remove "drawn" from the row and rate it again',
    );
  return drawn;
}
