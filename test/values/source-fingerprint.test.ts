import { expect, test } from "vitest";
import { encodeSettings, sourceFingerprint } from "../../src/values/settings.ts";

const of = (source) => sourceFingerprint(Object.assign(() => {}, { toString: () => source }));

test.each([
  ["x => (x.a && x.b) || 1000", "(x) => x.a && x.b || 1e3"],
  ["({ output }) => ({ output })", "({ output: output2 }) => ({ 'output': output2, })"],
  ["(x) => { for (const x of y) { z(x) }; return x }", "(x) => { for (const x2 of y) { z(x2); } return x; }"],
  ["(x) => x + 'a' + `b` === undefined", '(x) => x + "ab" === void 0'],
  ["(x) => tidy(x, { limit })", "(x) => (0,__vite_ssr_import_3__.tidy)(x, { limit: __vite_ssr_import_0__.limit })"],
  ["target(x) { return import.meta.url }", "target(y) { /* why */ return __vite_ssr_import_meta__.url; }"],
  ["(x) => { const f = () => x; return f() }", 'x=>{const f=__name(()=>x,"f");return f()}'],
  ["(x) => { function f() { return x } return f() }", 'x=>{function f(){return x}__name(f,"f");return f()}'],
])("%s has one fingerprint, however it is compiled", (written, compiled) => {
  expect(of(written)).toBe(of(compiled));
});

test("functions that do different things have different fingerprints", () => {
  const bodies = [
    ...["a", "b", "c", "'a'", "'c'", "0", "'0'", "0n", "null", "undefined", "/a/", "/a/i", "/ a/", "'a b'", "'ab'"],
    ...["a.b", "a[b]", "a.c", "a?.b", "a.b1", "a.b2", "({ a })", "({ b: a })", "({ [a]: a })", "({ a: b })"],
    ...["(a + b) * c", "a + b * c", "a + b + c", "a + (b + c)", "tidy(a)", "shout(a)", "[a, , b]", "[a, b]"],
    ...["'a' + 'b'.trim()", "'ab'.trim()", "`$" + "{c}`", "(c(), a)", "void c()", "(a) => a", "(c) => a"],
  ];
  expect(new Set(bodies.map((body) => of(`(a, b) => ${body}`))).size).toBe(bodies.length);
  expect(sourceFingerprint(Math.min)).not.toBe(sourceFingerprint(Math.max));
});

test("a default export in settings is the same under a module runner and plain Node", () => {
  const named = (name) => encodeSettings(Object.defineProperty(() => 1, "name", { value: name }));
  expect(named("__vite_ssr_export_default__")).toBe(named("default"));
  expect(named("other")).not.toBe(named("default"));
});
