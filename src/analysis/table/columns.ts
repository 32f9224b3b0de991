type Numbers = Uint8Array | Uint32Array | Float64Array;

/**
 * Each outgrown array lingers until a collection, so columns grow boldly. Pages that are never written mostly take
 * no memory, but not always, so a column stops at the length that is `expected` of it, if that is enough.
 */
function roomFor(at: number, expected = 0): number {
  const bold = Math.max(64, at * (at < 2 ** 24 ? 8 : 2));
  return at < expected ? Math.min(bold, expected) : bold;
}

/** A typed array that grows as it is written. What was never written reads as 0. */
export class NumberColumn {
  readonly #Type: new (
    length: number,
  ) => Numbers;
  readonly #expected: number;
  #cells: Numbers;

  constructor(Type: new (length: number) => Numbers, expected = 0) {
    this.#expected = expected;
    this.#Type = Type;
    this.#cells = new Type(0);
  }

  get(at: number): number {
    return at < this.#cells.length ? (this.#cells[at] as number) : 0;
  }

  set(at: number, value: number): void {
    if (at >= this.#cells.length) {
      if (value === 0) return;
      const grown = new this.#Type(roomFor(at, this.#expected));
      grown.set(this.#cells);
      this.#cells = grown;
    }
    this.#cells[at] = value;
  }
}

const HASH_LENGTH = 16;

/** Short hashes, kept as bytes: as strings they would take over twice the memory, and slow every collection. */
export class HashColumn {
  readonly #expected: number;
  #bytes = Buffer.alloc(0);

  constructor(expected = 0) {
    this.#expected = expected;
  }

  has(at: number): boolean {
    return Boolean(this.#bytes[at * HASH_LENGTH]);
  }

  get(at: number): string | undefined {
    const start = at * HASH_LENGTH;
    return this.has(at) ? this.#bytes.toString("latin1", start, start + HASH_LENGTH) : undefined;
  }

  equals(at: number, other: HashColumn, otherAt: number): boolean {
    for (let i = 0; i < HASH_LENGTH; i++)
      if ((this.#bytes[at * HASH_LENGTH + i] ?? 0) !== (other.#bytes[otherAt * HASH_LENGTH + i] ?? 0)) return false;
    return true;
  }

  set(at: number, hash: string | undefined): void {
    const start = at * HASH_LENGTH;
    if (start >= this.#bytes.length) {
      if (hash === undefined) return;
      const grown = Buffer.alloc(roomFor(at, this.#expected) * HASH_LENGTH);
      grown.set(this.#bytes);
      this.#bytes = grown;
    }
    for (let i = 0; i < HASH_LENGTH; i++) this.#bytes[start + i] = hash === undefined ? 0 : hash.charCodeAt(i);
  }
}
