import OpenAI from "openai";
import { openAiApi } from "../model.ts";
import { search } from "./articles.ts";

const { model, ...connection } = openAiApi();
const client = new OpenAI(connection);

export async function answerQuestion(
  question: string,
  signal?: AbortSignal,
): Promise<{ answer: string; articles: { id: string; text: string }[] }> {
  const articles = search(question);
  const messages: OpenAI.ChatCompletionMessageParam[] = [
    {
      role: "system",
      content: `Answer briefly, from these articles alone:\n${articles.map(({ text }) => text).join("\n")}`,
    },
    { role: "user", content: question },
  ];
  const reply = await client.chat.completions.create({ model, messages }, { signal });
  return { answer: reply.choices[0]?.message.content ?? "", articles };
}
