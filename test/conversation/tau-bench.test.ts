import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { conversation, defineEvaluation, record } from "../../src/index.ts";
import { runHere } from "../support/run.ts";
import { describeWithSharedData, sharedData } from "../support/shared-data.ts";

/** The lengths of the history at which the user speaks. */
const userTurns = ({ messages }) => messages.flatMap(({ role }, at) => (role === "user" ? [at] : []));

describeWithSharedData("tau-bench's published conversations, replayed as scripts", () => {
  test("give the published pass^k, and each turn its own tool calls", async () => {
    const lines = readFileSync(sharedData("tau-bench/gpt-4o-airline.jsonl"), "utf8").trim().split("\n");
    const published = new Map(lines.map((line) => JSON.parse(line)).map((row) => [`${row.task_id} ${row.trial}`, row]));
    const rowOf = ({ id, repeat }) => published.get(`${id} ${repeat}`);
    const callsIn = (messages) =>
      messages.flatMap((message) => message.tool_calls ?? []).map((call) => call.function.name);

    const run = await runHere(
      defineEvaluation({
        name: "airline",
        dataset: Array.from({ length: 50 }, (_, id) => ({ id, input: id })),
        repeats: 4,
        subject: conversation({
          user: (_input, context) => userTurns(rowOf(context)).map((at) => rowOf(context).messages[at].content),
          agent(_message, context) {
            const history = rowOf(context).messages.slice(0, userTurns(rowOf(context))[context.turn + 1]);
            record({ messages: history });
            return history.at(-1).role === "assistant" ? history.at(-1).content : "";
          },
        }),
      }).evaluators({
        // The reward is the published one, and only a conversation that was replayed whole earns it.
        solved: (trial) =>
          rowOf(trial).reward === 1 &&
          trial.output.turns === userTurns(rowOf(trial)).length &&
          trial.transcript?.toolCalls.map(({ name }) => name).join() === callsIn(rowOf(trial).messages).join(),
      }),
    );

    expect([1, 2, 3, 4].map((k) => run.metrics.solved.passAll[k].toFixed(3))).toEqual([
      "0.420",
      "0.273",
      "0.220",
      "0.200",
    ]);
    expect(run.conversations.ended).toEqual({ script: 200 });
    for (const trial of run.trials()) {
      const ends = [...userTurns(rowOf(trial)).slice(1), undefined];
      expect(trial.turns.map((turn) => turn.toolCallsSoFar)).toEqual(
        ends.map((end) => callsIn(rowOf(trial).messages.slice(0, end)).length),
      );
    }
  });
});
