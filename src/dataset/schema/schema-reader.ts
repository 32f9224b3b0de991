import { isDeepStrictEqual } from "node:util";
import type { StandardSchemaV1 } from "@standard-schema/spec";
import { isPlainObject } from "../../values/json.ts";
import { member } from "../../values/path.ts";
import { isBlank } from "../formats/grid.ts";
import { listNames, put } from "../names.ts";
import { MissingColumn, type Row, RowProblem, type Source } from "../source.ts";
import { pathOf } from "../standard-schema.ts";
import { Ambiguity, type Conventions } from "./conventions.ts";
import { type Conversion, conversionTable, NO_MATCH, plainValue } from "./conversions.ts";
import type { FieldType, FieldTypes, ObjectType } from "./field-types.ts";
import { describeField, describeIssue, type Issue, type Path, valueAt } from "./issues.ts";

const MAX_ISSUES = 3;

/** A value in a row, and how it is being converted. */
interface Field {
  readonly path: Path;
  readonly original: unknown;
  readonly types: readonly FieldType[];
  /** The conversions that the schema hasn't rejected. The first matches the value, and is in use. */
  conversions: readonly Conversion[];
  /** The fields of a list or an object, under the conversion in use. */
  inner?: Map<PropertyKey, Field> | undefined;
  /** What the schema first said against the type that it had asked for. */
  issue?: Issue;
}

/** A value that can't be given to the schema in good faith, even though the schema may take it. */
interface Objection {
  readonly field: Field;
  readonly ambiguity?: Ambiguity;
}

/** What the schema made of a row. */
interface Accepted {
  readonly output: unknown;
  readonly objection: Objection | undefined;
}

/**
 * Converts a row's values to the types that a schema describes, and validates it. Where a value has several
 * conversions, as in a union, the next is tried when the schema rejects one. No row affects another.
 */
export class SchemaReader {
  readonly #schema: StandardSchemaV1["~standard"];
  readonly #rowTypes: FieldTypes;
  readonly #isTable: boolean;
  readonly #conversionsFor: ReturnType<typeof conversionTable>;

  constructor(schema: StandardSchemaV1, rowTypes: FieldTypes, kind: Source["kind"], conventions: Conventions) {
    this.#schema = schema["~standard"];
    this.#rowTypes = rowTypes;
    this.#isTable = kind === "table";
    this.#conversionsFor = conversionTable(kind, conventions);
  }

  /** The schema's output. Throws a `RowProblem` that names the fields at fault. */
  async read(row: unknown): Promise<unknown> {
    const root = this.#field([], row, this.#rowTypes());
    let accepted = await this.#validate(root);
    for (const field of givenAsText(root)) accepted = await this.#checkOwnConversion(root, field, accepted);
    if (accepted.objection) throw objectionProblem(accepted.objection);
    return accepted.output;
  }

  /**
   * `z.preprocess(Number, …)` takes an empty cell for 0, and `new Date(text)` takes 03/04 for March. Where a schema's
   * code lets a converted value through unchanged, it is given that in place of the text.
   */
  async #checkOwnConversion(root: Field, field: Field, accepted: Accepted): Promise<Accepted> {
    const { path, original, conversions } = field;
    const output = valueAt(accepted.output, path);
    if (this.#isEmptyCell(field))
      return output === 0 || output === false ? { ...accepted, objection: { field } } : accepted;
    const kind = output instanceof Date ? "date" : typeof output;
    const ofKind = conversions.filter(({ type }) => type.kind === kind && kind !== "object");
    const [conversion] = fromFirstMatch(ofKind, original, columnOf(path));
    if (!conversion || conversions[0]?.type.kind !== "any") return accepted;
    if (isDeepStrictEqual(conversion.convert(original, columnOf(path)), output)) return accepted;
    field.conversions = [conversion];
    const retried = await this.#validate(root).catch(() => undefined);
    const converted = conversion.convert(original, columnOf(path));
    const given = converted instanceof Ambiguity ? converted.value : converted;
    if (retried && isDeepStrictEqual(valueAt(retried.output, path), given))
      return { ...retried, objection: accepted.objection ?? retried.objection };
    field.conversions = conversions;
    return accepted;
  }

  async #validate(root: Field): Promise<Accepted> {
    for (;;) {
      const objections: Objection[] = [];
      const given = this.#convert(root, objections);
      const settle = objections.find(({ ambiguity }) => ambiguity?.settle)?.ambiguity?.settle;
      if (settle) {
        await settle();
        continue;
      }
      let result: StandardSchemaV1.Result<unknown>;
      try {
        result = await this.#schema.validate(given);
      } catch (error) {
        // A schema's own code may count on an empty cell being text.
        if (moveOn([...(root.inner?.values() ?? [])].filter((field) => this.#isEmptyCell(field)))) continue;
        throw error;
      }
      if (!result.issues) return { output: result.value, objection: objections[0] };
      if (!moveOn(result.issues.map((issue) => blame(root, issue)))) throw rejection(root, given, result.issues);
    }
  }

  #isEmptyCell({ path, original }: Pick<Field, "path" | "original">): boolean {
    return this.#isTable && path.length === 1 && isBlank(original);
  }

  #field(path: Path, original: unknown, types: readonly FieldType[]): Field {
    const column = columnOf(path);
    const all = this.#conversionsFor(types, this.#isEmptyCell({ path, original }));
    const conversions = fromFirstMatch(all, original, column);
    if (conversions[0]?.type.kind !== "object" || types.length === 1) return { path, original, types, conversions };
    // In a union of objects, the branches that the value fits come first.
    const misfits = conversions.filter(
      ({ type, convert }) => type.kind === "object" && !this.#fits(type, convert(original, column) as Row, path),
    );
    const fitting = fromFirstMatch(
      conversions.filter((conversion) => !misfits.includes(conversion)),
      original,
      column,
    );
    return { path, original, types, conversions: fitting.length > 0 ? fitting : misfits.slice(0, 1) };
  }

  /** Whether an object has the literal values, such as a tag, by which a branch of a union is told. */
  #fits({ fields }: ObjectType, object: Row, path: Path): boolean {
    return Object.entries(fields).every(([key, types]) => {
      const isLiteral = types().every((type) => "only" in type);
      return !isLiteral || this.#field([...path, key], object[key], types()).conversions.length > 0;
    });
  }

  /** The field's value under the conversion in use. One that has none goes as it is, for the schema to reject. */
  #convert(field: Field, objections: Objection[]): unknown {
    const [conversion] = field.conversions;
    if (!conversion) {
      // `z.coerce` would take an empty cell for 0 or false.
      if (this.#isEmptyCell(field)) objections.push({ field });
      return plainValue(field.original);
    }
    const { type, convert } = conversion;
    const value = convert(field.original, columnOf(field.path));
    if (value instanceof Ambiguity) {
      objections.push({ field, ambiguity: value });
      return value.value;
    }
    const convertInner = (key: PropertyKey, original: unknown, types: FieldTypes): unknown => {
      field.inner ??= new Map();
      const inner = field.inner.get(key) ?? this.#field([...field.path, key], original, types());
      field.inner.set(key, inner);
      return this.#convert(inner, objections);
    };
    if (type.kind === "list")
      return (value as unknown[]).map((item, index) => convertInner(index, item, type.items[index] ?? type.rest));
    const isTableRow = this.#isTable && field.path.length === 0;
    if (type.kind !== "object" && !isTableRow) return value;
    const object: Row = {};
    for (const key in value as Row) {
      const original = (value as Row)[key];
      const types = type.kind === "object" && ((member(type.fields, key) as FieldTypes | undefined) ?? type.rest);
      if (!types && isTableRow && isBlank(original)) continue;
      const converted = types ? convertInner(key, original, types) : plainValue(original);
      if (converted !== undefined) put(object, key, converted);
    }
    return object;
  }
}

const columnOf = (path: Path): string => String(path.findLast((key) => typeof key === "string"));

function fromFirstMatch(conversions: readonly Conversion[], value: unknown, column: string): readonly Conversion[] {
  const first = conversions.findIndex(({ convert }) => convert(value, column) !== NO_MATCH);
  return first === 0 ? conversions : first < 0 ? [] : conversions.slice(first);
}

const nextConversions = ({ conversions, original, path }: Field): readonly Conversion[] =>
  fromFirstMatch(conversions.slice(1), original, columnOf(path));

/** The fields of text that the schema takes as they come, and may convert with its own code. */
function givenAsText(field: Field, found: Field[] = []): Field[] {
  if (typeof field.original === "string" && field.types[0]?.kind === "any") found.push(field);
  for (const inner of field.inner?.values() ?? []) givenAsText(inner, found);
  return found;
}

/** The fields from the row down to a path, as far as they go. */
function fieldsOn(root: Field, path: Path): Field[] {
  const fields = [root];
  for (const key of path) {
    const inner = fields.at(-1)?.inner?.get(key);
    if (!inner) break;
    fields.push(inner);
  }
  return fields;
}

/** Notes an issue on its field, and gives the innermost field around it that has another conversion. */
function blame(root: Field, issue: Issue): Field | undefined {
  const path = pathOf(issue);
  const fields = fieldsOn(root, path);
  const own = fields[path.length];
  if (own && own.conversions[0]?.type.kind !== "any") own.issue ??= issue;
  return fields.findLast((field) => nextConversions(field).length > 0);
}

/** Moves each field on to its next conversion. False when none has one. */
function moveOn(fields: readonly (Field | undefined)[]): boolean {
  const movable = new Set(fields.filter((field): field is Field => !!field && nextConversions(field).length > 0));
  for (const field of movable) {
    field.conversions = nextConversions(field);
    field.inner = undefined;
  }
  return movable.size > 0;
}

function objectionProblem({ field, ambiguity }: Objection): RowProblem {
  const why = ambiguity ? `, which ${ambiguity.problem}` : ". Fill it in, or make it optional in the schema.";
  return new RowProblem(describeField(field.path, field.original) + why);
}

function rejection(root: Field, given: unknown, issues: readonly Issue[]): RowProblem {
  const row = root.original;
  const faults = new Map<string, string>();
  for (const issue of issues) {
    const path = pathOf(issue);
    const field = fieldsOn(root, path)[path.length];
    const fault = field
      ? describeIssue(field.issue ?? issue, plainValue(field.original)) + adviceOn(field)
      : describeIssue(issue, valueAt(given, path));
    if (!faults.has(path.map(String).join("."))) faults.set(path.map(String).join("."), fault);
  }
  const said = [...faults.values()].slice(0, MAX_ISSUES);
  if (faults.size > MAX_ISSUES) said.push(`And ${faults.size - MAX_ISSUES} more.`);
  const lacksColumn =
    isPlainObject(row) && issues.map(pathOf).some((path) => path.length === 1 && valueAt(row, path) === undefined);
  return lacksColumn
    ? new MissingColumn(`${said.join(" ")} The columns are ${listNames(Object.keys(row))}.`)
    : new RowProblem(said.join(" "));
}

function adviceOn({ original, types, conversions }: Field): string {
  const wants = (kind: FieldType["kind"]): boolean =>
    conversions.length === 0 && types.some((type) => type.kind === kind);
  if (wants("date") && /^\d{5}(\.\d+)?$/.test(String(plainValue(original))))
    return " If it is a spreadsheet's day number, format the column as dates and save it again.";
  const wantsJson = typeof original === "string" && (wants("list") || wants("object"));
  return wantsJson ? ' Write it as JSON, such as ["a", "b"].' : "";
}
