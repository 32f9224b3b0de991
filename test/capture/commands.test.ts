// A model given as a plain function reports no usage, so a command's cap rests on the calls that it sees.
import { expect, test } from "vitest";
import { project } from "../support/project.ts";
import { provider } from "./support.ts";

const files = (url) => ({
  "model.js": `import OpenAI from "openai";
    const client = new OpenAI({ apiKey: "test", baseURL: "${url}" });
    export default async ({ prompt: content }) =>
      (await client.chat.completions.create({ model: "gpt-4o", messages: [{ role: "user", content }] })).choices[0].message.content;`,
  "a.eval.js": `import { defineEvaluation } from "plumbline";
    const dataset = Array.from({ length: 20 }, (_, n) => ({ input: n }));
    export default defineEvaluation({ name: "a", dataset, subject: (n) => n }).evaluators({ ok: () => false });`,
  "a.generator.js": `import { defineGenerator } from "plumbline";
    import { z } from "zod";
    import model from "./model.js";
    const [schema, seeds] = [z.object({ input: z.string() }), [{ input: "Where is my order?" }]];
    export default defineGenerator({ model, instructions: "A question to a shop.", schema, seeds });`,
});

test.each([
  ["explain", ["latest", "--model", "model.js"]],
  ["generate", ["a.generator.js", "--total", "20", "--out", "out.jsonl"]],
])("%s prices the calls of a function around a client, and stops at its cap", async (command, args) => {
  const { server } = await provider();
  const app = project(files(server.url), { packages: ["openai", "zod"] });
  if (command === "explain") await app.start(["run"]).done;
  const { text } = await app.start([command, ...args, "--max-cost", "0.0001"]).done;
  expect(text.replace(/\s+/g, " ")).toMatch(/cost cap of \$0\.00010?, having spent \$0\.000[1-9]/);
});
