// What a schema says about its fields, read once from its description. No row is validated to find out.
import type { StandardSchemaV1 } from "@standard-schema/spec";
import type { Untyped } from "../../evaluation/sample.ts";
import { mapEntries } from "../../values/json.ts";
import { member } from "../../values/path.ts";

type Scalar = "text" | "number" | "bigint" | "boolean" | "date" | "null" | "absent";

/** One of the types that a field accepts. "any" takes a value as it is. */
export type FieldType =
  | { readonly kind: Scalar | "any"; readonly only?: readonly unknown[] }
  | { readonly kind: "list"; readonly items: readonly FieldTypes[]; readonly rest: FieldTypes }
  | ObjectType;

export interface ObjectType {
  readonly kind: "object";
  readonly fields: Readonly<Record<string, FieldTypes>>;
  /** The type of every other key, as in a record. */
  readonly rest?: FieldTypes | undefined;
  /** It rejects other keys. */
  readonly isStrict?: boolean;
}

/** All that a field accepts. It is a function because a schema may refer to itself. */
export type FieldTypes = () => readonly FieldType[];

/** Describes a part of a schema on first use. A part that is one of its own alternatives adds nothing. */
function lazy(describe: () => readonly FieldType[]): FieldTypes {
  let types: readonly FieldType[] | undefined;
  return () => {
    if (!types) {
      types = [];
      types = describe();
    }
    return types;
  };
}

/** For a part that doesn't say what it accepts: the value as it is, and any other type if that is rejected. */
const unknownTypes: FieldTypes = lazy(() => [
  ...(["any", "absent", "null", "number", "boolean", "date", "bigint"] as const).map((kind) => ({ kind })),
  { kind: "list", items: [], rest: unknownTypes },
  { kind: "object", fields: {}, rest: unknownTypes },
]);

/** The types that a schema accepts as a row. */
export function rowTypesOf(schema: StandardSchemaV1): FieldTypes {
  const { vendor, jsonSchema }: Untyped = schema["~standard"];
  // Zod 3, Zod Mini and Valibot write no JSON Schema, and Zod 4's leaves out `preprocess`.
  if (vendor === "zod" || vendor === "valibot") return fromDefinition(schema);
  const json = describedAsJson(jsonSchema);
  return json ? fromJsonSchema(json, json) : unknownTypes;
}

/** JSON Schema has no dates or bigints. This is ArkType's option for naming them all the same. */
const libraryOptions = {
  fallback: {
    date: () => ({ type: "date" }),
    domain: ({ domain }: Untyped) => ({ type: domain }),
    default: ({ base }: Untyped) => base,
  },
};

function describedAsJson(jsonSchema: Untyped): unknown {
  try {
    return jsonSchema?.input({ target: "draft-2020-12", libraryOptions });
  } catch {
    // The standard has a library throw on a schema that it can't describe.
    return undefined;
  }
}

const SCALARS: Readonly<Record<string, Scalar>> = {
  string: "text",
  templateliteral: "text",
  number: "number",
  integer: "number",
  bigint: "bigint",
  boolean: "boolean",
  date: "date",
  null: "null",
  undefined: "absent",
};

const scalarType = (name: string): readonly FieldType[] => (SCALARS[name] ? [{ kind: SCALARS[name] }] : unknownTypes());

const literalTypes = (values: readonly unknown[]): FieldType[] =>
  values.map((value) => ({ kind: SCALARS[value === null ? "null" : typeof value] ?? "any", only: [value] }));

const optional = (types: FieldTypes): FieldTypes => lazy(() => [...types(), { kind: "absent" }]);

/** Objects pool their fields. Any other part only narrows the first. */
function intersection(parts: readonly FieldTypes[]): readonly FieldType[] {
  const merged = (a: FieldType, b: FieldType): FieldType =>
    a.kind === "object" && b.kind === "object" ? { ...a, fields: { ...b.fields, ...a.fields } } : a;
  return parts.map((part) => part()).reduce((all, part) => all.flatMap((a) => part.map((b) => merged(a, b))));
}

function fromJsonSchema(schema: Untyped, root: unknown): FieldTypes {
  const inner = (part: unknown): FieldTypes => fromJsonSchema(part ?? {}, root);
  const named = (type: string): readonly FieldType[] => {
    const { prefixItems = [], items, properties = {}, required = [], additionalProperties: others } = schema;
    if (type === "array") return [{ kind: "list", items: prefixItems.map(inner), rest: inner(items) }];
    if (type !== "object") return scalarType(type);
    const fields = mapEntries(properties, (part, key) =>
      required.includes(key) ? inner(part) : optional(inner(part)),
    );
    return [{ kind: "object", fields, rest: others ? inner(others) : undefined, isStrict: others === false }];
  };
  return lazy(() => {
    if (schema.$ref) return inner(schema.$ref.split("/").slice(1).reduce(member, root))();
    if (schema.enum || schema.const !== undefined) return literalTypes(schema.enum ?? [schema.const]);
    if (schema.anyOf || schema.oneOf) return (schema.anyOf ?? schema.oneOf).flatMap((part: unknown) => inner(part)());
    if (schema.type) return [schema.type].flat().flatMap(named);
    return schema.allOf ? intersection(schema.allOf.map(inner)) : unknownTypes();
  });
}

/** Zod 4, Zod 3 and Valibot define a schema alike, under slightly different names. */
function fromDefinition(schema: Untyped): FieldTypes {
  const types = lazy(() => definedTypes(definitionOf(schema)));
  return schema && "fallback" in schema ? optional(types) : types;
}

const definitionOf = (schema: Untyped): Untyped => schema?._zod?.def ?? schema?._def ?? schema ?? {};

const typeNameOf = (def: Untyped): string =>
  String(def.typeName ?? def.type)
    .toLowerCase()
    .replace(/^zod|_/g, "");

function definedTypes(def: Untyped): readonly FieldType[] {
  const name = typeNameOf(def);
  const wrapped = () => fromDefinition(def.innerType ?? def.wrapped ?? def.schema ?? def.type)();
  switch (name) {
    case "object":
    case "looseobject":
    case "strictobject":
    case "objectwithrest":
      return [definedObject(def, name)];
    case "record":
      return [{ kind: "object", fields: {}, rest: fromDefinition(def.valueType ?? def.value) }];
    case "array":
      return [{ kind: "list", items: [], rest: fromDefinition(def.element ?? def.item ?? def.type) }];
    case "tuple":
      return [{ kind: "list", items: def.items.map(fromDefinition), rest: fromDefinition(def.rest) }];
    case "union":
    case "discriminatedunion":
    case "variant":
      return def.options.flatMap((option: unknown) => fromDefinition(option)());
    case "intersection":
    case "intersect":
      return intersection((def.options ?? [def.left, def.right]).map(fromDefinition));
    case "literal":
      return literalTypes(def.values ?? [def.value ?? def.literal ?? null]);
    case "enum":
    case "nativeenum":
    case "picklist":
      return literalTypes(Object.values(def.options ?? def.entries ?? def.values));
    case "optional":
    case "exactoptional":
    case "default":
    case "prefault":
    case "catch":
      return [...wrapped(), { kind: "absent" }];
    case "nullable":
      return [...wrapped(), { kind: "null" }];
    case "nullish":
      return [...wrapped(), { kind: "absent" }, { kind: "null" }];
    case "nonoptional":
      return wrapped().filter(({ kind }) => kind !== "absent");
    case "readonly":
    case "branded":
      return wrapped();
    case "effects":
      return def.effect.type === "preprocess" ? [{ kind: "any" }, ...wrapped()] : wrapped();
    case "pipe":
    case "pipeline":
      return typeNameOf(definitionOf(def.in)) === "transform"
        ? [{ kind: "any" }, ...fromDefinition(def.out)()]
        : fromDefinition(def.in)();
    case "lazy":
      return fromDefinition(def.getter())();
    default:
      return scalarType(name);
  }
}

function definedObject(def: Untyped, name: string): ObjectType {
  const shape = typeof def.shape === "function" ? def.shape() : (def.shape ?? def.entries);
  const others = def.catchall ?? def.rest;
  const takesOthers = others && typeNameOf(definitionOf(others)) !== "never";
  // Zod 3 gives every object a `catchall` of never, and says apart whether it is strict.
  const isStrict = def.typeName ? def.unknownKeys === "strict" : name === "strictobject" || (!!others && !takesOthers);
  const rest = takesOthers ? fromDefinition(others) : undefined;
  return { kind: "object", fields: mapEntries(shape, fromDefinition), rest, isStrict };
}

/** The columns that a schema names, in any branch of a union. */
export interface SchemaColumns {
  readonly keys: readonly string[];
  /** It rejects a column that isn't one of these. */
  readonly isStrict: boolean;
}

export function columnsOf(row: FieldTypes | undefined): SchemaColumns {
  const objects = row?.().filter((type) => type.kind === "object") ?? [];
  return {
    keys: [...new Set(objects.flatMap(({ fields }) => Object.keys(fields)))],
    isStrict: objects.some(({ isStrict }) => isStrict),
  };
}
