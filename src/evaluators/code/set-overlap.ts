import { rules } from "../../evaluation/check-options.ts";
import { type Measurement, score } from "../../evaluation/measurement.ts";
import type { AnyTrial } from "../../evaluation/trial.ts";
import { comparison, type Ignored, SHARE, type Where } from "./comparison.ts";
import { checkSameKind, type Items, itemKey, itemsOf } from "./items.ts";
import { showSome, tellApart } from "./show.ts";
import { f1 } from "./words.ts";

/**
 * The precision, recall and F1 of the output's items against the expected ones. Order and repeats don't count.
 * Two empty lists score 1 on all three, and one empty list scores 0.
 *
 * @example .evaluators({ tags: setOverlap({ ignoreCase: true }) }).gates((m) => [m.tags.recall.mean.atLeast(0.8)])
 */
export function setOverlap<T = AnyTrial>(
  options: Where<T, Items> & { readonly ignoreCase?: boolean } = {},
): (trial: T) => Record<"precision" | "recall" | "f1", Measurement<number>> | Ignored {
  const keysOf = (items: readonly unknown[]) => new Set(items.map((item) => itemKey(item, options.ignoreCase)));
  return comparison(options, {
    name: "setOverlap",
    metrics: { precision: SHARE, recall: SHARE, f1: SHARE },
    options: { ignoreCase: rules.flag },
    readExpected: (expected) => (expected === null ? undefined : itemsOf(expected, "expected")),
    compare(given, wanted) {
      const items = itemsOf(given, "output");
      checkSameKind(items, wanted);
      const [output, expected] = [keysOf(items), keysOf(wanted)];
      const extra = [...output].filter((key) => !expected.has(key));
      const missing = [...expected].filter((key) => !output.has(key));
      if (extra.length + missing.length === 0) return { precision: score(1), recall: score(1), f1: score(1) };
      const shared = output.size - extra.length;
      const whyExtra = extra.length > 0 ? `Not expected: ${showSome(extra)}.` : undefined;
      const whyMissing = missing.length > 0 ? `Missing: ${showSome(missing)}.` : undefined;
      return {
        precision: score(shared && shared / output.size, whyExtra),
        recall: score(shared && shared / expected.size, whyMissing),
        f1: score(
          f1(shared, output.size, expected.size),
          `${whyMissing ?? ""} ${whyExtra ?? ""}${tellApart(missing, extra)}`.trim(),
        ),
      };
    },
  });
}
