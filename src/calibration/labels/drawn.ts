import type { Ending } from "../../evaluation/conversation.ts";
import { RefusalError } from "../../evaluation/errors.ts";
import type { PickedMaterial } from "../../evaluators/judge/picked-material.ts";
import type { Level } from "../../stats/scale.ts";
import { canonicalText, shortHash } from "../../values/hash.ts";
import { isPlainObject, type Json, type JsonObject } from "../../values/json.ts";

export const LABELS_FORMAT = 1;
export const ENCODED_FIELDS = ["input", "output", "expected", "metadata", "trajectory", "messages"] as const;

export type EncodedValues = Partial<Record<(typeof ENCODED_FIELDS)[number], Json>>;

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
  /** Present in a draw by level. */
  readonly stratum?: Stratum;
  /** By evaluator, what each judge picked to read. Missing if the run is too old to have recorded that. */
  readonly material?: Readonly<Record<string, PickedMaterial>>;
  /** Present when the subject was a conversation. The turns are encoded. */
  readonly conversation?: { readonly turns: Json | undefined; readonly ended: Ending | undefined };
  /** Of the values that were rated. */
  readonly hash: string;
}

/** The outputs of a run that one metric gave one level, and how many there are. */
export interface Stratum {
  readonly metric: string;
  readonly level: Level;
  readonly size: number;
}

/** The hash of what a rating is about. */
export function ratedHash({ input, output, expected, messages }: EncodedValues): string {
  return shortHash(canonicalText({ input, output, expected, messages } as JsonObject));
}

/** The `drawn` field of a row or a trial, if `plumbline label` wrote it. */
export function asDrawn(field: unknown): Drawn | undefined {
  return isPlainObject(field) && typeof field.format === "number" ? (field as unknown as Drawn) : undefined;
}

/** The parts of a row that `plumbline label` wrote. Throws a `RefusalError` if it isn't the row that was drawn. */
export function drawnRow(
  row: Partial<Record<keyof EncodedValues | "drawn", unknown>>,
): { drawn: Drawn; values: EncodedValues } | undefined {
  const format = asDrawn(row.drawn)?.format;
  if (format === undefined) return undefined;
  if (format > LABELS_FORMAT)
    throw new RefusalError(
      `This row has the labels format ${format}, and this plumbline reads up to ${LABELS_FORMAT}. Upgrade plumbline`,
      { code: "newer-format", data: { format } },
    );
  const fields = Object.fromEntries([...ENCODED_FIELDS, "drawn" as const].map((field) => [field, row[field]]));
  // A dataset's reader makes a bigint of a large whole number. In encoded values a real bigint is tagged.
  const { drawn, ...values }: EncodedValues & { drawn: Drawn } = JSON.parse(
    JSON.stringify(fields, (_key, part) => (typeof part === "bigint" ? Number(part) : part)),
  );
  if (drawn.hash !== ratedHash(values))
    throw new RefusalError(
      'The output, input, expected value or transcript was edited after it was drawn to be rated. Undo the edit, or remove "drawn" from the row and rate it again',
      { code: "edited-row" },
    );
  return { drawn, values };
}
