import { likelyColumn, likelyTwin } from "../dataset/likely-columns.ts";
import type { Trial } from "../evaluation/trial.ts";
import type { MissedName } from "../runlog/format.ts";
import { isPlainObject } from "../values/json.ts";
import { member } from "../values/path.ts";

const PARTS = ["metadata", "expected", "input"] as const;
type Part = (typeof PARTS)[number];

const isPart = (key: string): key is Part => PARTS.some((part) => part === key);

/** What `await`, JSON and assertion libraries ask of any object. */
const PROBES = new Set(["then", "toJSON", "length", "size", "nodeType", "tagName"]);

/**
 * Notes the names that one call of an evaluator reads: of the trial, and one level into its metadata, expected value
 * and input. A misspelt name gives undefined without an error, and most checks pass or fail on that in silence.
 */
export class NameWatch {
  readonly trial: Trial;
  readonly #plain: Trial;
  readonly #views: Partial<Record<Part, { plain: object; view: object }>> = {};
  /** Paths such as "metadata.topic" that were read and exist. */
  readonly #found = new Set<string>();
  /** The names that were asked for and don't exist. With no part, they were asked of the trial. */
  readonly #missed = new Map<string, readonly [part: Part | undefined, name: string]>();
  /** Copying the trial reads `expected` whether or not it is wanted. */
  #isCopied = false;

  constructor(trial: Trial) {
    this.#plain = trial;
    this.trial = new Proxy(trial, {
      get: (_, key) => this.#read(key),
      ownKeys: () => {
        this.#isCopied = true;
        return Reflect.ownKeys(trial);
      },
    });
  }

  /** The missing names that have a likely twin in this sample, which the evaluator didn't read instead. */
  missedNames(): Omit<MissedName, "evaluator">[] {
    return [...this.#missed].flatMap(([path, [part, name]]) => {
      const twin = this.#twinOf(part, name);
      if (twin === undefined || this.#found.has(twin)) return [];
      const { output } = this.#found.has("output") ? this.#plain : { output: undefined };
      const fromOutput = [output].flat().includes(name) || member(output, name) !== undefined;
      return [{ name: path, twin, ...(fromOutput && { fromOutput }) }];
    });
  }

  #read(key: string | symbol): unknown {
    const value: unknown = Reflect.get(this.#plain, key);
    if (typeof key === "symbol") return value;
    if (value !== undefined) this.#found.add(key);
    else if (key === "expected" ? !this.#isCopied : !(key in this.#plain)) this.#miss(undefined, key);
    if (!isPart(key) || !isPlainObject(value)) return value;
    if (this.#views[key]?.plain !== value) this.#views[key] = { plain: value, view: this.#view(key, value) };
    return this.#views[key].view;
  }

  #view(part: Part, object: object): object {
    const asked = (key: string | symbol): void => {
      if (typeof key === "string" && !(key in object)) this.#miss(part, key);
    };
    return new Proxy(object, {
      get: (_, key) => {
        const value: unknown = Reflect.get(object, key);
        if (value === undefined) asked(key);
        else if (typeof key === "string") this.#found.add(`${part}.${key}`);
        return value;
      },
      has: (_, key) => {
        asked(key);
        return key in object;
      },
      getOwnPropertyDescriptor: (_, key) => {
        asked(key);
        return Reflect.getOwnPropertyDescriptor(object, key);
      },
    });
  }

  #miss(part: Part | undefined, name: string): void {
    if (!PROBES.has(name)) this.#missed.set(part ? `${part}.${name}` : name, [part, name]);
  }

  #twinOf(part: Part | undefined, name: string): string | undefined {
    const within = (other: Part, find: (names: string[]) => string | undefined): string | undefined => {
      const object = this.#plain[other];
      const twin = isPlainObject(object) ? find(Object.keys(object)) : undefined;
      return twin && `${other}.${twin}`;
    };
    const byName = (names: string[]) => likelyTwin(name, names);
    const isAnswer = likelyColumn("expected", [name]) !== undefined;
    if (part === undefined && name === "expected")
      return within("metadata", (names) => likelyColumn("expected", names) ?? byName(names));
    if (part === undefined)
      return within("metadata", byName) ?? (isAnswer && this.#plain.expected !== undefined ? "expected" : undefined);
    if (part === "metadata" && name === "expected" && this.#plain.expected !== undefined) return "expected";
    return within(part, byName);
  }
}
