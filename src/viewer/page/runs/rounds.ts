import type { RunListing } from "../../shared/source.ts";

const STARTED_TOGETHER_MS = 60_000;

/** Groups one evaluation's runs, in the order given, into those that started together: at most one of each variant. */
export function roundsOf<Run extends Pick<RunListing, "variant" | "startedAt">>(runs: readonly Run[]): Run[][] {
  const rounds: Run[][] = [];
  for (const run of runs) {
    const round = rounds.at(-1);
    const goesWith = ({ variant, startedAt }: Run): boolean =>
      variant !== run.variant && Math.abs(Date.parse(startedAt) - Date.parse(run.startedAt)) < STARTED_TOGETHER_MS;
    if (round?.every(goesWith)) round.push(run);
    else rounds.push([run]);
  }
  return rounds;
}
