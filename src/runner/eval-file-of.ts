import { resolve } from "node:path";
import type { Definition } from "../evaluation/definition.ts";
import { describeError } from "../evaluation/errors.ts";

/**
 * The file that the CLI would find an evaluation in, going by who made the calls in its chain: the last eval file
 * among them, since a shared base or a helper may make some calls, and a test may add more. Else the last caller.
 */
export function evalFileOf({ callSites }: Definition): string | undefined {
  const frames = callSites.flatMap(({ stack = "" }) => stack.split("\n"));
  const inEvalFile = frames.findLast((frame) => /\.eval\.\w+:\d+:\d+\)?$/.test(frame));
  const { at } = describeError(Object.assign(new Error(), { stack: inEvalFile ?? callSites.at(-1)?.stack }));
  return at && resolve(at.replace(/:\d+:\d+$/, ""));
}
