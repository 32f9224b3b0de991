// An application may `record` a call that was also seen on the wire. The two reports are joined, so it counts once.
import { addUsage, asCached, atOriginalCost, noUsage, type Usage } from "../../evaluation/usage.ts";
import type { Session } from "../../execution/session.ts";
import type { Step } from "../../execution/step.ts";
import type { UsageList } from "../../execution/usage-list.ts";
import { processWide } from "../../values/process-wide.ts";

/** A call on the wire that no `record` has described yet. */
interface SeenCall {
  readonly list: UsageList;
  readonly entry: Usage;
  /** The part of its input that the provider's prompt cache covers, which some SDKs leave out. */
  readonly promptCacheTokens: number;
  /** Only its address was seen. */
  readonly isUnread: boolean;
}

/** What `record` was told of one call, or of several in sum. */
export interface RecordedUsage {
  readonly usage: Usage;
  /** Its cost was stated, or comes from the user's prices. */
  readonly hasOwnCost: boolean;
}

const { seenCalls, openStreams } = processWide("seen-calls", () => ({
  seenCalls: new WeakMap<UsageList, SeenCall[]>(),
  openStreams: new WeakMap<Step, Set<Promise<unknown>>>(),
}));

/** Bounds the search for a sum. */
const MAX_SEEN_CALLS = 256;

/** Adds the usage of a call on the wire. Its cost has yet to be spent if it is unknown, since a `record` may state it. */
export function addSeenUsage(
  step: Step,
  model: string,
  usage: Usage,
  { promptCacheTokens = 0, isUnread = false, list = step.usageList },
): void {
  const entry = list.add(usage);
  const earlier = seenCalls.get(list)?.slice(1 - MAX_SEEN_CALLS) ?? [];
  seenCalls.set(list, [...earlier, { list, entry, promptCacheTokens, isUnread }]);
  if (usage.cachedCalls) return;
  if (usage.cost === null && !step.options.scope) list.unpriced.set(entry, model);
  else step.options.session.spend(usage.cost, model);
}

/** The application is reading a stream, and may record its usage before `ended`. */
export function noteOpenStream(step: Step, ended: Promise<unknown>): void {
  const open = openStreams.get(step) ?? new Set();
  openStreams.set(step, open.add(ended));
  void ended.then(() => open.delete(ended));
}

/** Runs `count` once the step's open streams have been counted. */
export function afterOpenStreams(step: Step | undefined, count: () => void): void {
  const open = step && openStreams.get(step);
  if (open?.size) void step?.keepOpenFor(Promise.all(open).then(count));
  else count();
}

/** Adds what `record` was told to `target`, in place of the calls in `target` or `others` that it describes. */
export function addRecordedUsage(
  { usage: recorded, hasOwnCost }: RecordedUsage,
  session: Session,
  target: UsageList,
  others: readonly UsageList[],
): void {
  const described = [target, ...others]
    .map((list) => describedBy(recorded, seenCalls.get(list)?.filter(({ entry }) => list.has(entry)) ?? []))
    .find((calls) => calls.length > 0);
  const usage = described ? joined(recorded, described, hasOwnCost) : recorded;
  const spent = described?.reduce((sum, { entry }) => sum + (entry.cost ?? 0), 0) ?? 0;
  // A step that has ended has handed its usage on.
  if (described?.[0]?.list.isClosed) return;
  for (const { list, entry } of described ?? []) list.remove(entry);
  target.add(usage);
  if (usage.cachedCalls === usage.calls) return;
  session.spend(usage.cost === null ? null : usage.cost - spent, usage.models?.join(", ") ?? UNNAMED);
}

const UNNAMED = "a model that record() doesn't name";

/** The one call, or the calls in a row, whose tokens are those recorded. Else the calls that might have had them. */
function describedBy(recorded: Usage, calls: readonly SeenCall[]): SeenCall[] {
  const { inputTokens, outputTokens } = recorded;
  if (recorded.calls === 0) return [];
  if (inputTokens === null && outputTokens === null) return calls.slice(-recorded.calls);
  // An agent's total leaves out the embeddings, and other models' calls, between its steps.
  const modelOf = ({ entry }: SeenCall) => entry.models?.[0];
  const byModel = [...new Set(calls.map(modelOf))].map((model) => calls.filter((call) => modelOf(call) === model));
  for (const row of [calls, ...byModel]) {
    for (let end = row.length; end > 0; end--) {
      const summed = lastCallsAddingUpTo(recorded, row.slice(0, end));
      if (summed) return summed;
    }
  }
  const unread = calls.filter(({ isUnread }) => isUnread);
  return unread.length > 0 ? unread : calls.filter(({ entry }) => entry.inputTokens === null).slice(-recorded.calls);
}

function lastCallsAddingUpTo({ inputTokens, outputTokens }: Usage, calls: readonly SeenCall[]): SeenCall[] | undefined {
  let [input, output, promptCache] = [0, 0, 0];
  for (const [back, { entry, promptCacheTokens }] of calls.toReversed().entries()) {
    if (entry.inputTokens === null) return undefined;
    input += entry.inputTokens;
    output += entry.outputTokens ?? 0;
    promptCache += promptCacheTokens;
    const inputAgrees = inputTokens === null || inputTokens === input || inputTokens === input - promptCache;
    // Some SDKs leave reasoning out of the output.
    const outputAgrees = inputTokens === null ? outputTokens === output : (outputTokens ?? 0) <= output;
    if (inputAgrees && outputAgrees) return calls.slice(-1 - back);
  }
  return undefined;
}

/** An SDK's usage may leave out what the provider charges for, so the wire stands. The user's own cost comes first. */
function joined(recorded: Usage, calls: readonly SeenCall[], hasOwnCost: boolean): Usage {
  if (calls.every(({ isUnread }) => isUnread)) return recorded;
  const seen = calls.map(({ entry }) => entry).reduce(addUsage, noUsage());
  const tokens = {
    inputTokens: seen.inputTokens ?? recorded.inputTokens,
    outputTokens: seen.outputTokens ?? recorded.outputTokens,
  };
  const usage = { ...seen, ...tokens, ...(recorded.models && { models: recorded.models }) };
  const seenCost = atOriginalCost(seen).cost;
  const cost = hasOwnCost ? (recorded.cost ?? seenCost) : (seenCost ?? recorded.cost);
  if (seen.cachedCalls === seen.calls) return asCached({ ...usage, cost });
  return seen.cachedCalls ? usage : { ...usage, cost };
}
