import { createRequire } from "node:module";
import type * as Acorn from "acorn";
import { mapEntries } from "./json.ts";
import { processWide } from "./process-wide.ts";

type Node = Acorn.AnyNode;
interface Scope {
  /** The variables declared so far, outermost first. */
  readonly variables: readonly string[];
  /** The exported name behind each import of the function's module, where that is known. */
  readonly imports: ReadonlyMap<string, string>;
}
/** Strings and templates, however they were cut up and joined. */
type Text = { readonly text: readonly unknown[] };

const PARSING: Acorn.Options = {
  ecmaVersion: "latest",
  sourceType: "module",
  allowSuperOutsideMethod: true,
  checkPrivateFields: false,
};
/** How module runners write an imported module. The number changes with the file's other imports. */
const COMPILED_IMPORT = /^__vi(?:te_ssr)?_import_\d+__$/;
const SPELLING = new Set(["start", "end", "raw", "shorthand"]);

/** The CLI's loader sets `lookUp`, so that an import is known by its exported name, as Vitest's compiled code has it. */
export const importNames = processWide("importNames", () => ({
  lookUp: (_functionSource: string): Scope["imports"] => new Map(),
}));

/**
 * A function's source as a tree, without what compilers and formatters change: spacing, comments, brackets, the spelling
 * of literals and imports, and the names of its own variables. Source that isn't JavaScript, as of a built-in, stays text.
 */
export function canonicalSource(source: string): unknown {
  // Loaded on first use, and at once, since a judge is fingerprinted as it is defined.
  const acorn = createRequire(import.meta.url)("acorn") as typeof Acorn;
  const text = source
    .replaceAll("__vite_ssr_import_meta__", "import.meta")
    .replaceAll("__vite_ssr_dynamic_import__", "import");
  const imports = importNames.lookUp(source);
  // A method's source is no expression by itself.
  for (const expression of [`(${text}\n)`, `({${text}\n})`]) {
    try {
      return canonical(acorn.parseExpressionAt(expression, 0, PARSING), { variables: [], imports });
    } catch {}
  }
  return source;
}

function canonical(node: Node, outer: Scope): unknown {
  const scope = { ...outer, variables: [...outer.variables, ...declaredBy(node)] };
  const any = (part: unknown): unknown => {
    if (Array.isArray(part)) return part.filter((each) => !doesNothing(each)).map(any);
    return typeof part === "object" && part !== null ? canonical(part as Node, scope) : part;
  };
  const fields = Object.fromEntries(Object.entries(node).filter(([field]) => !SPELLING.has(field)));
  const isName = (field: string): boolean => fields.computed === false && (field === "key" || field === "property");
  return respelt(node, scope) ?? mapEntries(fields, (part, field) => (isName(field) ? nameOf(part) : any(part)));
}

/** The one form of what can be written in several. Undefined for anything else. */
function respelt(node: Node, scope: Scope): unknown {
  switch (node.type) {
    case "Identifier":
      return variableOf(node.name, scope);
    case "Literal":
      return typeof node.value === "string" ? joined([node.value]) : { [typeof node.value]: String(node.value) };
    case "TemplateLiteral":
      return joined(
        node.quasis.flatMap(({ value }, at) => {
          const inserted = node.expressions[at];
          return [value.cooked ?? value.raw, ...(inserted ? [{ inserted: canonical(inserted, scope) }] : [])];
        }),
      );
    case "BinaryExpression":
      return node.operator === "+" ? sum(canonical(node.left, scope), canonical(node.right, scope)) : undefined;
    case "UnaryExpression":
      return node.operator === "void" && node.argument.type === "Literal" ? "undefined" : undefined;
    case "SequenceExpression": {
      const [first, second, third] = node.expressions;
      return first?.type === "Literal" && second && !third ? canonical(second, scope) : undefined;
    }
    case "CallExpression":
      return isNaming(node) ? canonical(node.arguments[0] as Node, scope) : undefined;
    case "MemberExpression":
      return COMPILED_IMPORT.test(String(variableOf(nameOf(node.object), scope))) ? nameOf(node.property) : undefined;
    default:
      return undefined;
  }
}

function variableOf(name: string, { variables, imports }: Scope): string | number {
  return variables.includes(name) ? variables.lastIndexOf(name) : (imports.get(name) ?? name);
}

/** tsx wraps each inner function in a call that keeps its name, or follows its declaration with one. */
function isNaming(node: Node): boolean {
  return node.type === "CallExpression" && nameOf(node.callee) === "__name" && node.arguments.length === 2;
}

function doesNothing(node: Node | null): boolean {
  return node?.type === "EmptyStatement" || (node?.type === "ExpressionStatement" && isNaming(node.expression));
}

function sum(left: unknown, right: unknown): unknown {
  const { terms = [left] } = left as { terms?: unknown[] };
  const last = terms.at(-1);
  const all = isText(last) && isText(right) ? terms.with(-1, joined([...last.text, ...right.text])) : [...terms, right];
  return all.length === 1 ? all[0] : { terms: all };
}

function joined(parts: readonly unknown[]): Text {
  const text: unknown[] = [];
  for (const part of parts) {
    if (typeof part === "string" && typeof text.at(-1) === "string") text.push(text.pop() + part);
    else if (part !== "") text.push(part);
  }
  return { text };
}

function isText(value: unknown): value is Text {
  return Array.isArray((value as Partial<Text>).text);
}

function nameOf(node: Node): string {
  return "name" in node ? node.name : node.type === "Literal" ? String(node.value) : "";
}

function declaredBy(node: Node): string[] {
  if ("params" in node) return node.params.flatMap(boundBy);
  if (node.type === "BlockStatement") return node.body.flatMap(declaration);
  if (node.type === "ForStatement") return declaration(node.init);
  if (node.type === "ForOfStatement" || node.type === "ForInStatement") return declaration(node.left);
  return node.type === "CatchClause" ? boundBy(node.param) : [];
}

function declaration(node: Node | null | undefined): string[] {
  if (node?.type === "VariableDeclaration") return node.declarations.flatMap(({ id }) => boundBy(id));
  return node?.type === "FunctionDeclaration" ? boundBy(node.id) : [];
}

function boundBy(pattern: Node | null | undefined): string[] {
  switch (pattern?.type) {
    case "Identifier":
      return [pattern.name];
    case "ObjectPattern":
      return pattern.properties.flatMap((part) => boundBy(part.type === "Property" ? part.value : part));
    case "ArrayPattern":
      return pattern.elements.flatMap(boundBy);
    case "AssignmentPattern":
      return boundBy(pattern.left);
    case "RestElement":
      return boundBy(pattern.argument);
    default:
      return [];
  }
}
