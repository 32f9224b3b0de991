import type { Runtime, Session } from "node:inspector";
import { types } from "node:util";
import { hasPrivateState, isBuiltIn } from "./copy.ts";

const PROBE = "plumbline.privateFields";

/** The values of the `#private` fields of every class instance in a value, in a fixed order. */
export function privateFieldsIn(value: object): unknown[] {
  const found: unknown[] = [];
  const objects = new Set([value]);
  for (const object of objects) {
    if (ArrayBuffer.isView(object)) continue;
    // A built-in, such as a URL, fills private caches when it is only read.
    const hidden = hasPrivateState(object) && !isBuiltIn(object) ? privateFieldsOf(object) : [];
    const items = types.isMap(object) || types.isSet(object) ? [...object] : [];
    found.push(...hidden);
    for (const part of [...Object.values(object), ...items, ...hidden])
      if (typeof part === "object" && part !== null) objects.add(part);
  }
  return found;
}

/** Only the inspector can read them. On its own thread it answers at once. */
function privateFieldsOf(instance: object): unknown[] {
  const session = new (process.getBuiltinModule("node:inspector").Session)();
  // A test runner's sandbox has a global object of its own, which the inspector doesn't see.
  const global = process.getBuiltinModule("node:vm").runInThisContext("globalThis");
  const values: unknown[] = [];
  session.connect();
  global[Symbol.for(PROBE)] = { instance, values };
  try {
    const idOf = (key: string): string | undefined =>
      ask(session, "evaluate", { expression: `globalThis[Symbol.for("${PROBE}")].${key}` }).result?.objectId;
    const { privateProperties = [] } = ask(session, "getProperties", {
      objectId: idOf("instance"),
      ownProperties: true,
    });
    ask(session, "callFunctionOn", {
      objectId: idOf("values"),
      functionDeclaration: "function (...values) { this.push(...values); }",
      arguments: privateProperties.flatMap(({ value }) => value ?? []),
    });
    return values;
  } finally {
    delete global[Symbol.for(PROBE)];
    session.disconnect();
  }
}

interface Answer {
  result?: Runtime.RemoteObject;
  privateProperties?: { value?: Runtime.RemoteObject }[];
}

function ask(session: Session, method: string, params: object): Answer {
  let answer: Answer = {};
  session.post(`Runtime.${method}`, params, (_error, result) => {
    answer = result ?? {};
  });
  return answer;
}
