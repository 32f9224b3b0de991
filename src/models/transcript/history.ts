import { callsOf, type Message, type ToolRequest } from "../../evaluation/transcript.ts";
import { canonicalText } from "../../values/hash.ts";
import type { Json } from "../../values/json.ts";

/** A place in the tree of every list seen so far. Lists that start alike share their first nodes. */
interface Node {
  readonly next: Map<string, Node>;
  /** Set where a list ended: how many of its messages were history. */
  resent?: number;
}

/** The last message of a list that no later list has carried on from. */
interface LooseEnd {
  readonly node: Node;
  /** Where its list began. */
  readonly opening: Node | undefined;
  readonly key: string;
  readonly callIds: string | undefined;
}

const keyOf = (value: Message | ToolRequest) => canonicalText(value as Json);

/** SDKs repair arguments and fill in defaults before they send a call back, but they keep its id. */
function callIdsOf(message: Message): string | undefined {
  const ids = callsOf(message).map((call) => call.id);
  return ids.length > 0 && !ids.includes(undefined) ? JSON.stringify(ids) : undefined;
}

/** 0 when a message isn't this loose end. A list that opens the same way is likeliest, then the very same message. */
function likeness(end: LooseEnd, { key, callIds, opening }: Omit<LooseEnd, "node">): number {
  const match = end.key === key ? 2 : Number(callIds !== undefined && end.callIds === callIds);
  return match > 0 && end.opening === opening ? match + 2 : match;
}

/** A conversation that repeats earlier calls down to their ids is a copy, and only its reply can be new. */
function isCopy(turns: readonly Message[], from: number): boolean {
  return turns.some((message) => message.role === "user") && turns.slice(from, -1).some(callIdsOf);
}

/** Remembers the lists of messages in one trial, to tell what each new list adds to them. */
export class History {
  readonly #root: Node = { next: new Map() };
  readonly #seen = new Set<string>();
  readonly #looseEnds: LooseEnd[] = [];

  /** The messages that are new. `sameObjects` says that the list ends in the very object that an earlier one did. */
  add(messages: readonly Message[], sameObjects: boolean): Message[] {
    // System prompts may change from turn to turn, so they play no part in telling conversations apart.
    const turns = messages.filter((message) => message.role !== "system");
    const keys = turns.map(keyOf);
    const { path, shared } = this.#walk(keys);
    const node = path.at(-1) ?? this.#root;
    const isRepeat = node.resent !== undefined;
    const resent = isRepeat && sameObjects ? turns.length : this.#countResent(turns, keys, path, shared);

    let turn = 0;
    const added = messages.filter((message) => {
      if (message.role === "system") return resent === 0 || !this.#seen.has(keyOf(message));
      // A summary that stands in for trimmed turns is new, though it comes among the old.
      return turn++ >= resent || (message.role === "user" && !this.#seen.has(keys[turn - 1] as string));
    });

    for (const message of messages) if (message.role === "system") this.#seen.add(keyOf(message));
    for (const key of keys.slice(shared)) this.#seen.add(key);
    for (const call of turns.slice(shared).flatMap(callsOf)) this.#seen.add(keyOf(call));
    node.resent ??= resent;
    const last = turns.at(-1);
    if (last && !(isRepeat && sameObjects))
      this.#looseEnds.push({ node, opening: path[0], key: keyOf(last), callIds: callIdsOf(last) });
    return added;
  }

  /** The node of each message, and how many of them an earlier list shares. */
  #walk(keys: readonly string[]): { path: Node[]; shared: number } {
    let node = this.#root;
    let shared = 0;
    const path = keys.map((key) => {
      const known = node.next.get(key);
      if (known) shared++;
      const child = known ?? { next: new Map() };
      node.next.set(key, child);
      node = child;
      return child;
    });
    return { path, shared };
  }

  #countResent(turns: readonly Message[], keys: readonly string[], path: readonly Node[], shared: number): number {
    const repeated = path.at(-1)?.resent;
    // The same list again is the same call made again, and adds as much as it did the first time.
    if (repeated !== undefined) {
      this.#takeLooseEnd((end) => end.node === path[repeated - 1]);
      return isCopy(turns, repeated) ? turns.length - Number(turns.at(-1)?.role === "assistant") : repeated;
    }
    const kin = this.#looseEnds.filter((end) => end.opening === path[0]);
    const loose = new Set(kin.map((end) => end.node));
    const continued = path.findLastIndex((node) => loose.has(node));
    this.#takeLooseEnd((end) => end.node === path[continued]);
    const resent = this.#afterEditedHistory(turns, keys, continued + 1, path[0]);
    if (resent > 0) return resent;
    // A turn that is asked for again shares the earlier replies. Sharing only the question is a separate call.
    const earlier = turns.slice(0, Math.min(shared, turns.length - 1));
    return earlier.some((message) => message.role === "assistant") ? earlier.length : 0;
  }

  /** Trimmed or rewritten history still leads up to a loose end, with no unknown call on the way. */
  #afterEditedHistory(turns: readonly Message[], keys: readonly string[], start: number, opening?: Node): number {
    // A prompt is followed by a reply, which is new. Only a record of replies and results can be wholly old.
    const repliesOnly = turns.length > 2 && turns.every((message) => message.role !== "user");
    let found: { end: LooseEnd; resent: number; rank: number } | undefined;
    for (let index = start; index < turns.length; index++) {
      if (index === turns.length - 1 && (found || !repliesOnly)) break;
      const message = turns[index] as Message;
      const callIds = callIdsOf(message);
      for (const end of this.#looseEnds) {
        const rank = likeness(end, { key: keys[index] as string, callIds, opening });
        if (rank >= (found?.rank ?? 1)) found = { end, resent: index + 1, rank };
      }
      if (callsOf(message).some((call) => !this.#seen.has(keyOf(call)))) break;
    }
    if (found) this.#takeLooseEnd((end) => end === found.end);
    return found?.resent ?? start;
  }

  #takeLooseEnd(matches: (end: LooseEnd) => boolean): void {
    const index = this.#looseEnds.findIndex(matches);
    if (index >= 0) this.#looseEnds.splice(index, 1);
  }
}
