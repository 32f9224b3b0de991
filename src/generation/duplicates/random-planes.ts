import { seededRandom } from "../../stats/random.ts";

const PLANES = 2048;
/** How many 32-bit words hold a bit for each plane. */
export const WORDS = PLANES / 32;
const ROUNDS = 3;

/**
 * Random planes through the origin, as the axes of a random rotation. Three rounds of random signs and a Hadamard
 * transform stand in for one (Andoni and others 2015), at a small part of the cost of a dot product for each plane.
 */
export class RandomPlanes {
  readonly dimensions: number;
  readonly #rotated: Float64Array;
  readonly #signs: readonly Float64Array[];

  constructor(dimensions: number) {
    const random = seededRandom("planes");
    this.dimensions = dimensions;
    this.#rotated = new Float64Array(Math.max(PLANES, 2 ** Math.ceil(Math.log2(dimensions))));
    this.#signs = Array.from({ length: ROUNDS }, () => this.#rotated.map(() => (random() < 0.5 ? -1 : 1)));
  }

  /** A bit for each plane, set when the vector is on its positive side. */
  sidesOf(vector: Float32Array): Int32Array {
    const rotated = this.#rotated.fill(0);
    rotated.set(vector);
    for (const signs of this.#signs) {
      for (let at = 0; at < rotated.length; at++) (rotated[at] as number) *= signs[at] as number;
      hadamard(rotated);
    }
    const sides = new Int32Array(WORDS);
    for (let bit = 0; bit < PLANES; bit++) (sides[bit >> 5] as number) |= Number((rotated[bit] as number) > 0) << bit;
    return sides;
  }
}

/** In place and unscaled, on a length that is a power of two. */
function hadamard(values: Float64Array): void {
  for (let half = 1; half < values.length; half *= 2)
    for (let start = 0; start < values.length; start += 2 * half)
      for (let at = start; at < start + half; at++) {
        const first = values[at] as number;
        const second = values[at + half] as number;
        values[at] = first + second;
        values[at + half] = first - second;
      }
}
