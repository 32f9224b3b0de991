import { OTHER } from "../analysis/failures/kinds.ts";
import type { Explanation, FailureKind } from "../runlog/explanation.ts";

const MAX_CATEGORIES = 8;
const MAX_WORDS = 4;
const NO_FAULT = "none";

/**
 * A `classify` evaluator with the kinds as its categories, to paste into `.evaluators({ … })`. Errors are left out,
 * since they leave nothing to judge. Undefined if no kind describes a fault.
 */
export function classifySource({ run, kinds }: Explanation): string | undefined {
  const tracked = kinds.filter((kind) => descriptionOf(kind) !== undefined).slice(0, MAX_CATEGORIES);
  if (tracked.length === 0) return undefined;
  const categories = new Map([
    [OTHER, "Has a fault of another kind."],
    [NO_FAULT, "Has no fault."],
  ]);
  const own = tracked.map((kind) => {
    const description = descriptionOf(kind) ?? "";
    const base = identifierOf(kind.description ? kind.name : description);
    let name = base;
    for (let n = 2; categories.has(name); n++) name = base + n;
    categories.set(name, description);
    return name;
  });
  return [
    "failureKind: classify({",
    "  model,",
    `  instructions: ${literal(`These are outputs of ${run.evaluation}. Choose the first fault that this one has.`)},`,
    ...(tracked.some(({ example }) => example.path) ? ["  target: ({ transcript }) => transcript,"] : []),
    ...(tracked.every(({ example }) => example.expected)
      ? ["  reference: ({ expected }) => ({ Expected: expected }),"]
      : []),
    "  categories: {",
    ...[...own, OTHER, NO_FAULT].map((name) => `    ${name}: ${literal(categories.get(name) ?? "")},`),
    "  },",
    "}),",
  ].join("\n");
}

/** A model's description or, for a kind that was grouped by its reason, that reason if it occurs more than once. */
function descriptionOf({ description, reason, count, example }: FailureKind): string | undefined {
  if (description === undefined && count === 1) return undefined;
  return example.reasons.some(({ errored }) => errored) ? undefined : (description ?? reason);
}

function identifierOf(text: string): string {
  const words = (text.toLowerCase().match(/\p{L}+/gu) ?? ["kind"]).slice(0, MAX_WORDS);
  return words.map((word, at) => (at === 0 ? word : word.charAt(0).toUpperCase() + word.slice(1))).join("");
}

/** A judge refuses text that looks like an unfilled `{{placeholder}}`. */
function literal(text: string): string {
  return JSON.stringify(text.replace(/\{(?=\{)/g, "{ "));
}
