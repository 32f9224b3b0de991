// Gemini's clients don't send a reply back as it came, so it wouldn't be known as history.
import type { Step } from "../../execution/step.ts";
import { isPlainObject } from "../../values/json.ts";
import { at } from "../provider-response.ts";
import { joinTextParts } from "./assemble.ts";

/** The ids that the server has given to each step's tool calls. */
const givenIds = new WeakMap<Step, Set<unknown>>();

const listAt = (value: unknown, path: string): unknown[] => [at(value, path) ?? []].flat();

/** The request, with the chunks of each streamed reply joined again, and without the ids that a client made up. */
export function withRepliesAsGiven(step: Step, request: unknown, reply: unknown): unknown {
  const ids = givenIds.get(step) ?? new Set();
  givenIds.set(step, ids);
  const contents: { role: unknown; parts: unknown[] }[] = [];
  for (const content of listAt(request, "contents")) {
    const [role, last] = [at(content, "role"), contents.at(-1)];
    const parts = listAt(content, "parts").map((part) => withKnownIds(part, ids));
    if (role === "model" && last?.role === role) last.parts = joinTextParts([...last.parts, ...parts]);
    else contents.push({ role, parts });
  }
  for (const part of listAt(reply, "candidates.0.content.parts")) ids.add(at(part, "functionCall.id"));
  return { ...Object(request), contents };
}

function withKnownIds(part: unknown, ids: ReadonlySet<unknown>): unknown {
  for (const field of ["functionCall", "functionResponse"]) {
    const value = at(part, field);
    if (isPlainObject(value) && !ids.has(value.id)) return { ...Object(part), [field]: { ...value, id: undefined } };
  }
  return part;
}
