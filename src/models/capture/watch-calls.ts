import type { RunScope } from "../../execution/run-scope.ts";
import type { Session } from "../../execution/session.ts";
import { processWide } from "../../values/process-wide.ts";
import { watchHandovers } from "../calls/attribution.ts";
import { openScopes } from "../calls/owner.ts";
import { record } from "../record.ts";
import { track } from "../track.ts";
import { TRACKING, type Tracking } from "../tracking.ts";
import { hookFetch, hookGlobalDispatcher, unhook } from "./hook-fetch.ts";
import { interception } from "./intercept.ts";
import { watchOutsideWork } from "./outside-work.ts";
import { watchUnreadRequests } from "./unread-requests.ts";

const watchers = processWide("call-watchers", (): (() => void)[] => []);

/**
 * Sees the model calls of a session, or of one of its runs, until the function that it returns is called. The hooks
 * are taken out when nothing is watched any more.
 */
export function watchCalls(session: Session, scope?: RunScope): () => void {
  const { sessions } = interception;
  if (sessions.push(session) === 1) watchers.push(watchUnreadRequests(), watchOutsideWork(), watchHandovers(), unhook);
  if (scope) openScopes.add(scope);
  Reflect.set(globalThis, TRACKING, { track, record } satisfies Tracking);
  // The cache's keys come from the wire, even where calls aren't captured.
  if (scope?.options.captures !== false || session.options.cacheDir !== undefined) {
    hookFetch();
    hookGlobalDispatcher();
  }
  return () => {
    if (scope) openScopes.delete(scope);
    sessions.splice(sessions.indexOf(session), 1);
    if (sessions.length === 0) for (const stop of watchers.splice(0)) stop();
  };
}
