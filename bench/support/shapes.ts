// Evaluations of unusual shapes, as the source of eval files.

export const SIZES = [30, 1000, 100_000];

/** Those that a word names, in whole or by one of their own words, or all if none is named. */
export function named<T extends string | number>(all: readonly T[], words: readonly string[]): readonly T[] {
  const chosen = all.filter((it) => words.some((word) => String(it).split(/,? /).includes(word)));
  return chosen.length > 0 ? chosen : all;
}

const HEAD = `import { category, conversation, defineEvaluation, judge } from "plumbline";
import { classification, exactMatch, jsonSimilarity } from "plumbline/evaluators";
const tree = (depth, n) => depth ? { a: tree(depth - 1, n), b: [tree(depth - 1, n + 1), n], c: "x" + n } : n;
const call = (n) => [
  { role: "assistant", content: null, tool_calls: [{ id: "c" + n, type: "function", function: { name: "look", arguments: '{"page":' + n + "}" } }] },
  { role: "tool", tool_call_id: "c" + n, content: "page " + n },
];`;

/** The source of sample `n`, of the other options, and of the rest of the chain. */
export type Shape = readonly [sample: string, options: string, chain: string];

export const SHAPES = {
  trivial: ["{ input: n }", "subject: (n) => n", ".evaluators({ odd: ({ output }) => output % 2 === 1 })"],
  "8 KB outputs": [
    "{ input: n }",
    'subject: (n) => (n + " é, \\"lorem\\" ipsum\\n").repeat(400)',
    ".evaluators({ size: ({ output }) => output.length })",
  ],
  "deep objects": [
    "{ input: tree(4, n), expected: tree(4, n) }",
    "subject: async (input) => input",
    ".evaluators({ same: exactMatch(), near: jsonSimilarity() })",
  ],
  "50 metrics, 2 variants": [
    "{ input: n }",
    "variants: { a: 1, b: 3 }, subject: (n, { variant }) => n * variant",
    '.evaluators(Object.fromEntries(Array.from({ length: 50 }, (_, k) => ["m" + k, ({ output }) => (k % 2 ? (output + k) % 7 > 2 : Math.sin(output * k))])))',
  ],
  "2,000 slices, 2 repeats": [
    "{ input: n, metadata: { user: n % 2000 } }",
    'sliceBy: ["user"], repeats: 2, subject: (n) => n',
    '.evaluators({ ok: ({ output }) => output % 3 > 0, kind: ({ output }) => category("k" + (output % 5)) })',
  ],
  "40-message transcripts": [
    "{ input: n, output: n, messages: Array.from({ length: 20 }, (_, step) => call(step)).flat() }",
    "",
    ".evaluators({ calls: ({ transcript }) => transcript.toolCalls.length })",
  ],
  "conversations, clustered": [
    '{ input: ["Book " + n, "For two", "At eight", "Thanks"], metadata: { guest: n >> 2 } }',
    'clusterBy: "guest", subject: conversation({ user: (lines) => lines, agent: (line) => "Noted: " + line })',
    ".evaluators({ whole: ({ output }) => output.turns === 4 })",
  ],
  "whole-run measures": [
    '{ input: n, expected: "c" + (n % 5) }',
    'subject: (n) => "c" + (n % 11 && n % 5)',
    ".aggregates({ classes: classification(), zeros: (trials) => trials.filter((trial) => trial.output === 'c0').length / trials.length })",
  ],
  "an instant judge": [
    "{ input: n }",
    "subject: async (n) => n",
    `.evaluators({ good: judge({ model: async () => '{"rationale":"Fine.","score":"pass"}', instructions: "Judge it.", scale: { pass: "Good.", fail: "Bad." } }) })`,
  ],
} satisfies Record<string, Shape>;

export function evalFile(name: string, size: number, [sample, options, chain]: Shape): string {
  return `${HEAD}
function* dataset() { for (let n = 0; n < ${size}; n++) yield ${sample}; }
export default defineEvaluation({ name: "${name}", dataset, ${options} })${chain};`;
}

/** Prints a line for each shape, with the figures that `measure` gives for each size. Words narrow it to some shapes or sizes. */
export async function tabulate(
  title: string,
  words: readonly string[],
  measure: (name: string, size: number, shape: Shape) => Promise<number[]>,
): Promise<void> {
  const sizes = named(SIZES, words);
  const print = (name: string, cells: string[]) => console.log(name.padEnd(26), ...cells.map((it) => it.padStart(28)));
  console.log(`Seconds: ${title}`);
  print(
    "",
    sizes.map((size) => `${size} samples`),
  );
  for (const name of named(Object.keys(SHAPES) as (keyof typeof SHAPES)[], words)) {
    const cells: string[] = [];
    for (const size of sizes)
      cells.push((await measure(name, size, SHAPES[name])).map((ms) => (ms / 1000).toFixed(2)).join(" / "));
    print(name, cells);
  }
}
