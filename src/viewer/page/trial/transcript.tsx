import type { Message, ToolRequest } from "../../../evaluation/transcript.ts";
import type { Json } from "../../../values/json.ts";
import { count } from "../../../values/text.ts";
import { oneLine } from "../../shared/encoded.ts";
import { Some } from "../ui/controls.tsx";
import { Section } from "../ui/frame.tsx";
import { Excerpt, Text } from "../ui/text.tsx";
import { Folded, Value } from "../ui/value.tsx";

/** A system message or a tool's result that is longer than this is folded away. */
const MAX_OPEN_LENGTH = 200;

/** Arguments and results stay encoded. */
export function messagesIn(json: Json | undefined): readonly Message[] {
  return Array.isArray(json) ? json : [];
}

/** In the order that an alignment counts them. */
export function callsIn(messages: readonly Message[]): ToolRequest[] {
  return messages.flatMap((message) => (message.role === "assistant" && message.toolCalls) || []);
}

export function Transcript({ messages }: { messages: readonly Message[] }) {
  const numbers = new Map(callsIn(messages).map((call, at) => [call, at + 1]));
  return (
    <Section title="Transcript" aside={`${count(messages.length, "message")}, ${count(numbers.size, "tool call")}`}>
      <Some items={messages} first={60}>
        {(shown) => <MessageList messages={shown} numbers={numbers} />}
      </Some>
    </Section>
  );
}

/** `numbers` gives each tool call its place in the trial. */
export function MessageList({
  messages,
  numbers,
}: {
  messages: readonly Message[];
  numbers: ReadonlyMap<ToolRequest, number>;
}) {
  return (
    <ol class="transcript">
      {messages.map((message, at) => (
        <li key={at} class={message.role}>
          <span class="speaker">{message.role}</span>
          <div>
            <Said message={message} />
            {callsIn([message]).map((call) => (
              <Call key={numbers.get(call)} call={call} number={numbers.get(call)} />
            ))}
          </div>
        </li>
      ))}
    </ol>
  );
}

const NotRecorded = ({ what }: { what: string }) => <span class="quiet">{what} not recorded</span>;

function Said({ message }: { message: Message }) {
  if (message.unknown?.some((field) => field !== "toolCalls"))
    return <NotRecorded what={message.role === "tool" ? "Result" : "Text"} />;
  if (message.role === "system") return <Brief json={message.text} />;
  if (message.role !== "tool") return message.text ? <Text text={message.text} /> : null;
  return (
    <>
      {message.isError && <span class="tag bad">error</span>}
      <Brief json={(message.result ?? null) as Json} />
    </>
  );
}

function Brief({ json }: { json: Json }) {
  if (oneLine(json, MAX_OPEN_LENGTH).length < MAX_OPEN_LENGTH) return <Value json={json} />;
  return <Folded summary={<Excerpt text={oneLine(json, MAX_OPEN_LENGTH)} />}>{() => <Value json={json} />}</Folded>;
}

export function Call({
  call,
  number,
}: {
  call: Pick<ToolRequest, "name" | "args" | "invalidArgs" | "unknown">;
  number?: number | undefined;
}) {
  const args = (call.invalidArgs ?? call.args ?? {}) as Json;
  return (
    <div class="call">
      <code>
        {number && <span class="quiet">{number} </span>}
        <strong>{call.name}</strong>
      </code>{" "}
      {call.invalidArgs !== undefined && <span class="tag bad">invalid arguments</span>}
      {call.unknown && <NotRecorded what="arguments" />}
      {oneLine(args) !== "" && <Value json={args} depth={2} />}
    </div>
  );
}
