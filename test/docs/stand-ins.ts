import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { startProviderServer } from "../support/provider-server.ts";

const BILLING = /charge|invoice|refund|plan|card|price/i;
const ACCOUNT = /password|sign in|email|two-factor|username/i;

/** Routes tickets by keywords. It errs in the ways that the manual's reports show. */
function route({ model, instructions = "", input }) {
  const team = BILLING.test(input) ? "billing" : ACCOUNT.test(input) ? "account" : "technical";
  const isHard = !/charge|invoice|refund|password|sign in/i.test(input);
  if (isHard && (model === "gpt-5-nano" || /in doubt/.test(instructions))) return "technical";
  return team === "billing" && !/alone/.test(instructions) ? "This one is for billing." : team;
}

/** An agent that looks the order up, and then answers. */
function support({ messages }) {
  const { role, content } = messages.at(-1);
  if (role === "tool") return "It left us this morning.";
  const [id] = /\d+/.exec(content) ?? [];
  return { toolCalls: [{ name: /refund/.test(content) ? "refund" : "findOrder", args: { id } }] };
}

/** The model provider and the HTTP service that the manual's examples call, on the loopback address. */
export async function startStandIns() {
  const provider = await startProviderServer({ reply: ({ body }) => (body.tools ? support(body) : route(body)) });
  const service = createServer(async (request, response) => {
    const { ticket } = JSON.parse(await text(request));
    response.end(JSON.stringify({ team: route({ model: "", instructions: "alone", input: ticket }) }));
  });
  await once(service.listen(0, "127.0.0.1"), "listening");
  return {
    env: {
      OPENAI_BASE_URL: provider.url,
      OPENAI_API_KEY: "stand-in-key",
      APP_URL: `http://127.0.0.1:${(service.address() as any).port}`,
    },
    async close() {
      service.close().closeAllConnections();
      await provider.close();
    },
  };
}
