import fc from "fast-check";
import { expect, test } from "vitest";
import { copyData, copyWithInstances } from "../../src/values/copy.ts";

test("a copy equals its original, and shares no object with it", () => {
  const anything = fc.anything({ withDate: true, withMap: true, withSet: true, withTypedArray: true });
  const isApart = (a, b) => {
    if (typeof a !== "object" || a === null) return true;
    const [ours, theirs] = [a, b].map((value) => (Symbol.iterator in value ? [...value] : Object.values(value)));
    return a !== b && ours.every((part, at) => isApart(part, theirs[at]));
  };
  fc.assert(
    fc.property(anything, (value) => {
      const copy = copyData(value);
      expect(copy).toEqual(value);
      expect(isApart(value, copy)).toBe(true);
    }),
    { seed: 1, numRuns: 300 },
  );
});

test("an instance is copied with its class and its cycles", () => {
  class Chat {
    messages = [];
    self = this;
    add(message) {
      this.messages.push(message);
    }
  }
  const chat = new Chat();
  const [copy] = copyWithInstances([chat]);
  copy.add("hi");
  expect([chat.messages, copy.self.messages]).toEqual([[], ["hi"]]);
  expect(copyData([chat])[0]).toBe(chat);
});

test("an instance that a copy would break is shared", () => {
  class Private {
    name = "a";
    #count = 1;
    count() {
      return this.#count;
    }
  }
  class Bound {
    items = [];
    add = (item) => this.items.push(item);
  }
  class Colour {
    static red = new Colour();
    name = "red";
  }
  const shared = [
    new (class extends Private {})(),
    new Bound(),
    Colour.red,
    Object.freeze(new Colour()),
    new Headers(),
  ];
  for (const [at, copy] of copyWithInstances(shared).entries()) expect(copy).toBe(shared[at]);
});
