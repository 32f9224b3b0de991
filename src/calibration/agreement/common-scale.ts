import type { Range } from "../../evaluation/metric.ts";
import { extent } from "../../stats/describe.ts";
import type { Level } from "../../stats/scale.ts";
import type { ScoredMetric } from "../scored-run.ts";

/** The levels on which a metric's scores and its labels are compared. */
export interface CommonScale {
  /** Numbers in ascending order, or the names of categories. */
  readonly levels: Level[];
  /** The values fall anywhere, so exact agreement and plain kappa mean nothing. */
  readonly continuous: boolean;
  /** The level that a value counts as: itself, unless the scale is continuous. */
  place(value: Level): Level;
}

const MAX_LEVELS = 101;
const MAX_FRACTIONAL_LEVELS = 11;

/** The declared scale, or else the one that `values`, every score and rating in use, suggest. */
export function commonScale(spec: ScoredMetric["spec"], values: () => ReadonlySet<Level>): CommonScale {
  const discrete = (levels: Level[]): CommonScale => ({ levels, continuous: false, place: (value) => value });
  if (spec.kind === "passFail") return discrete([0, 1]);
  if (spec.levels && !spec.continuous && spec.kind === "score") return discrete(spec.levels.map(({ value }) => value));
  if (spec.kind === "category") return discrete([...values()].sort());
  const used = [...values()] as number[];
  if (spec.continuous || !looksDiscrete(used)) return rounded(used, spec.range);
  return discrete(wholeSteps(used, spec.range) ?? ascending(used));
}

/** How far apart two levels are. Categories only agree or differ. */
export function distance(a: Level, b: Level): number {
  return typeof a === "number" ? Math.abs(a - (b as number)) : Number(a !== b);
}

const ascending = (values: Iterable<number>): number[] => [...new Set(values)].sort((a, b) => a - b);

function looksDiscrete(values: readonly number[]): boolean {
  if (values.every(Number.isInteger)) return values.length <= MAX_LEVELS;
  return values.length <= MAX_FRACTIONAL_LEVELS && values.every((value) => Number(value.toFixed(2)) === value);
}

/** Whole numbers in a range such as [1, 5] are a scale of five levels, used or not. */
function wholeSteps(values: readonly number[], range: Range | undefined): number[] | undefined {
  if (!range || ![...range, ...values].every(Number.isInteger) || range[1] - range[0] >= MAX_FRACTIONAL_LEVELS)
    return undefined;
  return Array.from({ length: range[1] - range[0] + 1 }, (_, step) => range[0] + step);
}

/** Weighted kappas need only distances, so a fine grid serves: the power of ten that gives at most 100 steps. */
function rounded(values: readonly number[], range: Range | undefined): CommonScale {
  const [min, max] = range ?? extent(values);
  const stepsPerUnit = 10 ** -Math.ceil(Math.log10((max - min || 1) / (MAX_LEVELS - 1)));
  const place = (value: Level): number => Math.round((value as number) * stepsPerUnit) / stepsPerUnit + 0;
  return { levels: ascending(values.map(place)), continuous: true, place };
}
