import { type StoredRequest, storedRequests } from "./export-files.ts";

/**
 * OTLP marks no trace's end, and a late span can change its figures. So the files are scanned once for the traces that
 * come back after a request without them. Every other trace ends at the first such request.
 *
 * Gives, by trace id, the number of the request in which it last comes back, counted from 1 across all the files.
 */
export async function findReturningTraces(files: readonly string[]): Promise<Map<string, number>> {
  const lastRequestOf = new Map<string, number>();
  const seen = new BloomFilter();
  let previous = new Set<string>();
  let number = 0;
  const scan = (request: StoredRequest) => {
    const ids = new Set(request.traceIds());
    number++;
    // An id is a slice of the file's text, which only a copy lets go of.
    for (const id of ids) if (!previous.has(id) && seen.add(id)) lastRequestOf.set(Buffer.from(id).toString(), number);
    previous = ids;
  };
  for (const file of files) for await (const requests of storedRequests(file)) requests.forEach(scan);
  return lastRequestOf;
}

const FILTER_BITS = 2 ** 25;
const PROBES = 4;

/** A set in a fixed 4 MB. It may take a new id for a known one, which here costs only an entry in a map. */
class BloomFilter {
  readonly #bits = new Uint8Array(FILTER_BITS / 8);

  /** Whether `id` may have been added before. */
  add(id: string): boolean {
    // FNV-1a, and a second hash to step by (Kirsch and Mitzenmacher, 2006).
    let hash = 0x811c9dc5;
    for (let at = 0; at < id.length; at++) hash = Math.imul(hash ^ id.charCodeAt(at), 0x01000193);
    const step = (hash >>> 15) | 1;
    let wasKnown = true;
    for (let probe = 0; probe < PROBES; probe++) {
      const bit = (hash + probe * step) & (FILTER_BITS - 1);
      const [byte, mask] = [this.#bits[bit >> 3] ?? 0, 1 << (bit & 7)];
      wasKnown &&= (byte & mask) !== 0;
      this.#bits[bit >> 3] = byte | mask;
    }
    return wasKnown;
  }
}
