// The same tickets and rules, with a language model as the router.
import { generateText } from "ai";
import { defineEvaluation, track } from "plumbline";
import { model } from "../model.ts";
import { wordsOf } from "./rules.ts";
import { QUEUES, RULES, tickets } from "./tickets.ts";

export default defineEvaluation({
  name: "model-router",
  dataset: tickets,
  variants: { current: { rules: RULES } },
  async subject(ticket, { variant, signal }) {
    const { text } = await generateText({
      model: track(model),
      system: `You sort tickets into queues, by these keywords.\n${variant.rules}`,
      prompt: `Ticket: "${ticket}"\nIs its queue ${QUEUES.join(", or ")}? Answer with one word.`,
      temperature: 0,
      maxOutputTokens: 16,
      abortSignal: signal,
    });
    return wordsOf(text).find((word) => QUEUES.includes(word)) ?? text;
  },
}).evaluators({ correct: ({ output, expected }) => output === expected });
