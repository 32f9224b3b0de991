import type { Remark } from "../../runlog/summary.ts";
import { groupBy } from "../../values/group-by.ts";
import { clip, count } from "../../values/text.ts";

/** Messages by code. One that doesn't apply is false or undefined. */
export type Messages = Record<string, string | false | undefined>;

export function toRemarks(messages: Messages): Remark[] {
  return Object.entries(messages).flatMap(([code, message]) => (message ? [{ code, message }] : []));
}

/** A remark on one metric, which may be true of others too. */
export interface MetricRemark {
  readonly code: string;
  readonly metric: string;
  /** Words it for one metric, or for a list of several. */
  say(metrics: string, areSeveral: boolean): string;
}

/** Says once what is the same for several metrics. */
export function mergeRemarks(remarks: readonly MetricRemark[]): Remark[] {
  return Array.from(groupBy(remarks, ({ say }) => say("", false)).values(), (alike) => {
    const [{ code, say }] = alike;
    return { code, message: say(listed(alike.map(({ metric }) => metric)), alike.length > 1) };
  });
}

export function listed(names: readonly string[]): string {
  return clip(names.join(", "), 200);
}

/** What a gate did with the errors that were allowed, if there were any. */
export function errorsDetail(errored: number, areCounted: boolean): string | undefined {
  if (errored === 0) return undefined;
  return areCounted ? `counts ${count(errored, "error")} as the worst case` : `leaves out ${count(errored, "error")}`;
}
