import type { RunSummary } from "../../runlog/summary.ts";
import { endingParts } from "../format-conversations.ts";
import { indent, pack } from "./layout.ts";
import type { Style } from "./style.ts";

/** Why the run's conversations ended. */
export function conversationsSection({ conversations }: RunSummary, { colors, width }: Style): string[] {
  if (!conversations) return [];
  return [colors.bold("Conversations"), ...indent(pack(endingParts(conversations), " · ", width - 2))];
}
