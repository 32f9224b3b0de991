/** Which call could meet which expectation, as bare numbers. */
export interface MatchProblem {
  /** By expectation, the calls that fit it, in rising order. */
  readonly fits: readonly (readonly number[])[];
  /** The ordered positions, each a list of expectations. */
  readonly groups: readonly (readonly number[])[];
  readonly unordered: readonly number[];
  /** By step, its first call; then the number of calls. */
  readonly stepStarts: readonly number[];
  readonly stepOfCall: readonly number[];
}

export function callsInStep({ stepStarts }: MatchProblem, step: number): number {
  return (stepStarts[step + 1] as number) - (stepStarts[step] as number);
}

/** The calls that fit `expectation`, from step `first` to step `last`. */
export function fitsWithin(problem: MatchProblem, expectation: number, first: number, last: number): number[] {
  const calls = problem.fits[expectation] as readonly number[];
  const { stepStarts } = problem;
  return calls.slice(countBelow(calls, stepStarts[first] as number), countBelow(calls, stepStarts[last + 1] as number));
}

/** How many of the rising `values` are less than `limit`. */
export function countBelow(values: readonly number[], limit: number): number {
  let low = 0;
  let high = values.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((values[middle] as number) < limit) low = middle + 1;
    else high = middle;
  }
  return low;
}
