import { types } from "node:util";
import type { DatasetCheck } from "../../evaluation/declaration.ts";
import { RefusalError } from "../../evaluation/errors.ts";
import type { RecordedSample, Sample } from "../../evaluation/sample.ts";
import type { AnyTrial } from "../../evaluation/trial.ts";
import { isPromiseLike } from "../../values/json.ts";
import { preview } from "../../values/text.ts";
import type { MaterialOptions, Picker } from "./material.ts";
import { isDistinctive, quotableIn, quotes, textOf, wording } from "./quotation.ts";

type Row = Sample & Partial<RecordedSample>;
type Pair = { readonly input?: unknown; readonly output: unknown };
type Worded = Readonly<Record<keyof Pair, string>>;

/** What a judge is told, whichever row it scores. */
interface Told {
  readonly instructions: readonly (string | undefined)[];
  readonly examples: readonly (Pair & { readonly rationale?: unknown })[];
}

/**
 * Refuses a judge that has been shown a row it is scored on, which would flatter its scores and its kappa.
 * Case, spacing and punctuation don't count. A text that rows share, such as a stock apology, identifies none.
 */
export function leakCheck(told: Told, pickers: MaterialOptions<AnyTrial>): () => DatasetCheck {
  const prose = wording([told.instructions, told.examples.map(({ rationale }) => rationale)]);
  const examples = told.examples.map(wordedPair);
  const quotable = quotableIn([prose, ...examples.flatMap(Object.values)]);

  /** Where one long text of a row is given away. Examples are searched only on the given side. */
  function placeOf(text: string, side?: "input" | "output"): string | undefined {
    if (!isDistinctive(text)) return undefined;
    if (prose.includes(text)) return "instructions";
    return side && exampleAt(examples.findIndex((example) => example[side].includes(text)));
  }

  return () => {
    const suspects = new Map<string, Suspect>();
    let soleInput: string | null | undefined;

    function note(row: Row, texts: readonly string[], otherHalf: unknown, side?: "input" | "output"): void {
      for (const text of texts) {
        const known = suspects.get(text);
        const place = known ? undefined : placeOf(text, side);
        const rest = known || place ? wording(otherHalf) : "";
        if (known) known.shared ||= known.rest !== rest;
        if (place) suspects.set(text, { place, row, rest, shared: false });
      }
    }

    return {
      sample(row) {
        const recorded = row.output !== undefined;
        const inputs = quotable(forms(row, row.input, pickers.input));
        const outputs = recorded ? quotable(forms(row, row.output, pickers.target)) : [];
        const copy = copyIn(examples, inputs, outputs);
        if (copy) return leak(copy, row);
        if (soleInput === undefined) soleInput = wording(row.input);
        else if (soleInput !== null && soleInput !== wording(row.input)) soleInput = null;
        note(row, outputs, row.input, "output");
        // An example of another output for a recorded row's input is another row.
        note(row, inputs, row.output, recorded ? undefined : "input");
        return undefined;
      },
      end() {
        // An input that every row has is the task itself, which a judge may be told.
        const found = [...suspects].find(([text, { shared }]) => !shared && text !== soleInput)?.[1];
        return found && leak(found.place, found.row);
      },
    };
  };
}

/**
 * Throws when a trial is a copy of an example. A judge that is called from another function is hidden from the
 * check of the dataset, and this is the part of that check that one trial can settle.
 */
export function copyGuard(examples: readonly Pair[]): (row: Row, judged: Pair) => void {
  if (examples.length === 0) return () => {};
  const worded = examples.map(wordedPair);
  const quotable = quotableIn(worded.flatMap(Object.values));
  return (row, { input, output }) => {
    const copy = copyIn(worded, quotable([row.input, input]), quotable([row.output, output]));
    if (copy) throw new RefusalError(leak(copy, row), { code: "judge-saw-sample" });
  };
}

const wordedPair = ({ input, output }: Pair): Worded => ({ input: wording(input), output: wording(output) });

const copyIn = (
  examples: readonly Worded[],
  inputs: readonly string[],
  outputs: readonly string[],
): string | undefined =>
  exampleAt(examples.findIndex(({ input, output }) => quotes(input, inputs) && quotes(output, outputs)));

/** A row's input or output that the judge has been shown. */
interface Suspect {
  readonly place: string;
  readonly row: Row;
  /** The row's other half. */
  readonly rest: string;
  /** A different row has the same text. */
  shared: boolean;
}

const exampleAt = (index: number): string | undefined => (index < 0 ? undefined : `example ${index + 1}`);

function leak(place: string, { id, input }: Row): string {
  return (
    `The judge's ${place} ${place === "instructions" ? "contain" : "contains"} a row that it is scored on ` +
    `(${id === undefined ? "" : `id ${preview(id)}, `}input ${preview(input, 60)}), which would flatter its scores. ` +
    "Take the row out of the dataset, or show the judge another one."
  );
}

/** A value as it is stored, and as the judge reads it where that can be known before the run. */
function forms(row: Row, stored: unknown, picker: Picker<AnyTrial> | undefined): unknown[] {
  if (!picker || types.isAsyncFunction(picker)) return [stored];
  const { id, input, output, expected, metadata = {} } = row;
  try {
    const picked = picker({ id, input, output, expected, metadata } as AnyTrial);
    if (isPromiseLike(picked)) picked.then(undefined, () => {});
    else if (picked !== undefined) return [stored, textOf(picked)];
  } catch {
    // The picker needs more of a trial than a row holds. A real fault in it will error the trial.
  }
  return [stored];
}
