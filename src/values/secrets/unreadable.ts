import { inspect } from "node:util";
import { isPlainObject } from "../json.ts";
import { REDACTED } from "./credentials.ts";

const WHOLE = { depth: null, maxArrayLength: null, maxStringLength: null };

/** Makes reading `holder[key]` throw. */
export function makeUnreadable(holder: object, key: string, path = key): void {
  const get = (): never => {
    const message = `${path} held a credential, which is never stored, so it can't be measured from the log. Run the subject again, or keep the credential out of it.`;
    throw Object.assign(new Error(message), { code: "redacted-value" });
  };
  Object.defineProperty(holder, key, { get, enumerable: true, configurable: true });
}

/** Makes each redacted part of `holder[key]` unreadable, in place, so that code which reads other parts still works. */
export function guardRedacted(holder: object, key: string, path = key): void {
  const value: unknown = Reflect.get(holder, key);
  const names = Array.isArray(value) || isPlainObject(value) ? Object.keys(value) : undefined;
  if (names && !names.some((name) => name.includes(REDACTED)))
    for (const name of names) guardRedacted(value as object, name, `${path}.${name}`);
  else if (inspect(value, WHOLE).includes(REDACTED)) makeUnreadable(holder, key, path);
}
