import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { describeWithRedis, machines } from "../queue/support.ts";
import { project } from "../support/project.ts";
import { VITEST } from "../support/test-runners.ts";
import { typecheck } from "../support/typecheck.ts";

/** A simulated user, and an agent that stands for a service: it exports a span for each turn, with a tool call in the second. */
const FILES = {
  "talk.eval.ts": `
import { appendFileSync } from "node:fs";
import { conversation, defineEvaluation, type ModelRequest, simulatedUser, trajectory } from "plumbline";

const model = Object.assign(({ prompt }: ModelRequest) => {
  appendFileSync("simulated", "x");
  return JSON.stringify(prompt.includes("A table.") ? { message: "At seven.", status: "done" } : { message: "A table.", status: "continue" });
}, { modelId: process.env.USER_MODEL ?? "first" });

export default defineEvaluation({
  name: "talk",
  dataset: [{ id: "a", input: { goal: "Book." } }, { id: "b", input: { goal: "Book again." } }],
  traces: { port: 0 },
  setup: ({ otlpEndpoint }) => otlpEndpoint,
  subject: conversation({
    user: simulatedUser({ model, instructions: (input) => input.goal }),
    async agent(content, { fixture, traceparent, turn }) {
      const [, traceId, parentSpanId] = traceparent.split("-");
      const parts = turn === 0 ? [{ type: "text", content: "When?" }] : [{ type: "tool_call", name: "book", arguments: { at: 7 } }];
      const attributes = Object.entries({
        "gen_ai.operation.name": "chat",
        "gen_ai.input.messages": JSON.stringify([{ role: "user", parts: [{ type: "text", content }] }]),
        "gen_ai.output.messages": JSON.stringify([{ role: "assistant", parts }]),
      }).map(([key, stringValue]) => ({ key, value: { stringValue } }));
      await new Promise((resolve) => setTimeout(resolve, 5));
      const spans = [{ traceId, parentSpanId, spanId: String(turn + 1).repeat(16), attributes, startTimeUnixNano: String((Date.now() - 5000 + turn) * 1e6), endTimeUnixNano: String(Date.now() * 1e6) }];
      const body = JSON.stringify({ resourceSpans: [{ scopeSpans: [{ spans }] }] });
      await fetch(fixture + "/v1/traces", { method: "POST", headers: { "content-type": "application/json" }, body });
      return turn === 0 ? "When?" : "Booked.";
    },
  }),
})
  .evaluators({
    path: trajectory({ expect: { ordered: [{ tool: "book" }] } }),
    done({ output }) {
      if (process.env.BROKEN) throw new Error("down");
      return output.ended === "done";
    },
  })
  .gates((m) => [m.path.allPass.mean.atLeast(1), m.done.mean.atLeast(1)]);`,
};

function expectWhole(run) {
  expect([run.status, run.conversations]).toEqual(["passed", { ended: { done: 2 }, meanTurns: 2 }]);
  expect([run.usage.subject.calls, run.usage.simulator.calls]).toEqual([4, 4]);
}

test("reports say why conversations ended, and show prints each turn with its tool calls", async () => {
  const app = project(FILES);
  const { stdout } = await app.cli("run", "--report", "report.md");
  for (const report of [stdout, readFileSync(join(app.root, "report.md"), "utf8")])
    expect(report).toMatch(/Conversations.*user was done 2 \(100%\) · 2 turns on average.*user:? +4 calls/is);
  expect((await app.cli("show", "latest", "a")).stdout.replace(/\s+/g, " ")).toContain(
    "turn 1 user A table. assistant When? turn 2 user At seven. calls book({ at: 7 }) assistant Booked. ended user was done",
  );
});

test("a resume or a rescore keeps the conversations and their traces, and a resume refuses another simulator", async () => {
  const app = project({
    "talk.eval.ts": FILES["talk.eval.ts"].replace(/path: .*/, "").replace("m.path.allPass.mean.atLeast(1),", ""),
  });
  expect((await app.start(["run"], { env: { BROKEN: "1" } }).done).code).toBe(2);
  const other = await app.start(["run", "--resume"], { env: { USER_MODEL: "second" } }).done;
  expect(other.text.replace(/\s+/g, " ")).toContain("the simulated user (first, then second)");
  const [resumed] = (await app.json("run", "--resume")).runs;
  const paid = readFileSync(join(app.root, "simulated"), "utf8").length;
  expect([resumed.status, resumed.conversations.ended, resumed.usage.simulator.calls]).toEqual([
    "passed",
    { done: 2 },
    paid,
  ]);
  const [rescored] = (await app.json("rescore", "latest")).runs;
  expect([rescored.conversations.ended, rescored.usage.simulator]).toEqual([{ done: 2 }, undefined]);
});

test("a regression gate refuses a baseline that another simulator made", async () => {
  const source = FILES["talk.eval.ts"].replace(
    /dataset: .*/,
    'dataset: [..."abcdef"].map((goal) => ({ input: { goal } })),',
  );
  const app = project({ "talk.eval.ts": source });
  await app.cli("run");
  expect((await app.cli("baseline", "latest")).code).toBe(0);
  app.write({
    "talk.eval.ts": source.replace("m.done.mean.atLeast(1)", "m.done.noSignificantRegression()"),
  });
  const same = await app.cli("run");
  expect(same.code, same.text).toBe(0);
  const { code, text } = await app.start(["run"], { env: { USER_MODEL: "second" } }).done;
  expect([code, text.replace(/\s+/g, " ")]).toEqual([2, expect.stringContaining("its simulated user")]);
});

test("under Vitest", async () => {
  const app = project(
    {
      ...FILES,
      "vitest.config.js": "export default { test: { server: { deps: { external: [/\\/dist\\//] } } } };",
      "talk.test.ts":
        'import { evaluates } from "plumbline/vitest"; import talk from "./talk.eval.ts"; evaluates(talk);',
    },
    { packages: ["vitest"] },
  );
  const { code, text } = await app.node(VITEST).done;
  expect(code, text).toBe(0);
  expectWhole(JSON.parse(readFileSync(app.logs()[0], "utf8").trim().split("\n").at(-1) as string));
});

describeWithRedis("on workers", () => {
  test("each receives its own traces", async () => {
    const { workers, run } = await machines(FILES);
    await workers(2);
    expectWhole((await run()).runs[0]);
  });
});

test("types follow the dataset, the fixture, the state and the traces", async () => {
  const app = project({
    ...FILES,
    "wrong.ts": `
import { conversation, defineEvaluation, simulatedUser } from "plumbline";
const dataset = [{ input: { goal: "Book." } }];
defineEvaluation({
  name: "wrong",
  dataset,
  setup: () => 1,
  subject: conversation({
    // @ts-expect-error
    user: simulatedUser({ model: () => "", instructions: (input) => input.gaol }),
    start: () => ({ booked: true }),
    agent(message, context) {
      // @ts-expect-error
      context.traceparent;
      return message + context.fixture.toFixed() + context.state.booked.valueOf();
    },
    finish: ({ booked }) => booked,
  }),
}).evaluators({
  booked: ({ output }) => output.result,
  // @ts-expect-error
  ended: ({ output }) => output.ended === "finished",
});
// @ts-expect-error
conversation({ user: () => ["Hi"], agent: () => 1 });`,
  });
  expect(await typecheck(app)).toBe("");
});
