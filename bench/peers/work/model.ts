// One call to the subject's model and one to the judge's, through an AI SDK client that knows of no framework.
import { createOpenAI } from "@ai-sdk/openai";
import { generateText } from "ai";
import { maxRetries } from "./settings.ts";

const openai = createOpenAI({ baseURL: process.env.BENCH_URL, apiKey: "test" });
const ask = async (id: string, prompt: string) =>
  (await generateText({ model: openai.chat(id), prompt, maxRetries })).text;

export function createWork() {
  return {
    subject: (input: string) => ask("subject", input),
    scorers: {
      judged: async ({ output }: { output: string }): Promise<number> =>
        JSON.parse(await ask("judge", `Score this answer 0 or 1, as JSON: ${output}`)).score,
    },
  };
}
