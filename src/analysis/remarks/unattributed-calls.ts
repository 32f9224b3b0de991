import type { Remark } from "../../runlog/summary.ts";
import { count } from "../../values/text.ts";
import type { RunTable } from "../run-table.ts";

const REMEDY =
  "The application loses the async context, as a queue does when it starts one task from the callback of another. Wrap each task in AsyncResource.bind() as it is queued. Or raise the queue's limit (LangChain's maxConcurrency) above the run's \"concurrency\".";

/** Calls that may be in the wrong trial make a run invalid if anything was scored on them, and else get a warning. */
export function unattributedCalls({ usage, header }: RunTable): { problems: Remark[]; warnings: Remark[] } {
  if (usage.unattributed.size === 0) return { problems: [], warnings: [] };
  const gated = header.gates.map(({ metric }) => metric).filter((name) => /^usage\.(cost|tokens)$/.test(name));
  const readers = [...new Set([...usage.readers, ...gated])].sort();
  const what = `The model calls of ${count(usage.unattributed.size, "trial")} were made in another trial's context, or in none, so any trial's transcript and usage may be wrong.`;
  const effect = readers.length > 0 ? `${readers.join(", ")} can't be measured.` : "Nothing was scored on them.";
  const remarks = [{ code: "unattributed-calls", message: `${what} ${effect} ${REMEDY}` }];
  return readers.length > 0 ? { problems: remarks, warnings: [] } : { problems: [], warnings: remarks };
}
