import fc from "fast-check";
import { expect, test } from "vitest";
import { numericMatch } from "../../../src/evaluators/index.ts";

const on = (output, expected, options?) => numericMatch<any>(options)({ output, expected });
const r = String.raw;

/** A notation, its value, and parts of it that aren't its value. */
const NOTATIONS: [string, number, ...number[]][] = [
  [r`\boxed{9{,}500}`, 9500, 500, 9],
  [r`\boxed{9,\!500}`, 9500, 500],
  [r`$9\,500$`, 9500, 500],
  [r`\boxed{\$1{,}234.50}`, 1234.5, 234.5],
  [r`\boxed{x = -5}`, -5, 5],
  [r`\boxed{\textbf{42}\text{ cm}^2}`, 42, 2],
  [r`45^\circ`, 45],
  [r`\frac{3}{4}`, 0.75, 3, 4],
  [r`-\dfrac{1}{2}`, -0.5, 0.5, 2],
  [r`\frac{-1}{2}`, -0.5, 2],
  [r`\frac34`, 0.75, 34],
  [r`2\frac{1}{2}`, 2.5, 2, 0.5],
  [r`\frac{\sqrt{16}}{8}`, 0.5, 8, 16],
  [r`3\sqrt{4}`, 6, 3, 4],
  [r`\sqrt[3]{8}`, 2, 8, 3],
  ["sqrt(9)", 3, 9],
  [r`2\pi`, 2 * Math.PI, 2],
  [r`\pi/2`, Math.PI / 2, 2],
  [r`0.1\overline{6}`, 1 / 6, 6, 0.1],
  ["3 × 10^8", 3e8, 3, 10, 8],
  ["3x10^8 m/s", 3e8, 3, 10, 8],
  [r`6.022 \times 10^{23}`, 6.022e23, 10, 23],
  [r`1.5\cdot10^{-3}`, 0.0015, -3, 3],
  ["3 × 10⁻²", 0.03, 10],
  ["2^10", 1024, 2, 10],
  ["2**3", 8, 3],
  ["12 m²", 12, 2],
  ["1½", 1.5, 1],
  ["3 / 4", 0.75, 4],
  ["$1.5 million", 1.5e6, 1.5],
  ["$2.5B", 2.5e9, 2.5],
  ["40k", 40_000, 40],
  ["1億2000万円", 1.2e8, 2000, 1],
  ["5千米", 5],
  ["１，２００円", 1200, 200],
  ["الجواب ١٨", 18],
  ["١٬٢٠٠٫٥", 1200.5, 5],
  ["۴۲", 42],
  ["उत्तर १,२३४", 1234],
  ["๑๘", 18],
  [r`\frac {3} {4}`, 0.75, 3, 4],
  [r`{3 \over 4}`, 0.75, 3, 4],
  [r`\nicefrac{1}{2}`, 0.5, 2],
  [r`\sqrt 4`, 2, 4],
  [r`$- \frac{1}{2}$`, -0.5, 0.5],
  [r`\boxed{-\,5}`, -5, 5],
  ["x = - 5", -5, 5],
  ["negative 5", -5, 5],
  ["负5", -5, 5],
  ["4分之3", 0.75, 3, 4],
  ["4分の3", 0.75, 3, 4],
  ["4분의 3", 0.75, 3, 4],
  ["3×10<sup>8</sup>", 3e8, 8, 3],
  ["2 × 10 ^ 3", 2000, 3, 2],
  ["1_000_000", 1e6, 0, 1],
  ["5 Million", 5e6, 5],
  ["5 Mio. €", 5e6, 5],
  ["1,5 млрд", 1.5e9, 1.5],
  ["$5m", 5e6, 5],
  ["5m", 5],
  ["1 million 200 thousand", 1.2e6, 2e5, 1e6],
  ["<b>5</b>", 5],
  ["_5_", 5],
];

test.each(NOTATIONS)("%s is %d, and none of its parts", (text, value, ...parts) => {
  for (const pick of ["first", "last"]) {
    expect(on(`So it is ${text}.`, value, { pick })).toMatchObject({ value: true });
    for (const part of parts) expect(on(`So it is ${text}.`, part, { pick }).value).toBe(false);
  }
  expect(on(value, text).value).toBe(true);
});

test.each([
  [r`\frac{1}{4}`, r`\frac{3}{4}`],
  ["3 × 10^8", "5 × 10^8"],
  ["5 million", "5 billion"],
])("%s isn't %s", (output, expected) => {
  expect(on(output, expected).value).toBe(false);
});

test.each([
  ...[r`\frac{x}{4}`, r`\frac{1+\sqrt{5}}{4}`, r`\boxed{1, 4}`, r`\log_2 4`, r`\binom{9}{4}`, "4^n", "(x)^4"],
  ...["(1, 4)", "1 + 4", "6 × 4", r`3 \pm 4`, "x^2 + 4", "2x+4", "10:04", "2026-01-04", "1/2/4", "1.2.4"],
  ...[r`\boxed{4x}`, r`\boxed{4!}`, r`x \le 4`, "x > 4", "±4", "3 x 4", "9 − 4", "{1, 4}", "123_4", "4₈", "0x4"],
])("%s isn't one number: it fails as an output, and is refused as expected", (text) => {
  expect(on(`It is ${text}`, 4)).toMatchObject({ value: false, rationale: expect.stringContaining("by itself") });
  expect(() => on("4", text)).toThrow(/"expected" must be a number/);
});

test.each(["3 or 4", "10-4", "[3, 4]", r`(-\infty, 4]`, "4x", "$4i$"])("the expected %s is refused", (expected) => {
  expect(() => on("4", expected)).toThrow(/exactly one/);
});

test("a worked solution is read by its last line, its box, or pick", () => {
  expect(on("4", "2 and 2 make 4.\n#### 4").value).toBe(true);
  expect(on("4", r`2 and 2 make $\boxed{4}$.`).value).toBe(true);
  expect(on("4", "2 and 2 make 4.", { pick: "last" }).value).toBe(true);
});

test.each([
  ...["42 [1]", "It is 42.[1][2]", "42 apples [1, 2].", "42 [1-3]", "42 [^1]", "42.¹", "42 [Source 2]"],
  ...["42 (see p. 12)", "42【4:0†source】", "42 ([1](https://example.com/2021/17))", "42, says GPT-4"],
  ...["42\n\n**Sources:** [1], [2]", "42 [1]\n\n[1] Annual report, 2021", "42 [citation:3]"],
  ...["[42]", "It comes to [42].", "6 × 7 is [42]", "Step 1. Answer: [42]", "Of 50 I give [[42]]", "6 and 7\n[42]"],
  ...[r`6 and 7 give \[42\]`, r`\boxed{42}, as 6 sevens`, r`\boxed{41}, no, \boxed{42}, in step 3`],
  r`Put it in \boxed{}: 42`,
])("the answer in %j is 42, and not a citation or an afterthought", (text) => {
  expect(on(text, 42)).toMatchObject({ value: true, rationale: undefined });
});

test("a box that holds no number fails, and pick looks past a box", () => {
  expect(on(r`With 4 we get \boxed{\text{none}}`, 4).value).toBe(false);
  expect(on(r`\boxed{3}, or 4`, 4, { pick: "last" }).value).toBe(true);
});

test("a number is read in every script that the platform can write it in", () => {
  const systems = Intl.supportedValuesOf("numberingSystem").filter((name) => name !== "hanidec");
  const property = fc.property(fc.constantFrom(...systems), fc.integer(), (numberingSystem, cents) => {
    const text = (cents / 100).toLocaleString("en", { numberingSystem });
    fc.pre(/\p{Nd}/u.test(text));
    expect(on(text, cents / 100).rationale).toBeUndefined();
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test.each([
  "{",
  r`\frac{`,
  r`\boxed{`,
  "2^",
  "√",
  "1万",
  "1 ",
  "1+",
  "1,",
  "(1, ",
  r`\text{`,
  " million",
  " 1 million",
  "[1,",
  "= - ",
  "【",
  "1",
])("a long run of %j is read without fault", (piece) => {
  expect(on(`1${piece.repeat(30_000)}; so 7`, 7).value).toBe(true);
});
