import { initSync, parse } from "es-module-lexer";

interface Span {
  readonly start: number;
  readonly end: number;
}

/** `name as alias` in an import or export statement, and where it stands. `name` is "*" for a namespace. */
export interface Binding extends Span {
  readonly name: string;
  readonly alias: string;
}

/** An `import` or `export … from` statement. */
export interface Request {
  readonly specifier: string;
  /** Where the specifier stands, with its quotes. */
  readonly start: number;
  readonly end: number;
  readonly statement: Span;
  readonly kind: "import" | "export" | "export-all";
  readonly bindings: readonly Binding[];
}

export interface ModuleSyntax {
  readonly isEsm: boolean;
  readonly requests: readonly Request[];
  /** The specifiers of `import()` that are literals. */
  readonly dynamicImports: readonly string[];
  readonly exportedNames: readonly string[];
  /** The bindings of each `export { … }` that has no `from`. */
  readonly exportLists: readonly Binding[];
}

const NAME = String.raw`"[^"]*"|'[^']*'|[^\s,{}*/]+`;
const COMMENT = /\/\*.*?\*\/|\/\/[^\n]*/gs;
/** With its comma, so that blanking a binding leaves a valid list. */
const BINDING = new RegExp(String.raw`(\*|${NAME})(?:\s*\bas\s+(${NAME}))?\s*,?`, "g");

/** What JavaScript `code` imports and exports. Code that doesn't parse has neither: Node reports its fault. */
export function moduleSyntax(code: string): ModuleSyntax {
  const [imports, exports, , isEsm] = lex(code);
  const statements = imports.filter(({ d: dynamicAt }) => dynamicAt === -1);
  const requests = statements.map(
    ({ n: specifier = "", ss: start, se: end, s: specifierStart, e: specifierEnd }): Request => {
      const bindings = bindingsIn(code, start, specifierStart - 1);
      const place = { specifier, start: specifierStart - 1, end: specifierEnd + 1, statement: { start, end } };
      if (code.startsWith("import", start)) return { ...place, kind: "import", bindings };
      return bindings[0]?.alias === "*"
        ? { ...place, kind: "export-all", bindings: [] }
        : { ...place, kind: "export", bindings };
    },
  );
  const requestStarts = new Set(statements.map(({ ss: start }) => start));
  const listStarts = [...new Set(exports.map(({ ss: start }) => start))].filter(
    (start) => !requestStarts.has(start) && code.startsWith("export {", start),
  );
  return {
    isEsm,
    requests,
    dynamicImports: imports.flatMap(({ d: dynamicAt, n: specifier }) => (dynamicAt >= 0 && specifier) || []),
    exportedNames: exports.map(({ n: name }) => name),
    exportLists: listStarts.flatMap((start) => bindingsIn(code, start, code.indexOf("}", start))),
  };
}

function lex(code: string): ReturnType<typeof parse> {
  initSync();
  try {
    return parse(code);
  } catch {
    return [[], [], false, false];
  }
}

/** The lexer finds a statement, but not the names in it. */
function bindingsIn(code: string, statementStart: number, end: number): Binding[] {
  const offset = statementStart + "import".length;
  const clause = code
    .slice(offset, end)
    .replace(COMMENT, (comment) => " ".repeat(comment.length))
    .replace(/\bfrom\s*$/, "");
  const listStart = clause.includes("{") ? clause.indexOf("{") : clause.length;
  const unquoted = (name: string): string => name.replace(/^["']|["']$/g, "");
  return [...clause.matchAll(BINDING)].map(({ 0: text, 1: name = "", 2: alias = name, index }) => ({
    name: index < listStart && name !== "*" ? "default" : unquoted(name),
    alias: unquoted(alias),
    start: offset + index,
    end: offset + index + text.length,
  }));
}

/** `code` with spaces in place of `spans`, so that its source map still holds. */
export function blanked(code: string, spans: readonly Span[]): string {
  return spans.reduce(
    (text, { start, end }) => text.slice(0, start) + text.slice(start, end).replace(/[^\n]/g, " ") + text.slice(end),
    code,
  );
}
