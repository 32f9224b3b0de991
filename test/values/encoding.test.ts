import { isDeepStrictEqual } from "node:util";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { describeError } from "../../src/evaluation/errors.ts";
import { redactSettings } from "../../src/runlog/stored-settings.ts";
import { decode } from "../../src/values/decode.ts";
import { encode } from "../../src/values/encode.ts";
import { fingerprint } from "../../src/values/hash.ts";
import { encodeSettings } from "../../src/values/settings.ts";

const roundTrip = (value) => decode(JSON.parse(JSON.stringify(encode(value))));
const anything = fc.anything({
  withBigInt: true,
  withDate: true,
  withMap: true,
  withSet: true,
  withTypedArray: true,
  key: fc.oneof(fc.string(), fc.constantFrom("$type", "value", "toJSON", "__proto__")),
});

describe("the canonical encoding", () => {
  test("gives back any data through JSON", () => {
    fc.assert(
      fc.property(anything, (value) => void expect(roundTrip(value)).toEqual(value)),
      { seed: 1, numRuns: 500 },
    );
  });

  test("gives look-alike values distinct fingerprints", () => {
    const values = [
      1,
      "1",
      1n,
      [1],
      new Set([1]),
      new Uint8Array([1]),
      new Int8Array([1]),
      0,
      -0,
      null,
      undefined,
      Number.NaN,
      "null",
      new Date(0),
      "1970-01-01T00:00:00.000Z",
      { $type: "Date", value: "1970-01-01T00:00:00.000Z" },
      {},
      [],
      new Map(),
      new Map([["a", 1]]),
      new Map([["a", 2]]),
      { a: 1 },
      /a/,
      /a/i,
      ["a','b"],
      ["a", "b"],
      "\ud800",
      "\ud801",
    ];
    expect(new Set(values.map(fingerprint)).size).toBe(values.length);
  });

  test("ignores the order of keys in a fingerprint, and keeps it in a record", () => {
    expect(fingerprint({ a: 1, b: { c: 2, d: 3 } })).toBe(fingerprint({ b: { d: 3, c: 2 }, a: 1 }));
    expect(Object.keys(roundTrip({ z: new Date(0), a: 1 }))).toEqual(["z", "a"]);
  });

  test("stores an instance by its fields, without headers, and refuses to read what it lost", () => {
    class Reply {
      parts = ["hi"];
      response = { headers: { authorization: "Bearer secret" } };
      get text() {
        return this.parts.join("");
      }
    }
    const stored = roundTrip(new Reply());
    expect(stored.parts).toEqual(["hi"]);
    expect(JSON.stringify(stored)).not.toContain("secret");
    expect(() => stored.text).toThrow(/"text" isn't one/);
  });

  test("refuses nesting past its limit, and survives a cycle", () => {
    expect(() => encode(JSON.parse("[".repeat(300) + "]".repeat(300)))).toThrow(/more than 256 levels/);
    const loop = { next: undefined };
    loop.next = loop;
    expect(roundTrip(loop)).toEqual({ next: "[circular reference]" });
  });

  test("logs settings without credentials or live objects", () => {
    class Client {
      key = "hunter2";
    }
    const model = { specificationVersion: "v3", provider: "openai", modelId: "small", config: { key: "hunter2" } };
    const settings = { model, client: new Client(), apiKey: "hunter2", db: "redis://me:hunter2@db", maxTokens: 5 };
    expect(redactSettings({ settings: encodeSettings(settings), info: {} }).settings).toEqual({
      model: { provider: "openai", modelId: "small" },
      client: "[Client]",
      apiKey: "[redacted]",
      db: "redis://me:[redacted]@db",
      maxTokens: 5,
    });
  });
});

test.each([
  "Incorrect API key provided: 0123456789abcdef",
  'invalid api_key="0123456789abcdef"',
  "Authorization: Bearer 0123456789abcdef",
  "GET https://models.test/v1?key=0123456789abcdef failed",
])("an error message loses its key: %s", (message) => {
  expect(describeError(new Error(message)).message).toBe(message.replace("0123456789abcdef", "[redacted]"));
});

test("a stored instance keeps its class's name, and compares and encodes as it did", () => {
  class Tags {
    list = ["a"];
  }
  class Price {
    cents = 450;
    format() {}
  }
  for (const value of [new Tags(), new Price()]) {
    expect(encode(roundTrip(value))).toEqual(encode(value));
    expect(isDeepStrictEqual(roundTrip(value), roundTrip(value))).toBe(true);
  }
});

test("objects that all refer to each other are each written once", () => {
  const nodes = Array.from({ length: 12 }, (_, n) => ({ name: `node ${n}`, links: [] }));
  for (const node of nodes) node.links = nodes.filter((other) => other !== node);
  expect(JSON.stringify(encode(nodes)).match(/node \d+/g)).toEqual(nodes.map(({ name }) => name));
});

test.each([1, new Date(0)])("a shared part is written in full, until its repeats would fill memory: %s", (leaf) => {
  const doubled = (times) => (times === 0 ? leaf : Array(2).fill(doubled(times - 1)));
  expect(roundTrip(doubled(3))).toEqual(doubled(3));
  expect(() => encode(doubled(40))).toThrow(/refers to the same objects/);
});
