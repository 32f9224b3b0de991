import type { StandardSchemaV1 } from "@standard-schema/spec";
import { copyData } from "../../values/copy.ts";
import { isPlainObject, typeName } from "../../values/json.ts";
import { RowProblem } from "../source.ts";
import { Doubt } from "./conventions.ts";
import type { FixedFields } from "./fixed-fields.ts";
import { describeField, doubted, fieldOf, type Path, setAt, valueAt } from "./issues.ts";
import { isEmpty, NO_READING, type Reading, type Readings, readSettled } from "./readings.ts";

/** What the schema was last given, and what it made of that. */
interface Accepted {
  given: unknown;
  output: unknown;
}

interface Cell {
  readonly path: Path;
  readonly text: unknown;
  readonly coerced: unknown;
}

type Learn = (path: Path, reading: Reading | undefined) => void;

/** `z.coerce` takes "false" for true, an empty cell for 0 and 03/04 for March. It is given the right value instead. */
export class Coercions {
  readonly #schema: StandardSchemaV1["~standard"];
  readonly #readings: Readings;
  readonly #fixedFields: FixedFields;
  readonly #learn: Learn;
  /** Fields whose text the schema converts itself: true where it also takes a value that is converted already. */
  readonly #coerces = new Map<string, boolean>();

  constructor(schema: StandardSchemaV1["~standard"], readings: Readings, fixedFields: FixedFields, learn: Learn) {
    this.#schema = schema;
    this.#readings = readings;
    this.#fixedFields = fixedFields;
    this.#learn = learn;
  }

  /** Where the schema has turned text into another type by itself, unchecked. */
  pathsIn(row: unknown, given: unknown, output: unknown): Path[] {
    const paths: Path[] = [];
    if (!isPlainObject(row) || !isPlainObject(given) || !isPlainObject(output)) return paths;
    for (const key in output) {
      const before = given[key];
      const after = output[key];
      if (before === after) continue;
      if (isContainer(before)) this.#findInside(before, after, [key], paths);
      else if (typeof row[key] === "string" && this.#isCoerced(key, before, after)) paths.push([key]);
    }
    return paths;
  }

  #isCoerced(column: string, before: unknown, after: unknown): boolean {
    if (before == null && after === String(before)) return true;
    const coerces = this.#coerces.get(column);
    if (coerces === false || before === undefined || !this.#readingOf(after)) return false;
    return typeof before === "string" || before === null || (coerces === true && !isSame(before, after));
  }

  #findInside(given: object, output: unknown, parent: Path, found: Path[]): void {
    if (!isContainer(output)) return;
    for (const key of Array.isArray(given) ? given.keys() : Object.keys(given)) {
      const [before, after]: unknown[] = [given[key as never], output[key as never]];
      if (before === after) continue;
      const path = [...parent, key];
      if (isContainer(before)) this.#findInside(before, after, path, found);
      else if (typeof before === "string" && this.#isCoerced(fieldOf(path), before, after)) found.push(path);
    }
  }

  #readingOf(value: unknown): Reading | undefined {
    return value == null ? undefined : this.#readings.byType[typeName(Object(value))];
  }

  /** The schema's output once each text that it coerced has been read properly. */
  async undo(row: unknown, given: unknown, output: unknown): Promise<unknown> {
    const accepted = { given, output };
    // The items of a list are offered together, or a long one would be validated once for each.
    const groups = new Map<string, Cell[]>();
    for (const path of this.pathsIn(row, given, output)) {
      const cell = { path, text: valueAt(path.length === 1 ? row : given, path), coerced: valueAt(output, path) };
      const name = [fieldOf(path), isEmpty(cell.text), typeof cell.coerced].join();
      const group = groups.get(name) ?? [];
      groups.set(name, group);
      group.push(cell);
    }
    for (const cells of groups.values())
      await (isEmpty(cells[0]?.text) ? this.#keepEmpty(accepted, cells) : this.#reread(accepted, cells));
    return accepted.output;
  }

  async #keepEmpty(accepted: Accepted, cells: readonly Cell[]): Promise<void> {
    const { path, text, coerced } = cells[0] as Cell;
    const offer = (value: unknown) => this.#offer(accepted, new Map(cells.map((cell) => [cell, value])));
    if ((await offer(null)) || (await offer("")) || !(await offer(coerced))) return;
    throw new RowProblem(`${describeField(path, text)}. Fill it in, or make it optional in the schema.`);
  }

  async #reread(accepted: Accepted, cells: readonly Cell[]): Promise<void> {
    const { path, text, coerced } = cells[0] as Cell;
    const reading = this.#readingOf(coerced) as Reading;
    const values = new Map<Cell, unknown>();
    let problem: RowProblem | undefined;
    for (const cell of cells) {
      const value = await readSettled(reading, cell.text, cell.path);
      if (value instanceof Doubt) problem ??= doubted(cell.path, cell.text, value);
      if (value !== NO_READING) values.set(cell, value instanceof Doubt ? value.value : value);
    }
    if (values.size === 0) return;
    const isTaken = await this.#offer(accepted, values);
    if (isTaken && problem) throw problem;
    if (!(await this.#fixedFields.has(path, text))) return;
    this.#coerces.set(fieldOf(path), isTaken);
    this.#learn(path, isTaken ? reading : undefined);
  }

  /** Whether the schema takes these values as they are. If so, they are kept. */
  async #offer(accepted: Accepted, values: ReadonlyMap<Cell, unknown>): Promise<boolean> {
    const given = copyData(accepted.given);
    for (const [{ path }, value] of values) setAt(given, path, value);
    const result = await (async () => this.#schema.validate(given))().catch(() => undefined);
    if (!result || result.issues) return false;
    for (const [{ path }, value] of values) {
      const after = valueAt(result.value, path);
      if (!(isSame(after, value) || (value === "" && after == null))) return false;
    }
    Object.assign(accepted, { given, output: result.value });
    return true;
  }
}

const isContainer = (value: unknown): value is object => Array.isArray(value) || isPlainObject(value);

function isSame(a: unknown, b: unknown): boolean {
  return a === b || (a instanceof Date && b instanceof Date && a.getTime() === b.getTime());
}
