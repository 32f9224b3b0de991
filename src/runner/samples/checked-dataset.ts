import { HashColumn } from "../../analysis/table/columns.ts";
import { unknownTexts } from "../../models/transcript/unknown-fields.ts";
import type { RunHeader } from "../../runlog/format.ts";
import { encode, type Findings, UnrecordableError } from "../../values/encode.ts";
import { canonicalText, contentHash, shortHash } from "../../values/hash.ts";
import type { Json, JsonObject } from "../../values/json.ts";
import { type CheckedSample, type LiveParts, liveParts } from "./checked-sample.ts";
import type { SampleFields } from "./sample-fields.ts";
import { Spool } from "./spool.ts";

/** A whole dataset, read once: what is checked is what runs, even if its source would now give something else. */
export class CheckedDataset {
  size = 0;
  /** The files that it was read from, when they were recorded. */
  files: RunHeader["datasetFiles"];
  #inputHashes = new HashColumn();
  #expectedHashes = new HashColumn();
  /** By index. A sample with no id here goes by its input's hash. */
  readonly #ids: (string | undefined)[] = [];
  #indexById: Map<string, number> | undefined;
  readonly #texts = new Spool();
  readonly #live = new Map<number, LiveParts>();
  /** Sums of the rows' hashes, which no reordering changes. */
  #high = 0;
  #low = 0;

  /** How many samples repeat the input of an earlier one. Known once sealed. */
  #repeatedInputs = 0;

  /** What a run's header says of it. */
  describe(): RunHeader["dataset"] {
    return {
      fingerprint: shortHash(`${this.size} ${this.#high} ${this.#low}`),
      samples: this.size,
      repeatedInputs: this.#repeatedInputs,
    };
  }

  /** Throws an error that says why the sample can't be recorded. */
  add(fields: SampleFields, id: string | undefined): void {
    const findings: Findings = {};
    const encoded = encodeFields(fields, findings);
    // Inputs that a trace didn't record aren't one input repeated.
    const known = unknownTexts(fields).includes("input") ? [id ?? this.size] : (encoded.input as Json);
    const inputHash = findings.opaque ? opaqueInputHash(fields, encoded, id) : shortHash(canonicalText(known));
    const live = liveParts(fields, findings);
    if (live) this.#live.set(this.size, live);
    const { all, expected } = textsBesidesInput(encoded);
    if (expected !== undefined) this.#expectedHashes.set(this.size, shortHash(expected));
    const rowHash = contentHash(`${id ?? ""}\n${inputHash}${all}`);
    this.#high = (this.#high + Number.parseInt(rowHash.slice(0, 8), 16)) % 2 ** 32;
    this.#low = (this.#low + Number.parseInt(rowHash.slice(8, 16), 16)) % 2 ** 32;
    this.#texts.push(JSON.stringify(encoded));
    this.#inputHashes.set(this.size, inputHash);
    this.#ids.push(id);
    this.size++;
  }

  /** Tells apart the samples that share an input and have no id: by their other fields, or else by number. */
  seal(): void {
    const samplesByInput = new Map<string, number>();
    for (let index = 0; index < this.size; index++) countUp(samplesByInput, this.#inputHashAt(index));
    this.#repeatedInputs = this.size - samplesByInput.size;
    if (this.#repeatedInputs === 0) return;
    const copies = new Map<string, number>();
    for (let index = 0; index < this.size; index++) {
      if (samplesByInput.get(this.#inputHashAt(index)) === 1 || this.#ids[index] !== undefined) continue;
      const id = `${this.idAt(index)}-${shortHash(textsBesidesInput(JSON.parse(this.#texts.at(index))).all).slice(0, 12)}`;
      const copy = countUp(copies, id);
      this.#ids[index] = copy === 1 ? id : `${id}-${copy}`;
    }
  }

  idAt(index: number): string {
    return this.#ids[index] ?? this.#inputHashAt(index);
  }

  /** The place of the sample with this id. `hint` is where it is likely to be. */
  indexOf(id: string, hint = 0): number | undefined {
    if (hint < this.size && this.idAt(hint) === id) return hint;
    this.#indexById ??= new Map(this.#ids.map((_id, index) => [this.idAt(index), index]));
    return this.#indexById.get(id);
  }

  at(index: number): CheckedSample {
    const [id, inputHash, expectedHash] = [this.idAt(index), this.#inputHashAt(index), this.#expectedHashes.get(index)];
    return { id, index, inputHash, expectedHash, text: this.#texts.at(index), live: this.#live.get(index) };
  }

  #inputHashAt(index: number): string {
    return this.#inputHashes.get(index) as string;
  }

  /** Frees the texts and the largest columns. No sample can be read after it. */
  close(): void {
    this.#texts.close();
    this.#inputHashes = new HashColumn();
    this.#expectedHashes = new HashColumn();
  }
}

/** Adds one to the count under `key`, and returns it. */
function countUp(counts: Map<string, number>, key: string): number {
  const count = (counts.get(key) ?? 0) + 1;
  counts.set(key, count);
  return count;
}

function encodeFields(fields: SampleFields, findings: Findings): JsonObject {
  try {
    return encode(fields, findings) as JsonObject;
  } catch (error) {
    throw error instanceof UnrecordableError ? error : new Error(`can't be recorded: ${(error as Error).message}`);
  }
}

/** The canonical text of all the other fields, and of the two that say what is right, if there are any. */
function textsBesidesInput(encoded: JsonObject): { all: string; expected: string | undefined } {
  let all = "";
  let expected: string | undefined;
  for (const field in encoded) {
    if (field === "input") continue;
    const text = canonicalText(encoded[field] as Json);
    all += `\n${field} ${text}`;
    if (field === "expected") expected = text;
    if (field === "trajectory") expected = `${expected ?? ""}\n${text}`;
  }
  return { all, expected };
}

/** Inputs whose state is hidden would all hash alike, and be taken for one input repeated. */
function opaqueInputHash(fields: SampleFields, encoded: JsonObject, id: string | undefined): string {
  const findings: Findings = {};
  encode(fields.input, findings);
  const text = canonicalText(encoded.input as Json);
  if (!findings.opaque) return shortHash(text);
  if (id === undefined)
    throw new Error(
      `has a ${findings.opaque} in its input, whose state can't be hashed into an id. Give the sample an "id"`,
    );
  return shortHash(`${text}\n${id}`);
}
