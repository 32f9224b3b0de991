import { runInNewContext } from "node:vm";

/**
 * Frees all that can be freed, memory outside the heap included, and shrinks the young generation. It is for large
 * work only, since setting any of V8's flags voids Node's caches of compiled code.
 */
export function collectGarbage(): void {
  process.getBuiltinModule("node:v8").setFlagsFromString("--expose-gc");
  // The second waits until what the first found has been freed.
  runInNewContext('gc({ type: "major", execution: "sync", flavor: "last-resort" }); gc()');
}
