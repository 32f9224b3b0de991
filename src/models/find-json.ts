/** A JSON string, with the colon after it if it is a key, or a brace. */
const TOKENS = /"[^"\\]*(?:\\[\s\S][^"\\]*)*(?:"(\s*:)?|\\?$)|[{}]/g;

/** Where something that looks like a JSON object starts. */
export const OBJECT_START = /\{\s*["}]/;

/** The index after the brace that closes the object at `start`. Undefined if none does. */
export function endOfObject(text: string, start: number): number | undefined {
  let depth = 0;
  TOKENS.lastIndex = start;
  do {
    const token = TOKENS.exec(text)?.[0];
    if (token === undefined) return undefined;
    depth += token === "{" ? 1 : token === "}" ? -1 : 0;
  } while (depth > 0);
  return TOKENS.lastIndex;
}

/** The outermost stretches that start like a JSON object and whose braces balance. */
export function findObjects(text: string): { objects: string[]; unclosed: boolean } {
  const objects: string[] = [];
  const starts = new RegExp(OBJECT_START, "g");
  for (let start = starts.exec(text); start; start = starts.exec(text)) {
    const end = endOfObject(text, start.index);
    if (end === undefined) return { objects, unclosed: true };
    objects.push(text.slice(start.index, end));
    starts.lastIndex = end;
  }
  return { objects, unclosed: false };
}

/** JSON.parse keeps the last of a repeated key, which would hide one of two verdicts. This is the other reading. */
export function withFirstOfRepeatedKeys(text: string): object[] {
  const scopes: Set<string>[] = [];
  let repeated = false;
  TOKENS.lastIndex = 0;
  const renamed = text.replace(TOKENS, (token, colon?: string) => {
    if (token === "{") scopes.push(new Set());
    if (token === "}") scopes.pop();
    if (!colon) return token;
    const key = token.slice(0, -colon.length);
    if (!scopes.at(-1)?.has(key)) {
      scopes.at(-1)?.add(key);
      return token;
    }
    repeated = true;
    return '"\\u0000":';
  });
  return repeated ? [JSON.parse(renamed, (key, value) => (key === "\0" ? undefined : value))] : [];
}
