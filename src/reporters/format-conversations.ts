import type { ConversationSummary, Ending } from "../evaluation/conversation.ts";
import { formatCount } from "../values/format-count.ts";

const ENDING_WORDS: Record<Ending | "error", string> = {
  done: "user was done",
  "gave-up": "user gave up",
  "max-turns": "ran out of turns",
  script: "script ended",
  error: "broke off",
};

export const formatEnding = (ended: Ending | "error" = "error"): string => ENDING_WORDS[ended];

/** ["user was done 8 (80%)", "ran out of turns 2 (20%)", "4.5 turns on average"] */
export function endingParts(summary: ConversationSummary | undefined): string[] {
  if (!summary) return [];
  const { ended, meanTurns } = summary;
  const total = Object.values(ended).reduce((sum, times) => sum + times, 0);
  const parts = Object.entries(ended).map(
    ([ending, times]) =>
      `${formatEnding(ending as Ending)} ${formatCount(times)} (${Number(((100 * times) / total).toPrecision(3))}%)`,
  );
  const turns = Number(meanTurns?.toFixed(1));
  return meanTurns === null ? parts : [...parts, `${turns} ${turns === 1 ? "turn" : "turns"} on average`];
}
