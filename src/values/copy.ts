import { types } from "node:util";
import { isFileRef } from "./file-ref.ts";
import { isPlainObject } from "./json.ts";

const DATA_FIELD = { enumerable: true, writable: true, configurable: true };

/** Copies arrays, plain objects, maps, sets, dates and bytes all the way down, and shares everything else. */
export function copyData<T>(value: T): T {
  return copyWith(value, emptyCopy);
}

/** Like `copyData`, but shares a plain object that has a function in a field, as it does a class instance. */
export function copyAllButLiveObjects<T>(value: T): T {
  return copyWith(value, (part) => (isPlainObject(part) && hasFunction(part) ? undefined : emptyCopy(part)));
}

/** Like `copyData`, and also copies each class instance whose state is all in its fields. */
export function copyWithInstances<T>(value: T): T {
  return copyWith(value, (part) => emptyCopy(part) ?? (canCopyInstance(part) ? {} : undefined));
}

/** Gives undefined for an object that is to be shared. */
type StartCopy = (value: object) => object | undefined;

function copyWith<T>(value: T, startCopy: StartCopy): T {
  return typeof value === "object" ? (new Copier(startCopy).copy(value) as T) : value;
}

class Copier {
  readonly #startCopy: StartCopy;
  /** An object that is referred to twice, or from inside itself, has one copy. */
  readonly #copies = new Map<object, unknown>();

  constructor(startCopy: StartCopy) {
    this.#startCopy = startCopy;
  }

  copy(value: unknown): unknown {
    if (typeof value !== "object" || value === null) return value;
    const known = this.#copies.get(value);
    if (known) return known;
    const copy = this.#startCopy(value) ?? value;
    this.#copies.set(value, copy);
    if (copy === value) return value;
    if (Array.isArray(value) && Array.isArray(copy)) for (const item of value) copy.push(this.copy(item));
    else if (types.isMap(value) && types.isMap(copy))
      for (const [key, item] of value) copy.set(this.copy(key), this.copy(item));
    else if (types.isSet(value) && types.isSet(copy)) for (const item of value) copy.add(this.copy(item));
    if (!Array.isArray(value) && !ArrayBuffer.isView(value)) this.#copyFields(value, copy);
    return Object.setPrototypeOf(copy, Object.getPrototypeOf(value));
  }

  /** A field that isn't enumerable isn't data, and is shared. */
  #copyFields(from: object, to: object): void {
    for (const key of Reflect.ownKeys(from)) {
      const field = Object.getOwnPropertyDescriptor(from, key) ?? {};
      const copied = field.enumerable && { ...DATA_FIELD, value: this.copy(Reflect.get(from, key)) };
      Object.defineProperty(to, key, copied || field);
    }
  }
}

/** The start of a copy of built-in data: all but the objects that it refers to. */
function emptyCopy(value: object): object | undefined {
  if (isPlainObject(value)) return {};
  if (hasPrivateState(value)) return undefined;
  if (Array.isArray(value)) return [];
  if (types.isMap(value)) return new Map();
  if (types.isSet(value)) return new Set();
  if (types.isDate(value)) return new Date(value.getTime());
  if (types.isTypedArray(value)) return Uint8Array.prototype.slice.call(value);
  return types.isArrayBuffer(value) ? value.slice(0) : undefined;
}

/** A function in a field may be bound to the original. A constant, such as `Colour.Red`, is known by its identity. */
function canCopyInstance(instance: object): boolean {
  if (isBuiltIn(instance) || isFileRef(instance) || Object.keys(instance).length === 0) return false;
  const isConstant = Object.isFrozen(instance) || Object.values(instance.constructor ?? {}).includes(instance);
  return !isConstant && !hasFunction(instance) && !hasPrivateState(instance);
}

export function isBuiltIn(instance: object): boolean {
  return Object.prototype.toString.call(instance) !== "[object Object]" || types.isProxy(instance);
}

const hasFunction = (value: object): boolean => Object.values(value).some((field) => typeof field === "function");

const usesPrivateNames = new WeakMap<object, boolean>();

/** JavaScript can't copy or even list `#private` members. Only their class can name them, so its text shows them. */
export function hasPrivateState(value: object): boolean {
  const prototype: object | null = Object.getPrototypeOf(value);
  if (!prototype) return false;
  const found =
    usesPrivateNames.get(prototype) ?? (String(prototype.constructor).includes(".#") || hasPrivateState(prototype));
  usesPrivateNames.set(prototype, found);
  return found;
}
