import { PlumblineError } from "../../evaluation/errors.ts";
import { dot } from "../../stats/dot.ts";
import type { Match } from "./near-duplicates.ts";
import { RandomPlanes, WORDS } from "./random-planes.ts";

/** Each input is set against all before it, so the time for one grows with their number. */
export const MAX_EMBEDDED = 100_000;

/** A pair may be ruled out after each block of this many words. */
const BLOCK = 4;
/** In standard deviations: a pair right at the threshold is passed over about once in 10,000 times. */
const MARGIN = 4.5;

/** An input's embedding, ready to be looked up and added. */
export interface Meaning {
  readonly input: unknown;
  readonly direction: Float32Array;
  /** A bit for each random plane: which side of it the embedding lies on. */
  readonly sides: Int32Array;
}

/**
 * Finds an input whose embedding points the same way. Two vectors lie on opposite sides of a random plane in
 * proportion to their angle (Charikar 2002), so counting bits rules out most pairs without a dot product. Unrelated
 * inputs go after the first few bits, and those on one topic, which some embedders put close together, after more.
 */
export class Paraphrases {
  readonly #threshold: number;
  /** By block, the most bits that may differ up to its end. */
  readonly #mostApart: Int32Array;
  readonly #kept: Pick<Meaning, "input" | "direction">[] = [];
  /** By block, the words of every input, end to end, so that a search reads memory in order. */
  #blocks = Array.from({ length: WORDS / BLOCK }, () => new Int32Array(BLOCK));
  #planes: RandomPlanes | undefined;

  constructor(threshold = 0.9) {
    const share = Math.acos(threshold) / Math.PI;
    this.#threshold = threshold;
    this.#mostApart = Int32Array.from(this.#blocks, (_, block) => {
      const bits = (block + 1) * BLOCK * 32;
      return Math.ceil(bits * share + MARGIN * Math.sqrt(bits * share * (1 - share)));
    });
  }

  meaningOf(input: unknown, vector: ArrayLike<number>): Meaning {
    this.#planes ??= new RandomPlanes(vector.length);
    const direction = new Float32Array(vector);
    const length = Math.sqrt(dot(direction, direction));
    if (length === 0 || direction.length !== this.#planes.dimensions)
      throw new PlumblineError("The embedder must give vectors of one length, and none that is all zeros.", {
        code: "unusable-reply",
      });
    for (let at = 0; at < direction.length; at++) (direction[at] as number) /= length;
    return { input, direction, sides: this.#planes.sidesOf(direction) };
  }

  find({ direction, sides }: Meaning): Match | undefined {
    for (let index = 0; index < this.#kept.length; index++) {
      if (!this.#mayBeClose(sides, index)) continue;
      const other = this.#kept[index] as Meaning;
      const similarity = dot(direction, other.direction);
      // The tolerance is for single precision, in which a vector's cosine with itself may fall short of 1.
      if (similarity >= this.#threshold - 1e-6) return { input: other.input, similarity };
    }
    return undefined;
  }

  #mayBeClose(sides: Int32Array, index: number): boolean {
    let apart = 0;
    for (let block = 0; block < this.#blocks.length; block++) {
      const words = this.#blocks[block] as Int32Array;
      for (let word = 0; word < BLOCK; word++)
        apart += countBits((sides[block * BLOCK + word] as number) ^ (words[index * BLOCK + word] as number));
      if (apart > (this.#mostApart[block] as number)) return false;
    }
    return true;
  }

  add({ input, direction, sides }: Meaning): void {
    const start = (this.#kept.push({ input, direction }) - 1) * BLOCK;
    if (start === this.#blocks[0]?.length) this.#blocks = this.#blocks.map(doubled);
    for (const [block, words] of this.#blocks.entries())
      words.set(sides.subarray(block * BLOCK, (block + 1) * BLOCK), start);
  }
}

function doubled(words: Int32Array): Int32Array<ArrayBuffer> {
  const longer = new Int32Array(words.length * 2);
  longer.set(words);
  return longer;
}

function countBits(word: number): number {
  const pairs = word - ((word >>> 1) & 0x55555555);
  const nibbles = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return Math.imul((nibbles + (nibbles >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}
