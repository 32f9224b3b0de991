// Stands in for the rewriting model, which would be `export default openai("gpt-5")`. From each failure it takes the
// longest word that no failure of another queue has. Some of those are items, and make the rules worse.
import type { ModelRequest } from "plumbline";
import { readRules, wordsOf } from "./rules.ts";

const sections = (prompt: string, tag: string): string[] =>
  Array.from(prompt.matchAll(new RegExp(`<${tag} \\w+>\\n(.*?)\\n</${tag} `, "gs")), ([, text = ""]) => text);

export default function keywordModel({ prompt }: ModelRequest): string {
  const rules = readRules(sections(prompt, "setting").join(""));
  const queues = sections(prompt, "expected");
  const failures = sections(prompt, "input").map((input, at) => ({ words: wordsOf(input), queue: queues[at] ?? "" }));
  const added = failures.slice(0, 3).flatMap(({ words, queue }) => {
    const elsewhere = failures.flatMap((other) => (other.queue === queue ? [] : other.words));
    const [word] = words.filter((one) => !elsewhere.includes(one)).sort((a, b) => b.length - a.length);
    if (word) rules.set(queue, [...new Set([...(rules.get(queue) ?? []), word])]);
    return word ? `"${word}" suggests ${queue}.` : [];
  });
  const text = Array.from(rules, ([queue, words]) => `${queue}: ${words.join(", ")}`).join("\n");
  return JSON.stringify({ rationale: added.join(" "), settings: { rules: text } });
}
