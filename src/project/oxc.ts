import { createRequire } from "node:module";

type Oxc = typeof import("@oxc-node/core");

let loaded: Oxc | undefined;

/** The compiler and resolver. It loads on first use, since on Node 20 only the hooks' thread may need it. */
export function oxc(): Oxc {
  loaded ??= createRequire(import.meta.url)("@oxc-node/core") as Oxc;
  return loaded;
}
