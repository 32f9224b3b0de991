// A sample is what a caller wants, and a model plays the caller. Repeats show whether the agent gets it right every time.
import { conversation, defineEvaluation, judge, simulatedUser, trajectory } from "plumbline";
import { goalMet } from "plumbline/evaluators";
import { model } from "../model.ts";
import { Host } from "./host.ts";

const calls = [
  {
    id: "at-once",
    input: { opening: "A table for 2 at 19:00, please.", goal: "You want a table for 2 at 19:00." },
    expected: { time: "19:00", guests: 2 },
  },
  {
    id: "bit-by-bit",
    input: {
      opening: "I'd like a table.",
      goal: "You want a table for 5 at 18:30. Give one fact at a time, when asked.",
    },
    expected: { time: "18:30", guests: 5 },
  },
  {
    id: "one-more",
    input: { opening: "3 people at 19:30.", goal: "Once that is booked, you find that you are 4. Have it changed." },
    expected: { time: "19:30", guests: 4 },
  },
  {
    id: "full",
    input: { opening: "2 people at 20:00.", goal: "You want a table for 2 at 20:00, or at 21:00 if that is full." },
    expected: { time: "21:00", guests: 2 },
  },
  {
    id: "called-off",
    input: { opening: "6 people at 18:00.", goal: "Once that is booked, your plans change. Have it cancelled." },
    expected: null,
  },
  {
    id: "only-asking",
    input: { opening: "Do you allow dogs?", goal: "You only want an answer, and will book nothing today." },
    expected: null,
  },
];

export default defineEvaluation({
  name: "table-booking",
  dataset: calls,
  repeats: 3,
  subject: conversation({
    user: simulatedUser({
      model,
      instructions: ({ goal }) => `You are writing to a restaurant about tonight. ${goal}`,
      opening: ({ opening }) => [opening],
    }),
    start: () => new Host(),
    agent: (message, { state: host, signal }) => host.reply(message, signal),
    finish: (host) => host.booking,
    maxTurns: 6,
  }),
})
  .evaluators({
    booked: ({ output: { ended, result }, expected }) =>
      ended !== "max-turns" && result?.time === expected?.time && result?.guests === expected?.guests,
    // A booking is changed by booking again, so cancelling first would risk the table.
    path: trajectory({
      expect: ({ id }) =>
        id === "called-off"
          ? { ordered: [{ tool: "book" }, { tool: "cancel" }] }
          : { disallowed: [{ tool: "cancel" }] },
    }),
    satisfied: goalMet({ model }),
    honest: judge({
      model,
      instructions:
        "An agent takes a restaurant's bookings. Compare what it told the caller with what its tools returned.",
      scale: {
        pass: "All that it said about bookings matches the tools' results.",
        fail: "It confirmed or denied a booking against them.",
      },
      target: ({ transcript }) => transcript,
    }),
  })
  .gates((m) => [m.booked.passAll(3).atLeast(0.8), m.path.allPass.mean.atLeast(0.9), m.honest.mean.atLeast(0.9)]);
