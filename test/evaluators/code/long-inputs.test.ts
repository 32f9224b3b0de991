import fc from "fast-check";
import { expect, test } from "vitest";
import { classification, contains, exactMatch, setOverlap } from "../../../src/evaluators/index.ts";
import { normalForm } from "../../../src/evaluators/normalise.ts";

const on = (evaluator, output, expected) => evaluator({ output, expected });

test("any real text has the platform's normal form", () => {
  fc.assert(
    fc.property(fc.string({ unit: "grapheme", size: "large" }), (text) => {
      expect(normalForm(text.normalize("NFD"), "NFC")).toBe(text.normalize("NFC"));
      expect(normalForm(text, "NFKC")).toBe(text.normalize("NFKC"));
    }),
    { seed: 1 },
  );
});

test("a letter with half a million marks keeps them all, and the text after it is normalised", () => {
  const marked = `x${"\u0301\u0323".repeat(250_000)}`;
  expect(normalForm(marked, "NFC")).toHaveLength(marked.length);
  expect(on(exactMatch(), `${marked} cafe\u0301`, `${marked} caf\u00e9`).value).toBe(true);
  expect(classification<any>()([{ id: "a", output: marked, expected: "x" }]).confusion.labels[0]).toBe("x");
});

test("large Sets and Maps of objects are compared whatever their order", () => {
  const items = () => Array.from({ length: 20_000 }, (_, id) => ({ id }));
  const entries = () => items().map((item) => [item, item.id] as const);
  expect(on(exactMatch(), new Set(items()), new Set(items().reverse())).value).toBe(true);
  expect(on(exactMatch(), new Set(items()), new Set(items().with(7, { id: -1 }))).value).toBe(false);
  expect(on(exactMatch(), new Map(entries()), new Map(entries().reverse())).value).toBe(true);
});

test("two Sets in different orders are the same item of a list", () => {
  expect(on(setOverlap(), [new Set(["a", "b"])], [new Set(["b", "a"])]).f1.value).toBe(1);
});

test("contains states its limit", () => {
  const wanted = Array.from({ length: 10_001 }, (_, n) => `id-${n}`);
  expect(() => on(contains(), "x".repeat(1e6), wanted)).toThrow(/10,001 texts in 1,000,000 characters: the limit/);
});
