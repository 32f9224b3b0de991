import { parseListOrObject } from "../../dataset/formats/parse-json.ts";
import { rules } from "../../evaluation/check-options.ts";
import { type Measurement, score } from "../../evaluation/measurement.ts";
import type { AnyTrial } from "../../evaluation/trial.ts";
import { comparison, type Ignored, SHARE, type Where } from "./comparison.ts";
import { hasFields } from "./fields.ts";
import { checkSameKind, type Items, itemKey, itemsOf } from "./items.ts";
import { showSome } from "./show.ts";
import { wrongKind } from "./text.ts";

export interface RetrievalOptions<T> extends Where<T, Items, Items | Readonly<Record<string, number>>> {
  /** Only the first `k` results count. By default all do. */
  readonly k?: number;
}

type Graded = readonly (readonly [id: unknown, grade: number])[];

/**
 * Recall, reciprocal rank and nDCG of a ranked list of ids, all at `k`. `expected` lists the relevant ids, or grades
 * them: `{ a: 3, b: 1 }`. Gains are the grades themselves, as in scikit-learn. An id that is repeated earns nothing
 * more. No results score 0, and a sample with nothing relevant is ignored.
 *
 * @example .evaluators({ top5: retrieval({ k: 5, output: ({ output }) => output.map((hit) => hit.id) }) })
 */
export function retrieval<T = AnyTrial>(
  options: RetrievalOptions<T> = {},
): (trial: T) => Record<"recall" | "mrr" | "ndcg", Measurement<number>> | Ignored {
  return comparison(options, {
    name: "retrieval",
    metrics: { recall: SHARE, mrr: SHARE, ndcg: SHARE },
    options: { k: rules.count },
    readExpected(expected) {
      const relevant = gradesOf(expected).filter(([, grade]) => grade > 0);
      return relevant.length > 0 ? relevant : undefined;
    },
    compare(output, relevant) {
      const ranking = itemsOf(output, "output").slice(0, options.k);
      const ids = relevant.map(([id]) => id);
      checkSameKind(ranking, ids);
      const unfound = new Map(relevant.map(([id, grade]) => [itemKey(id), grade]));
      const ideal = [...unfound.values()].sort((a, b) => b - a);
      const gains = ranking.map((id) => take(unfound, itemKey(id)));
      const rank = gains.findIndex((gain) => gain > 0) + 1;
      const missed = unfound.size > 0 ? `Not retrieved: ${showSome([...unfound.keys()])}.` : undefined;
      const first = rank > 0 ? `The first relevant result is at rank ${rank}.` : missed;
      return {
        recall: score((ideal.length - unfound.size) / ideal.length, missed),
        mrr: score(rank && 1 / rank, first),
        ndcg: score(Math.min(1, discounted(gains) / discounted(ideal.slice(0, options.k))), missed),
      };
    },
  });
}

function gradesOf(expected: unknown): Graded {
  const parsed = typeof expected === "string" ? parseListOrObject(expected) : expected;
  if (!hasFields(parsed)) return itemsOf(expected, "expected").map((id) => [id, 1]);
  const grades = Object.entries(parsed);
  if (grades.every(([, grade]) => Number.isFinite(grade) && (grade as number) >= 0)) return grades as Graded;
  throw wrongKind("expected", "a list of ids, or a grade of 0 or more for each id", expected);
}

function take(grades: Map<string, number>, id: string): number {
  const grade = grades.get(id) ?? 0;
  grades.delete(id);
  return grade;
}

function discounted(gains: readonly number[]): number {
  return gains.reduce((total, gain, index) => total + gain / Math.log2(index + 2), 0);
}
