import { createOpenAI } from "@ai-sdk/openai";
import { generateText } from "ai";
import { onTestFinished, test } from "vitest";
import { defineEvaluation, judge, track } from "../../src/index.ts";
import { startProviderServer } from "../support/provider-server.ts";
import { RELEVANCE } from "./evaluations.ts";
import { describeInBrowser, expectText, open, rowIds, section, workspace } from "./support.ts";

const prices = { "writer-0501": { input: 1000, output: 2000 }, "critic-0613": { input: 100, output: 500 } };

describeInBrowser("models behind a provider's SDK", () => {
  test.for(["serve", "report"])("%s: shows tokens, cost and the models that were served", async (show) => {
    const server = await startProviderServer({
      models: {
        writer: { reply: { text: "Once upon a time.", served: "writer-0501" } },
        critic: { reply: { text: '{"rationale":"It fits.","score":4}', served: "critic-0613", usage: { input: 300 } } },
      },
    });
    onTestFinished(server.close);
    const openai = createOpenAI({ baseURL: server.url, apiKey: "test" });
    const evaluation = defineEvaluation({
      name: "stories",
      dataset: ["a fox", "a crow"].map((input, at) => ({ id: `s${at}`, input })),
      subject: async (prompt) => (await generateText({ model: track(openai("writer")), prompt })).text,
    }).evaluators({ apt: judge({ model: openai("critic"), instructions: "Is it apt?", scale: RELEVANCE }) });
    const space = workspace();
    const id = await space.add(evaluation, { prices });

    const page = await open(`${await space[show]()}#/run/${id}`);
    await expectText(section(page, "About this run")).toContain(
      "Subject 2 calls · 200 tokens in, 20 out · $0.24 · writer-0501 Judges 2 calls · 600 tokens in, 20 out · $0.070 · critic-0613",
    );
    await rowIds(page).first().click();
    await expectText(page.getByRole("dialog")).toMatch(
      /It fits\..*Usage 1 call · 100 tokens in, 10 out · \$0\.12 · writer-0501/,
    );
  });
});
