import { describe, expect, test } from "vitest";
import * as e from "../../../src/evaluators/index.ts";
import { trajectory } from "../../../src/index.ts";

const on = (evaluator, output, expected?) => evaluator({ output, expected });
const scores = async (evaluator, output, expected) => {
  const result = await on(evaluator, output, expected);
  return Object.values<any>("value" in result ? [result] : result).map(({ value }) => value && Number(value));
};
const letters = async (texts) => texts.map((text) => [..."aeiou"].map((letter) => text.split(letter).length));
const call = (value, matcher) =>
  (trajectory({ expect: { ordered: [{ tool: "go", args: { to: matcher } }] } }) as any)({
    transcript: { messages: [], toolCalls: [{ name: "go", args: { to: value }, step: 0 }] },
  }).allPass;

const { exactMatch, matchesPattern, editSimilarity, tokenF1, rouge, contains, numericMatch, setOverlap } = e;
const embeddingSimilarity = () => e.embeddingSimilarity({ model: letters });

describe.each([[["Old Oslo", "New York"]], ['["Old Oslo", "New York"]'], ["['Old Oslo', 'New York']"]])(
  "the list %j",
  (list) => {
    test.each(Object.entries({ exactMatch, matchesPattern, editSimilarity, tokenF1, rouge, embeddingSimilarity }))(
      "gives %s the score of its best answer",
      async (_, make: any) => {
        for (const output of ["Old Oslo", "New York", "New Yorker", "Lima"]) {
          const [first, second] = [await scores(make(), output, "Old Oslo"), await scores(make(), output, "New York")];
          const best = first.map((score, at) => Math.max(score, second[at]));
          expect((await scores(make(), output, list)).map(Number)).toEqual(best);
        }
      },
    );

    test("is wanted whole by contains, and by an output that is a list", () => {
      expect(on(contains(), "From Old Oslo to New York", list).value).toBe(true);
      expect(on(contains(), "From Old Oslo", list).value).toBe(false);
      expect(on(exactMatch(), ["Old Oslo"], list).value).toBe(false);
      expect(on(exactMatch(), ["Old Oslo", "New York"], list).value).toBe(true);
      expect(on(setOverlap(), ["New York", "Old Oslo"], list).f1.value).toBe(1);
    });
  },
);

test("numbers may be listed too, and a cell such as [1] is no list", () => {
  expect([2, 3].map((n) => on(numericMatch(), `It is ${n}`, [1, "2"]).value)).toEqual([true, false]);
  expect(on(exactMatch(), "1", "[0, 1]").value).toBe(false);
  expect(on(contains(), "See page 1.", "[1]").value).toBe(false);
  expect(on(tokenF1(), '["a", "b"]', '["a", "b"]').value).toBe(1);
  expect(on(exactMatch(), "Lima", ["Oslo", "Bern"]).rationale).toBe('Expected one of "Oslo", "Bern" and got "Lima".');
});

test.each([
  ["9\u202fam", "9 am"],
  ["9\u00a0am", "9 am"],
  ["Zu\u0308rich", "Z\u00fcrich"],
  ["e\u2011mail", "e-mail"],
  ["can\u2019t", "can't"],
  ["Oslo\u200b", "Oslo"],
])("%j and %j read the same, and are the same", async (a, b) => {
  for (const make of [exactMatch, contains, editSimilarity, e.jsonSimilarity, setOverlap] as any[])
    for (const pair of [
      [a, b],
      [b, a],
    ])
      expect(new Set(await scores(make(), pair[0], pair[1]))).toEqual(new Set([1]));
  expect(on(matchesPattern(), a, b).value).toBe(true);
  for (const matcher of [b, { oneOf: [b] }, { contains: b }, { hasPrefix: b }, { hasSuffix: b }, { pattern: b }])
    expect(call(a, matcher).value).toBe(true);
});

test("a pattern can still tell look-alikes apart", () => {
  expect(on(matchesPattern(/^[ -~]*$/), "can\u2019t").value).toBe(false);
  expect(on(matchesPattern(/\u202f/), "9\u202fam").value).toBe(true);
});

test.each([
  ["\u0410", "A", /U\+0410/],
  ["1\u20132", "1-2", /U\+2013/],
  ["a\u200db", "ab", /a\\u200Db/],
  [`${"x".repeat(100)}left`, `${"x".repeat(100)}right`, /left.*right|right.*left/],
])("the reason why %j isn't the expected text shows the difference", (output, expected, difference) => {
  expect(on(exactMatch(), output, expected).rationale).toMatch(difference);
  expect(on(exactMatch(), output, [expected, "other"]).rationale).toMatch(difference);
  expect(on(setOverlap(), [output], [expected]).f1.rationale).toMatch(difference);
  expect(call(output, expected).rationale).toMatch(difference);
  expect(call(output, { oneOf: [expected] }).rationale).toMatch(difference);
});

test.each([
  ["サーバーAPI", "サーバー API"],
  ["２０２４年", "2024年"],
  ["ｻｰﾊﾞｰ", "サーバー"],
  ["API를 호출", "API 를 호출"],
  ["عام ٢٠٢٤", "عام 2024"],
  ["ﬁne day", "fine day"],
])("%s has the words of %s", (output, expected) => {
  expect(on(tokenF1(), output, expected).value).toBe(1);
  expect(on(rouge(), output, expected).rougeL.value).toBe(1);
});

test("acceptable answers may be in a Set, have gaps, or open with a bracket", () => {
  const passes = (output, expected) => exactMatch<any>()({ output, expected }).value;
  for (const expected of [new Set(["Oslo"]), [null, "Oslo"], "['Oslo', None]"])
    expect([passes("Oslo", expected), passes("null", expected)]).toEqual([true, false]);
  expect(passes("[refused]", ["[refused]", "No."])).toBe(true);
  expect(passes('["Oslo"]', ["Oslo", "Bergen"])).toBe(false);
});
