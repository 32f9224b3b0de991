import { conversation, defineEvaluation, simulatedUser } from "../../src/index.ts";

/** A simulator's model that makes these moves in turn, and then keeps making the last. It notes what it is asked. */
export function simulator(...moves) {
  const requests: any[] = [];
  const model = async (request) => {
    requests.push(request);
    const move = moves[Math.min(request.prompt.split("</you ").length - 1, moves.length - 1)];
    return Array.isArray(move) ? JSON.stringify({ message: move[0], status: move[1] ?? "continue" }) : move;
  };
  return Object.assign(model, { modelId: "simulator", requests });
}

export const echo = (message) => `You said: ${message}`;

export function talk(
  model,
  { agent = echo, maxTurns, instructions = (input) => input.goal, opening, ...settings }: any = {},
) {
  return defineEvaluation({
    name: "talk",
    dataset: [{ id: "a", input: { goal: "SECRET GOAL" }, expected: "EXPECTED" }],
    maxErrorRate: 1,
    subject: conversation({ user: simulatedUser({ model, instructions, opening }), agent, maxTurns }),
    ...settings,
  }).evaluators({ done: ({ output }: any) => output.ended === "done" });
}

export const onlyTrial = (run) => [...run.trials()][0];
