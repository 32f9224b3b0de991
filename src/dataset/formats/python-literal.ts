// pandas writes a list or a dict into a cell as Python prints it: ['a', 'b'], or ['a' 'b'] for a NumPy array.

const TOKEN = new RegExp(
  [
    String.raw`\s*(?:(?<text>'[^'\\\n]*(?:\\.[^'\\\n]*)*'|"[^"\\\n]*(?:\\.[^"\\\n]*)*")`,
    String.raw`(?<number>-?\d+(?:\.\d*)?(?:e[-+]?\d+)?)(?![\w.-])`,
    String.raw`(?<word>True|False|None|nan)\b`,
    // NumPy prints array([…], dtype=object) and np.int64(1) inside another value.
    String.raw`(?<open>[[({]|array\(|np\.\w+\()`,
    String.raw`(?<dtype>,\s*dtype=[\w<'|]+)`,
    String.raw`(?<close>[\])}])`,
    "(?<separator>[,:]))",
  ].join("|"),
  "gy",
);

const BRACKETS: Readonly<Record<string, readonly [string, string]>> = {
  "[": ["[", "]"],
  "(": ["[", "]"],
  "{": ["{", "}"],
};
const WORDS: Readonly<Record<string, string>> = { True: "true", False: "false", None: "null", nan: "null" };
const ESCAPES: Readonly<Record<string, string>> = { n: "\n", r: "\r", t: "\t", "\\": "\\", "'": "'", '"': '"' };

/** A Python literal as JSON text, which may yet be invalid. Undefined when it holds anything that Python doesn't print. */
export function pythonToJson(literal: string): string | undefined {
  const parts: string[] = [];
  /** What closes each open bracket. */
  const closers: string[] = [];
  let followsValue = false;
  let readTo = 0;
  for (const { 0: token, groups = {} } of literal.matchAll(TOKEN)) {
    const { open, close, separator, dtype } = groups;
    readTo += token.length;
    if (dtype) continue;
    if (close && parts.at(-1) === ",") parts.pop();
    if (followsValue && !close && !separator) parts.push(",");
    if (open) {
      const [opener, closer] = BRACKETS[open] ?? ["", ""];
      parts.push(opener);
      closers.push(closer);
    } else parts.push(close ? (closers.pop() ?? "]") : (separator ?? scalarJson(groups)));
    followsValue = !open && !separator;
  }
  return readTo === literal.trimEnd().length ? parts.join("") : undefined;
}

function scalarJson({ text, number, word = "" }: Partial<Record<string, string>>): string {
  if (text) return JSON.stringify(unescaped(text.slice(1, -1)));
  return number?.replace(/\.(?!\d)/, "") ?? WORDS[word] ?? word;
}

function unescaped(text: string): string {
  return text.replace(
    /\\(?:x([\da-f]{2})|u([\da-f]{4})|U(00(?:0[\da-f]|10)[\da-f]{4})|(.))/g,
    (whole, x, u, wide, other) =>
      other ? (ESCAPES[other] ?? whole) : String.fromCodePoint(Number.parseInt(x ?? u ?? wide, 16)),
  );
}
