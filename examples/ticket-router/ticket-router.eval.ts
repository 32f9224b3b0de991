// A router that follows rules written as text, so that `plumbline optimize` can be tried with no model and no key.
import { defineEvaluation } from "plumbline";
import { readRules, wordsOf } from "./rules.ts";
import { RULES, tickets } from "./tickets.ts";

export default defineEvaluation({
  name: "ticket-router",
  dataset: tickets,
  variants: { current: { rules: RULES } },
  subject(ticket, { variant }) {
    const match = [...readRules(variant.rules)].find(([, words]) =>
      wordsOf(ticket).some((word) => words.includes(word)),
    );
    return match?.[0] ?? "unsorted";
  },
}).evaluators({ correct: ({ output, expected }) => output === expected });
