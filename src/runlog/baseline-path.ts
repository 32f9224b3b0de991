import { posix } from "node:path";
import { DEFAULT_VARIANT } from "../evaluation/definition.ts";
import { shortHash } from "../values/hash.ts";
import type { RunHeader } from "./format.ts";

const MAX_NAME_LENGTH = 60;
const PLAIN = /^[a-z0-9][a-z0-9_-]*$/;
const WINDOWS_DEVICE = /^(con|prn|aux|nul|com\d|lpt\d)$/;

/** Where a variant's baseline is kept: beside the eval file, from the project's root, with forward slashes. */
export function baselinePath(
  { file = "", evaluation }: Pick<RunHeader, "file" | "evaluation">,
  variant: string,
): string {
  const names = variant === DEFAULT_VARIANT ? [evaluation] : [evaluation, variant];
  return posix.join(posix.dirname(file), `${names.map(safeName).join(".")}.baseline.jsonl`);
}

/** A name that any file system takes, and that no other name shares even where case is ignored. */
function safeName(name: string): string {
  if (name.length <= MAX_NAME_LENGTH && PLAIN.test(name) && !WINDOWS_DEVICE.test(name)) return name;
  const words = name.toLowerCase().match(/[a-z0-9]+/g) ?? [];
  return `${words.join("-").slice(0, MAX_NAME_LENGTH) || "name"}+${shortHash(name).slice(0, 8)}`;
}
