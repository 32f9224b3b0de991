import { defineEvaluation, fail, pass } from "../../src/index.ts";

export const TOPICS = ["billing", "login", "shipping", "returns", "warranty", "privacy"];
export const START = "Route {ticket} to its queue. billing";

export const tickets = (size = 150) =>
  Array.from({ length: size }, (_, at) => ({
    id: `t${at}`,
    input: `Customer number ${at} wrote to us yesterday, on the matter of ${TOPICS[at % TOPICS.length]}`,
    expected: TOPICS[at % TOPICS.length],
  }));

/** An evaluation whose subject knows the topics that its prompt names. `calls` has the prompt and input of each trial. */
export function routing({ size = 150, route = undefined as any, ...options } = {}) {
  const calls: { prompt: string; input: string }[] = [];
  const evaluation = defineEvaluation({
    name: "routing",
    dataset: tickets(size),
    variants: { current: { prompt: START, temperature: 0 } },
    subject(input, { variant }) {
      calls.push({ prompt: variant.prompt, input });
      const topic = input.split(" ").at(-1) as string;
      const queue = variant.prompt.includes(topic) ? topic : "other";
      return route ? route(queue, variant, input) : queue;
    },
    ...options,
  }).evaluators({ correct: ({ output, expected }) => (output === expected ? pass() : fail(`Teach it ${expected}.`)) });
  return { evaluation, calls };
}

export const settingsIn = (request) =>
  Object.fromEntries(
    [...request.matchAll(/The setting "(\w+)":\n<setting (\w+)>\n(.*?)\n<\/setting \2>/gs)].map(([, name, , text]) => [
      name,
      text,
    ]),
  );

/** A model that answers with `write(prompt, the topics that failed, its whole request, its call's number)`. */
export function rewriter(write = (prompt, topics, _request, _call): any => `${prompt} ${topics[0]}`) {
  const requests: string[] = [];
  const model = ({ system, prompt: request }) => {
    requests.push(`${system}\n${request}`);
    const topics = [...request.matchAll(/Teach it (\w+)/g)].map(([, topic]) => topic);
    const written = write(settingsIn(request).prompt, topics, request, requests.length);
    return JSON.stringify({
      rationale: "Some topics are unknown.",
      settings: typeof written === "string" ? { prompt: written } : written,
    });
  };
  return Object.assign(model, { requests });
}
