import { type ConversationSummary, ENDINGS } from "../evaluation/conversation.ts";
import type { Remark } from "../runlog/summary.ts";
import { formatCount } from "../values/format-count.ts";
import { count } from "../values/text.ts";
import type { RunTable } from "./run-table.ts";

/** Undefined when no trial held a conversation. */
export function summarizeConversations({ conversations }: RunTable): ConversationSummary | undefined {
  if (conversations.size === 0) return undefined;
  const all = [...conversations.values()];
  const whole = all.filter(({ ended }) => ended !== undefined);
  const counts = [...ENDINGS, "error"].map(
    (ending) => [ending, all.filter(({ ended = "error" }) => ended === ending).length] as const,
  );
  return {
    ended: Object.fromEntries(counts.filter(([, times]) => times > 0)),
    meanTurns: whole.length > 0 ? whole.reduce((sum, { turns }) => sum + turns, 0) / whole.length : null,
  };
}

export function conversationWarnings(summary: ConversationSummary | undefined): Remark[] {
  const cutOff = summary?.ended["max-turns"];
  if (!cutOff) return [];
  const total = Object.values(summary.ended).reduce((sum, times) => sum + times, 0);
  const message = `${formatCount(cutOff)} of ${count(total, "conversation")} ran out of turns before the user was done. goalMet() fails those; in your own evaluators, check output.ended. If the task needs longer, raise "maxTurns".`;
  return [{ code: "max-turns", message }];
}

/** Whether any trial that both runs have met another user: another script, simulator, or limit of turns. */
export function simulatorChanged(before: RunTable, after: RunTable): boolean {
  for (const [row, { userHash }] of after.conversations) {
    const earlierRow = before.find(after.id(row), after.repeat(row));
    if (earlierRow === undefined || !after.isSameSample(row, before, earlierRow)) continue;
    if ((before.conversations.get(earlierRow)?.userHash ?? userHash) !== userHash) return true;
  }
  return false;
}

export function simulatorChanges(before: RunTable, after: RunTable): string[] {
  if (!simulatorChanged(before, after)) return [];
  const [from, to] = [before, after].map(({ header }) => header.simulator?.model ?? "a script");
  return [
    `simulated user: ${from === to ? "its instructions, script, settings or limit of turns" : `${from} → ${to}`}`,
  ];
}
