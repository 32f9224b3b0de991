import fc from "fast-check";
import { expect, test } from "vitest";
import { calls, check, path } from "./support.ts";

/** Tries every way to give each expectation a call of its own, or none. */
function bruteForce(wanted, made, taken: any[] = []) {
  const next = wanted[taken.length];
  if (!next) return 0;
  const options = made.filter((call) => allowed(wanted, taken, call));
  return Math.max(
    bruteForce(wanted, made, [...taken, undefined]),
    ...options.map((call) => 1 + bruteForce(wanted, made, [...taken, call])),
  );
}

function allowed(wanted, taken, call) {
  const { values, group } = wanted[taken.length];
  const inOrder = taken.every((other, index) => !(other && wanted[index].group < group && other.step > call.step));
  return values.includes(call.args.n) && !taken.includes(call) && inOrder;
}

const value = fc.integer({ min: 0, max: 3 });
const values = fc.uniqueArray(value, { minLength: 1, maxLength: 3 });
const toCall = (oneOf) => ({ tool: "t", args: { n: { oneOf } } });

test("the score is the best that brute force finds, and the alignment earns it", () => {
  const problem = fc
    .record({
      groups: fc.array(fc.array(values, { minLength: 1, maxLength: 3 }), { maxLength: 5 }),
      unordered: fc.array(values, { maxLength: 2 }),
      steps: fc.array(fc.array(value, { minLength: 1, maxLength: 3 }), { maxLength: 6 }),
      allowExtraCalls: fc.boolean(),
    })
    .filter(({ groups, unordered, steps }) => groups.flat().length + unordered.length <= 7 && steps.flat().length <= 8);
  fc.assert(
    fc.property(problem, ({ groups, unordered, steps, allowExtraCalls }) => {
      const transcript = path(...steps.map((step) => step.map((n) => ({ name: "t", args: { n } }))));
      const ordered = groups.map((group) => (group.length > 1 ? { anyOrder: group.map(toCall) } : toCall(group[0])));
      const result = check({ ordered, unordered: unordered.map(toCall), allowExtraCalls }, transcript);

      const wanted = [
        ...groups.flatMap((members, group) => members.map((values) => ({ values, group }))),
        ...unordered.map((values) => ({ values })),
      ];
      const best = bruteForce(wanted, transcript.toolCalls);
      const total = wanted.length + (allowExtraCalls ? 0 : transcript.toolCalls.length - best);
      expect([result.pass, result.share]).toEqual([best === total, total === 0 ? 1 : best / total]);
      const taken = result.expected.map((one) =>
        one.status === "met" ? transcript.toolCalls[one.calls[0]] : undefined,
      );
      expect(taken.every((call, index) => !call || allowed(wanted, taken.slice(0, index), call))).toBe(true);
      expect(result.why).not.toMatch(/undefined|NaN/);
    }),
    { seed: 6, numRuns: 5000 },
  );
});

test("a loose expectation doesn't take the call that a strict one needs", () => {
  const transcript = path({ name: "search", args: { tag: "gothic" } }, { name: "search", args: { tag: "sea" } });
  const [loose, strict] = [{ tool: "search" }, { tool: "search", args: { tag: "gothic" } }];
  expect(check({ unordered: [loose, strict] }, transcript).pass).toBe(true);
  expect(check({ ordered: [loose], unordered: [strict] }, transcript).pass).toBe(true);
});

test("one early miss doesn't cost the calls after it", () => {
  expect(check({ ordered: calls("a", "b", "c", "d") }, path("b", "c", "d", "a")).share).toBe(0.75);
});

test("long paths with groups and parallel calls stay within the bound", () => {
  const tools = fc.sample(fc.array(fc.constantFrom(..."abcdefghij"), { minLength: 1, maxLength: 3 }), {
    seed: 6,
    numRuns: 600,
  });
  const ordered = tools.slice(0, 100).map((group) => ({ anyOrder: calls(...group) }));
  const inOrder = check({ ordered }, path(...tools.slice(100), ...tools.slice(0, 100)));
  const byChance = check({ ordered }, path(...tools.slice(100)));
  expect([inOrder.pass, byChance.pass]).toEqual([true, false]);
});

test("a search that reaches its bound is an error, never a guess", () => {
  // In each block the unordered expectation takes one of two calls, and either choice costs an ordered one.
  // A third call would make room, were it not out of order.
  const blocks = Array.from({ length: 60 }, (_, block) => ["a", "b", "late"].map((name) => `${name}${block}`));
  const expectation = {
    ordered: blocks.flatMap(([a, b, late]) => [toCall([a, late]), toCall([b])]),
    unordered: blocks.map(([a, b]) => toCall([a, b])),
  };
  const made = [...blocks.flatMap((block) => block.slice(0, 2)), ...blocks.map(([, , late]) => late).reverse()];
  const transcript = path(...made.map((n) => ({ name: "t", args: { n } })));
  expect(() => check(expectation, transcript)).toThrow(/reached the bound of its search.*won't guess/);
});

test("too many calls to line up is a quick error", () => {
  const many = (length) => calls(...Array(length).fill("t"));
  expect(() => check({ ordered: many(2001) }, path())).toThrow("the limit is 2,000 calls");
  expect(() => check({ ordered: many(2000) }, path(Array(5001).fill("t")))).toThrow("the limit is 10,000,000 pairs");
  expect(check({ ordered: many(2000) }, path(Array(1999).fill("t"))).share).toBe(1999 / 2000);
});
