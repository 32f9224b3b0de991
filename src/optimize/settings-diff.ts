import { diffTexts } from "../analysis/failures/text-diff.ts";
import type { TextDiff } from "../runlog/comparison.ts";
import type { Settings } from "./optimization.ts";

/** A diff of each setting that changed. */
export function diffSettings(before: Settings, after: Settings): TextDiff[] {
  return Object.entries(after).flatMap(([name, text]) => diffTexts(name, before[name] ?? "", text) ?? []);
}
