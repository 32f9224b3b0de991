import { pipeline } from "node:stream/promises";

const CHUNK_LENGTH = 1 << 16;

/** Prints a long text as it is made, no faster than its reader takes it. */
export async function printAll(pieces: Iterable<string>): Promise<void> {
  await pipeline(chunksOf(pieces), process.stdout, { end: false }).catch((error: NodeJS.ErrnoException) => {
    // A reader that has left, such as `head`, is no failure of ours.
    if (error.code !== "EPIPE") throw error;
  });
}

function* chunksOf(pieces: Iterable<string>): Generator<string> {
  let chunk = "";
  for (const piece of pieces) {
    chunk += piece;
    if (chunk.length < CHUNK_LENGTH) continue;
    yield chunk;
    chunk = "";
  }
  yield chunk;
}
