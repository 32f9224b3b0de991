import { runInNewContext } from "node:vm";

/**
 * Collects all garbage, and shrinks the young generation. It is for large
 * work only, since setting any of V8's flags voids Node's caches of compiled code.
 */
export function collectGarbage(): void {
  process.getBuiltinModule("node:v8").setFlagsFromString("--expose-gc");
  runInNewContext('gc({ type: "major", execution: "sync", flavor: "last-resort" })');
}
