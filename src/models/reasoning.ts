import { endOfObject, OBJECT_START } from "./find-json.ts";

const TAG_NAMES =
  "think|thinking|thoughts?|reason|reasoning|reflection|analysis|scratchpad|inner_monologue|(?:seed|mm):think";
const OPEN_TAG = String.raw`<(?<tag>${TAG_NAMES})(?:\s[^<>]{0,200})?>`;
const closeTag = (name: string): string => String.raw`</(?:${name})\s*>`;

/** How else models mark their reasoning, when the server leaves it in the reply's text. Case doesn't matter. */
const MARKS: readonly (readonly [open: string, close: string])[] = [
  ["[think]", "[/think]"], // Mistral
  ["[thinking]", "[/thinking]"],
  ["[thought]", "[/thought]"],
  ["[reasoning]", "[/reasoning]"],
  ["◁think▷", "◁/think▷"], // Kimi
  ["<|begin_of_thought|>", "<|end_of_thought|>"], // OpenThinker
  ["<|start_thinking|>", "<|end_thinking|>"], // Command
  ["<|channel|>analysis", "<|channel|>final"], // gpt-oss
  ["<|channel>thought", "<channel|>"], // Gemma
  ["here is my thought process:", "here is my response:"], // Granite
  ["here are my reasoning steps:", "[begin final response]"], // Apriel
  ["thinking...\n", "...done thinking."], // Ollama's command line
  ["```thinking", "\n```"],
];

const literal = (text: string) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
const CLOSE_OF = new Map(MARKS.map(([open, close]) => [open, literal(close)]));
// A server that drops gpt-oss's special tokens leaves "analysis…assistantfinal…".
const BARE_OPEN = "^analysis(?=[a-z])";
const BARE_CLOSE = "assistantfinal";
/** The end of a code fence closes reasoning only where a fence opened it. */
const ANY_MARK = [
  ...MARKS.flat()
    .filter((mark) => mark !== "\n```")
    .map(literal),
  OPEN_TAG,
  closeTag(TAG_NAMES),
  BARE_OPEN,
  BARE_CLOSE,
].join("|");

/**
 * The reply without its reasoning, where a draft of the answer may stand. Undefined when the reasoning never ends.
 * A mark inside a JSON object is only quoted, and marks nothing.
 */
export function withoutReasoning(reply: string): string | undefined {
  const next = new RegExp(`${OBJECT_START.source}|${ANY_MARK}`, "gi");
  let kept = "";
  let from = 0;
  for (let found = next.exec(reply); found; found = next.exec(reply)) {
    const mark = found[0].toLowerCase();
    if (mark.startsWith("{")) {
      next.lastIndex = endOfObject(reply, found.index) ?? reply.length;
      continue;
    }
    const tag = found.groups?.tag;
    const close = tag ? closeTag(tag) : mark === "analysis" ? BARE_CLOSE : CLOSE_OF.get(mark);
    if (close) {
      const closing = new RegExp(close, "gi");
      closing.lastIndex = next.lastIndex;
      if (!closing.test(reply)) return undefined;
      next.lastIndex = closing.lastIndex;
    }
    // Some servers drop the opening mark, so all that comes before a closing mark alone is reasoning.
    kept = close ? kept + reply.slice(from, found.index) : "";
    from = next.lastIndex;
  }
  return kept + reply.slice(from);
}
