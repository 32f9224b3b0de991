import fc from "fast-check";
import { expect, test } from "vitest";
import { toTranscript } from "../../../src/models/transcript/to-transcript.ts";

test("a result answers the first open call that fits it, in the latest step that has one", () => {
  const id = fc.constantFrom("1", "2", undefined);
  const message = fc.oneof(
    fc.record({ toolCalls: fc.array(fc.record({ id, name: fc.constantFrom("a", "b") }), { maxLength: 4 }) }),
    fc.record({ callId: id, name: fc.constantFrom("a", "b", undefined) }),
  );
  fc.assert(
    fc.property(fc.array(message, { maxLength: 20, size: "max" }), (parts: any[]) => {
      const steps: any[][] = [];
      const orphans = new Set<number>();
      for (const [result, { toolCalls, callId, name }] of parts.entries()) {
        const fits = (call) =>
          call.result === undefined && (!callId || !call.id || call.id === callId) && (!name || call.name === name);
        if (toolCalls) steps.push(toolCalls.map((call) => ({ ...call })));
        else if (steps.flat().some(fits)) steps.findLast((calls) => calls.some(fits)).find(fits).result = result;
        else orphans.add(result);
      }
      const messages = parts.map((part, result) => ({ role: part.toolCalls ? "assistant" : "tool", result, ...part }));
      expect(
        toTranscript(messages.filter(({ result }) => !orphans.has(result))).toolCalls.map(({ result }) => result),
      ).toEqual(steps.flat().map(({ result }) => result));
    }),
    { seed: 6, numRuns: 500 },
  );
});

test("200,000 results that come long after their calls are all paired", () => {
  const ids = Array.from({ length: 200_000 }, (_, index) => `call_${index}`);
  const { toolCalls } = toTranscript([
    ...ids.map((id) => ({ role: "assistant" as const, text: "", toolCalls: [{ id, name: "search", args: {} }] })),
    ...ids.map((callId) => ({ role: "tool" as const, callId, result: callId })),
  ]);
  expect(toolCalls.filter(({ id, result }) => id === result)).toHaveLength(ids.length);
});
