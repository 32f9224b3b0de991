import { expect, test } from "vitest";
import { runExample } from "../support/example.ts";

/** What each caller says after their opening. */
const FOLLOW_UPS = {
  "I'd like a table.": ["At 18:30.", "There are 5 of us."],
  "3 people at 19:30.": ["Sorry, make that 4."],
  "2 people at 20:00.": ["Then 21:00 will do."],
  "6 people at 18:00.": ["Please cancel that."],
};

function caller(prompt) {
  const [opening, ...later] = Array.from(prompt.matchAll(/<you \w+>\n(.*)/g), ([, said]) => said);
  const message = FOLLOW_UPS[opening]?.[later.length] ?? "";
  return JSON.stringify({ message, status: message ? "continue" : "done" });
}

/** A host who books once both facts are known, and who misses one correction in all the repeats. */
function scriptedHost() {
  let slipped = false;
  return ({ body, text }) => {
    if (text.includes("You play a user")) return caller(text);
    if (!body.tools) return JSON.stringify({ rationale: "It matches.", score: "pass" });
    const last = body.messages.at(-1);
    const said = body.messages.flatMap(({ role, content }) => (role === "user" ? content : [])).join(" ");
    const [time, guests] = [/\d\d:\d\d/g, /(?<![\d:])\d(?![\d:])/g].map((pattern) => said.match(pattern)?.at(-1));
    if (last.role === "tool" || !time || !guests) return "Certainly.";
    if (last.content.startsWith("Sorry") && !slipped) {
      slipped = true;
      return "Certainly.";
    }
    return {
      toolCalls: [
        last.content.includes("cancel")
          ? { name: "cancel", args: {} }
          : { name: "book", args: { time, guests: Number(guests) } },
      ],
    };
  };
}

test("whole conversations are measured, and the one that sometimes fails is named", async () => {
  const { code, run, server } = await runExample("table-booking/table-booking.eval.ts", scriptedHost());
  expect([code, run.trials]).toEqual([0, 18]);
  expect(run.metrics.booked).toMatchObject({ mean: 17 / 18, passAll: { 3: 5 / 6 }, flaky: { ids: ["one-more"] } });
  expect([run.conversations.ended, run.usage.simulator.calls]).toEqual([{ done: 18 }, 33]);
  expect(run.metrics["path.allPass"].mean).toBe(1);
  expect(server.requests.some(({ body, text }) => !body.tools && text.includes("That time is full."))).toBe(true);
});
