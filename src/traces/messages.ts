// One list of messages from a trace's model calls, each of which repeats the history, and from its tools' spans.
import { callsOf, type Message, type ToolRequest } from "../evaluation/transcript.ts";
import { History } from "../models/transcript/history.ts";
import { spoken } from "./conventions/content.ts";
import type { ToolRun } from "./conventions/read-span.ts";
import type { ModelCall } from "./model-calls.ts";

export const unknownReply = (): Message => ({ role: "assistant", text: "", unknown: ["text", "toolCalls"] });

/** A message, and when the model wrote it if that was in this trace. */
interface Entry {
  readonly message: Message;
  readonly writtenAt?: number | undefined;
}

export interface TraceMessages {
  readonly entries: readonly Entry[];
  readonly lastReply: Message | undefined;
  /** A prompt holds a step that was taken during the trace, and that no span tells of. */
  readonly hasUntracedStep: boolean;
}

export function traceMessages(calls: readonly ModelCall[], toolRuns: readonly ToolRun[]): TraceMessages {
  const replies = calls.map(
    (call, index) => call.reply ?? replyInNextPrompt(call, calls[index + 1]) ?? [unknownReply()],
  );
  const lists = calls.map(({ prompt = [] }, index) => [...prompt, ...(replies[index] ?? [])]);
  // Most traces are one loop, in which each prompt is the last list and more. Only the others need a history.
  const isOneLoop = calls.every(({ prompt }, index) => prompt && startsWith(prompt, lists[index - 1] ?? []));
  const history = isOneLoop ? undefined : new History();

  const entries: Entry[] = calls.length === 0 || calls[0]?.prompt ? [] : [{ message: spoken("user", undefined) }];
  let hasUntracedStep = false;
  calls.forEach(({ prompt, span }, index) => {
    const list = lists[index] ?? [];
    const added = !prompt ? list : (history?.add(list, false) ?? list.slice(lists[index - 1]?.length));
    for (const message of added)
      if (replies[index]?.includes(message)) entries.push({ message, writtenAt: span.end });
      else if (isOneLoop && index > 0 && callsOf(message).length > 0) {
        hasUntracedStep = true;
        entries.push({ message, writtenAt: span.start });
      } else entries.push({ message: asGiven(message) });
  });
  return {
    entries: withToolRuns(entries, toolRuns),
    lastReply: replies.at(-1)?.findLast(({ role }) => role === "assistant"),
    hasUntracedStep,
  };
}

/** A reply that its own span lacks is sent back in the next call's prompt. */
function replyInNextPrompt({ prompt }: ModelCall, next: ModelCall | undefined): Message[] | undefined {
  const reply = prompt && next?.prompt && startsWith(next.prompt, prompt) ? next.prompt[prompt.length] : undefined;
  return reply?.role === "assistant" ? [reply] : undefined;
}

function startsWith(list: readonly Message[], start: readonly Message[]): boolean {
  return start.every((message, index) => isSameMessage(message, list[index]));
}

/** SDKs repair arguments before they send a call back, so a call is known by its id and name. */
export function isSameMessage(a: Message, b: Message | undefined): boolean {
  if (a.role === "tool" || b?.role === "tool") return a.role === "tool" && b?.role === "tool" && a.callId === b.callId;
  return a.role === b?.role && a.text === b.text && hasSameCalls(a, b);
}

export function hasSameCalls(a: Message, b: Message): boolean {
  const [ours, theirs] = [callsOf(a), callsOf(b)];
  return (
    ours.length === theirs.length &&
    ours.every(({ id, name }, at) => id === theirs[at]?.id && name === theirs[at]?.name)
  );
}

function asGiven(message: Message): Message {
  if (message.role !== "assistant" || !message.toolCalls) return message;
  return { ...message, toolCalls: message.toolCalls.map((call) => ({ ...call, given: true })) };
}

/**
 * Steps come from the model's replies, since the times of parallel tools tie. A tool's span adds what those lack: its
 * arguments, its result, that it failed, or the whole call when the application ran the tool by itself.
 */
function withToolRuns(entries: readonly Entry[], toolRuns: readonly ToolRun[]): readonly Entry[] {
  if (toolRuns.length === 0) return entries;
  const runOf = matchRuns(entries, toolRuns);
  const matched = new Set(runOf.values());
  const unasked = toolRuns.filter((run) => !matched.has(run));
  const all: Entry[] = [];
  let unanswered: ToolRun[] = [];
  const endStep = (time = Number.NEGATIVE_INFINITY) => {
    for (const { result } of unanswered) all.push({ message: result });
    for (let run = unasked[0]; run && run.start < time; run = unasked[0]) {
      all.push({ message: spoken("assistant", "", [run.request]), writtenAt: run.start }, { message: run.result });
      unasked.shift();
    }
  };
  for (const { message, writtenAt } of entries) {
    if (message.role === "tool") {
      const at = unanswered.findIndex(({ request }) => isSameCall(request, message.callId, message.name));
      const [run] = at < 0 ? [] : unanswered.splice(at, 1);
      const known = run && message.unknown ? run.result : message;
      all.push({ message: run?.result.isError ? { ...known, isError: true } : known });
      continue;
    }
    endStep(writtenAt);
    const calls = callsOf(message);
    unanswered = calls.flatMap((call) => runOf.get(call) ?? []);
    const toolCalls = calls.map((call) => completed(call, runOf.get(call)));
    const ran = message.role === "assistant" && unanswered.length > 0;
    all.push({ message: ran ? { ...message, toolCalls } : message, writtenAt });
  }
  endStep(Number.POSITIVE_INFINITY);
  return all;
}

const isSameCall = (call: ToolRequest, id: string | undefined, name: string | undefined) =>
  call.id !== undefined && id !== undefined ? call.id === id : name === undefined || call.name === name;

/** Each run goes to the first call that fits it. A call that was only given in a prompt must have its very id. */
function matchRuns(entries: readonly Entry[], toolRuns: readonly ToolRun[]): Map<ToolRequest, ToolRun> {
  const calls = entries.flatMap(({ message }) => callsOf(message));
  const open = [...calls.filter((call) => !call.given), ...calls.filter((call) => call.given && call.id)];
  const runOf = new Map<ToolRequest, ToolRun>();
  for (const run of toolRuns) {
    const { id, name } = run.request;
    const at = open.findIndex((call) => (call.given ? call.id === id : isSameCall(call, id, name)));
    const [call] = at < 0 ? [] : open.splice(at, 1);
    if (call) runOf.set(call, run);
  }
  return runOf;
}

/** A call that ran in this trace was made, and not only given. */
function completed(call: ToolRequest, run: ToolRun | undefined): ToolRequest {
  if (!run || !(call.given || call.unknown)) return call;
  const { given: _, ...made } = call.unknown ? { ...run.request, ...(call.id && { id: call.id }) } : call;
  return made;
}
