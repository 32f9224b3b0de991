import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { repoRoot } from "../support/project.ts";
import { describeWithRealModel, localProject, modelFile } from "./real-model.ts";

const example = (name) => JSON.stringify(join(repoRoot, "examples/ticket-router", name));

describeWithRealModel("optimize", () => {
  test("runs a real model as the subject, within its budget, and gives it each candidate", async () => {
    const app = localProject({
      "model.js": `export { default } from ${example("keyword-model.ts")};`,
      "a.eval.js": `import { generateText } from "ai";
        import { defineEvaluation, track } from "plumbline";
        import { localModel } from "plumbline/local";
        import { QUEUES, RULES, tickets } from ${example("tickets.ts")};
        const model = track(localModel(${JSON.stringify(modelFile)}));
        export default defineEvaluation({
          name: "router",
          dataset: tickets.filter((_, at) => at % 4 === 0),
          variants: { current: { rules: RULES } },
          async subject(ticket, { variant }) {
            const prompt = ticket + "\\nIs its queue " + QUEUES.join(", or ") + "? Answer with one word.";
            return (await generateText({ model, system: variant.rules, prompt, temperature: 0, maxOutputTokens: 4 })).text;
          },
        }).evaluators({ correct: ({ output, expected }) => output.toLowerCase().includes(expected) });`,
    });
    const flags = "--tune rules --metric correct --model model.js --budget 72 --seed 1 --timeout 5m".split(" ");
    const result = await app.json("optimize", "a.eval.js", ...flags);
    expect(result, JSON.stringify(result)).toMatchObject({ code: 0, usage: { subject: { calls: result.trials } } });
    expect([result.rewrites > 0, result.trials <= 72]).toEqual([true, true]);

    const log = join(app.root, ".plumbline/optimizations", result.id, "runs/candidate-1.jsonl");
    const [header, ...rest] = readFileSync(log, "utf8")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
    const sent = rest.find(({ type }) => type === "trial").messages;
    expect(JSON.stringify(sent)).toContain(JSON.stringify(header.settings.rules));
  });
});
