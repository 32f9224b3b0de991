import type { SliceValue } from "../../evaluation/gate.ts";
import { canonicalText } from "../../values/hash.ts";
import type { Json, JsonObject } from "../../values/json.ts";
import { NumberColumn } from "./columns.ts";

/** One metadata key, by sample. A missing value is null, and a list of tags puts its sample in each tag's slice. */
export class SliceColumn {
  readonly #codes = new NumberColumn(Uint32Array);
  readonly #values: SliceValue[][] = [[null]];
  readonly #scalarCodes = new Map<unknown, number>([[null, 0]]);
  readonly #nestedCodes = new Map<unknown, number>();

  get(sample: number): readonly SliceValue[] {
    return this.#values[this.#codes.get(sample)] as SliceValue[];
  }

  set(sample: number, value: Json = null): void {
    const nested = typeof value === "object" && value !== null;
    const codes = nested ? this.#nestedCodes : this.#scalarCodes;
    const key = nested ? canonicalText(value) : value;
    let code = codes.get(key);
    if (code === undefined) {
      const values = [...new Set(sliceValues(value))];
      code = this.#values.push(values.length > 0 ? values : [null]) - 1;
      codes.set(key, code);
    }
    this.#codes.set(sample, code);
  }
}

export function sliceValues(json: Json): SliceValue[] {
  if (typeof json !== "object" || json === null) return [json];
  if (Array.isArray(json)) return json.flatMap(sliceValues);
  const { $type, value } = json as JsonObject;
  // A tagged value such as a Date, a BigInt or a Set is known by what it holds.
  return $type === undefined ? [canonicalText(json)] : sliceValues(value ?? null);
}
