import { expect, test } from "vitest";
import { z } from "zod";
import { defineEvaluation } from "../../src/index.ts";
import { failureOf, runHere } from "../support/run.ts";

class Message {
  text = "question";
}

const repeated = (input, subject, ok) =>
  defineEvaluation({ name: "chat", repeats: 3, dataset: [{ id: "a", input }], subject }).evaluators({ ok });

test("no trial sees what another did to a list of instances, or to one of them", async () => {
  const history = [new Message()];
  const subject = (messages) => {
    const last = messages.at(-1);
    messages.push(new Message());
    last.text += "!";
    return [messages.length, last.text, last instanceof Message].join();
  };
  const { metrics } = await runHere(repeated(history, subject, ({ output }) => output === "2,question!,true"));
  expect(metrics.ok.mean).toBe(1);
  expect(history).toEqual([new Message()]);
});

test("an evaluator sees the instance that its own trial's subject changed", async () => {
  const subject = (message) => {
    message.text += "!";
    return "done";
  };
  const { metrics } = await runHere(repeated(new Message(), subject, ({ input }) => input.text === "question!"));
  expect(metrics.ok.mean).toBe(1);
});

test("an object that can't be copied may be used, and errors the trial if it is changed", async () => {
  class Chat {
    #greeting = "hello";
    messages = [];
    greeting() {
      return this.#greeting;
    }
  }
  const input = { chat: new Chat(), schema: z.object({ text: z.string() }) };
  const use = ({ chat, schema }) => schema.parse({ text: chat.greeting() }).text;
  expect((await runHere(repeated(input, use, ({ output }) => output === "hello"))).metrics.ok.mean).toBe(1);
  const change = ({ chat }) => chat.messages.push("hi");
  expect((await failureOf(repeated(input, change, () => true))).message).toMatch(/3 of 3 trials.*can't be copied/s);
});

test.each(["count", "push", "nest"])("a change to private state alone errors the trial: %s", async (change) => {
  class Chat {
    #count = Number.NaN;
    #messages = [];
    #inner;
    constructor(inner) {
      this.#inner = inner;
    }
    read() {
      return this.#messages.length + (this.#count || 0);
    }
    count() {
      this.#count = 1;
    }
    push() {
      this.#messages.push("hi");
    }
    nest() {
      this.#inner.get("chat").push();
    }
  }
  const input = [new Chat(new Map([["chat", new Chat()]])), new URL("https://example.com/?a=1")];
  const read = ([chat, url]) => chat.read() + url.searchParams.size;
  expect((await runHere(repeated(input, read, ({ output }) => output === 1))).metrics.ok.mean).toBe(1);
  const write = ([chat]) => chat[change]() ?? "done";
  expect((await failureOf(repeated(input, write, () => true))).message).toMatch(/3 of 3 trials.*can't be copied/s);
});

test("each trial has its own object with methods, and a change through a closure is never missed", async () => {
  const tools = {
    calls: [],
    call() {
      return this.calls.push(1);
    },
  };
  const call = (input) => input.call();
  const calledOnce = ({ input }) => input.calls.length === 1;
  expect((await runHere(repeated(tools, call, calledOnce))).metrics.ok.mean).toBe(1);
  const spy = { calls: [], call: () => spy.calls.push(1) };
  const once = defineEvaluation({ name: "spy", dataset: [{ id: "a", input: spy }], subject: call });
  expect((await failureOf(once.evaluators({ calledOnce }))).message).toContain("can't be copied");
});
