import type { ToolCall } from "../../evaluation/transcript.ts";
import { count } from "../../values/text.ts";
import type { AlignedCall, Alignment } from "./alignment.ts";
import { show } from "./matchers.ts";

const MAX_PROBLEMS = 5;

/** The rationale for an alignment: how much was met, then a line for each thing that went wrong. */
export function explain({ expected, extra }: Alignment, calls: readonly ToolCall[]): string {
  const failures = expected.filter(({ status }) => status !== "met");
  if (expected.length === 0 && extra.length === 0) return "No call was expected.";
  const named = new Set(failures.flatMap((failure) => failure.calls));
  const unnamed = extra.filter((call) => !named.has(call));
  const problems = failures.slice(0, MAX_PROBLEMS).map(({ problem }) => problem);
  for (const call of unnamed.slice(0, MAX_PROBLEMS - problems.length))
    problems.push(`Extra: ${calls[call]?.name} (call ${call + 1}) was not expected.`);
  const untold = failures.length + unnamed.length - problems.length;
  if (untold > 0) problems.push(`And ${count(untold, "more problem")}.`);

  const met = `Met ${expected.length - failures.length} of ${count(expected.length, "expectation")}`;
  const extras = extra.length > 0 ? `, with ${count(extra.length, "extra call")}` : "";
  const onlyOrder =
    failures.length > 0 && unnamed.length === 0 && failures.every(({ status }) => status === "outOfOrder");
  const summary = `${met}${extras}${onlyOrder ? ": only the order is wrong" : ""}.`;
  return [...problems, ...emptyLastResult(failures, calls), summary].join("\n");
}

/** An agent that gets nothing back from a tool, often a stub, has no way to make the next call. */
function emptyLastResult(failures: readonly AlignedCall[], calls: readonly ToolCall[]): string[] {
  const last = calls.at(-1);
  if (!failures.some(({ status }) => status === "missing") || last?.unknown || last?.result === undefined) return [];
  const what = last.isError ? "an error" : isEmpty(last.result) ? "nothing" : undefined;
  return what
    ? [`The last call, ${last.name}, returned ${what} (${show(last.result)}), which may have ended the path early.`]
    : [];
}

function isEmpty(result: unknown): boolean {
  if (typeof result === "string") return /^\s*(\[\]|\{\}|null)?$/.test(result.trim());
  if (Array.isArray(result)) return result.length === 0;
  return typeof result === "object" && Object.values(result ?? {}).every(isEmpty);
}
