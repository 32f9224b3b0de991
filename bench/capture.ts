// What capture adds to a call by OpenAI's client: the same run with and without it, against a server that answers at once.
import { fork } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import OpenAI from "openai";
import { defineEvaluation, run } from "../dist/index.js";
import { median, report, scratchFolder } from "./support/measure.ts";

const [CALLS, ROUNDS] = [300, 7];
const CASES = [
  { name: "a prompt of 2 KB", promptLength: 2000, stream: false },
  { name: "a prompt of 40 KB", promptLength: 40_000, stream: false },
  { name: "a stream of 100 events", promptLength: 2000, stream: true },
];

function serve(): void {
  const head = { model: "gpt-4o", usage: { prompt_tokens: 500, completion_tokens: 100 } };
  const message = { role: "assistant", content: "word ".repeat(100) };
  const whole = JSON.stringify({ ...head, choices: [{ message, finish_reason: "stop" }] });
  const event = (data: object) => `data: ${JSON.stringify(data)}\n\n`;
  const pieces = event({ model: "gpt-4o", choices: [{ index: 0, delta: { content: "word " } }] }).repeat(100);
  const events = `${pieces}${event({ ...head, choices: [{ delta: {}, finish_reason: "stop" }] })}data: [DONE]\n\n`;
  const server = createServer((request, response) => {
    const streams = request.url?.startsWith("/stream");
    response.setHeader("content-type", streams ? "text/event-stream" : "application/json");
    request.resume().on("end", () => response.end(streams ? events : whole));
  });
  server.listen(0, "127.0.0.1", () => process.send?.((server.address() as AddressInfo).port));
}

async function measure(port: number): Promise<void> {
  const dir = scratchFolder();
  for (const { name, promptLength, stream } of CASES) {
    const client = new OpenAI({ apiKey: "bench", baseURL: `http://127.0.0.1:${port}/${stream ? "stream" : "whole"}` });
    const subject = async (input: number): Promise<boolean> => {
      const messages = [{ role: "user" as const, content: `${input}`.padEnd(promptLength, " text") }];
      const reply = await client.chat.completions.create({ model: "gpt-4o", messages, stream });
      if (Symbol.asyncIterator in reply) for await (const _ of reply);
      return true;
    };
    const dataset = Array.from({ length: CALLS }, (_, input) => ({ input }));
    const times = async (capture: boolean): Promise<{ callMs: number; cpuMs: number }> => {
      const evaluation = defineEvaluation({ name: "capture", dataset, subject, capture, concurrency: 1 });
      const before = process.cpuUsage();
      const { usage, usageMetrics } = await run(evaluation.evaluators({ ok: ({ output }) => output }), { dir });
      if (usage.subject.calls !== (capture ? CALLS : 0)) throw new Error(`${usage.subject.calls} calls were seen.`);
      const { user, system } = process.cpuUsage(before);
      return { callMs: usageMetrics.durationMs?.median ?? Number.NaN, cpuMs: (user + system) / 1000 / CALLS };
    };
    const added = { callMs: [] as number[], cpuMs: [] as number[] };
    for (let round = 0; round < ROUNDS; round++) {
      const [off, on] = [await times(false), await times(true)];
      for (const figure of ["callMs", "cpuMs"] as const) added[figure].push(on[figure] - off[figure]);
    }
    report(`${name}: added to the median call`, median(added.callMs), "ms", { atMost: 1 });
    report(`${name}: added CPU, with storing the transcript`, median(added.cpuMs), "ms");
  }
}

if (process.send) serve();
else {
  const server = fork(process.argv[1] as string);
  const [port] = await once(server, "message");
  await measure(port).finally(() => server.kill());
}
