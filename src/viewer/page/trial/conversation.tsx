import { type ConversationFacts, messagesByTurn, type Turn } from "../../../evaluation/conversation.ts";
import type { Message } from "../../../evaluation/transcript.ts";
import { formatEnding } from "../../../reporters/format-conversations.ts";
import type { Json } from "../../../values/json.ts";
import { count } from "../../../values/text.ts";
import { Some } from "../ui/controls.tsx";
import { Section } from "../ui/frame.tsx";
import { callsIn, MessageList } from "./transcript.tsx";

export function turnsIn(json: Json | undefined): readonly Turn[] {
  return Array.isArray(json) ? json : [];
}

interface ConversationProps {
  turns: readonly Turn[];
  /** The transcript, which holds the tool calls. */
  messages: readonly Message[];
  ended: ConversationFacts["ended"];
}

/** What the user and the agent said, with each turn's tool calls between them. */
export function Conversation({ turns, messages, ended }: ConversationProps) {
  const byTurn = messagesByTurn(turns, messages);
  const numbers = new Map(callsIn(byTurn.flat()).map((call, at) => [call, at + 1]));
  const ending = <span class={ended === "done" || ended === "script" ? "tag" : "tag bad"}>{formatEnding(ended)}</span>;
  return (
    <Section
      title="Conversation"
      aside={
        <>
          {count(turns.length, "turn")} {ending}
        </>
      }
    >
      <Some items={byTurn} first={30}>
        {(shown) =>
          shown.map((turn, at) => (
            <section key={at} class="turn" aria-label={`Turn ${at + 1}`}>
              <h3>Turn {at + 1}</h3>
              <MessageList messages={turn} numbers={numbers} />
            </section>
          ))
        }
      </Some>
    </Section>
  );
}
