import type { Remark } from "../../runlog/summary.ts";
import { clip, count } from "../../values/text.ts";

/** Messages by code. One that doesn't apply is false or undefined. */
export type Messages = Record<string, string | false | undefined>;

export function toRemarks(messages: Messages): Remark[] {
  return Object.entries(messages).flatMap(([code, message]) => (message ? [{ code, message }] : []));
}

export function listed(names: readonly string[]): string {
  return clip(names.join(", "), 200);
}

/** What a gate did with the errors that were allowed, if there were any. */
export function errorsDetail(errored: number, areCounted: boolean): string | undefined {
  if (errored === 0) return undefined;
  return areCounted ? `counts ${count(errored, "error")} as the worst case` : `leaves out ${count(errored, "error")}`;
}
