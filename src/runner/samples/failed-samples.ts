import { Failures } from "../../analysis/failures/failures.ts";
import { measureRun } from "../../analysis/measured-run.ts";
import { RunTable } from "../../analysis/run-table.ts";
import type { Selection } from "../../runlog/format.ts";
import { LogReader } from "../../runlog/reader.ts";
import type { RunStore } from "../../runlog/store.ts";

interface Wanted {
  readonly evaluation: string;
  readonly variants: readonly string[];
  /** A run's name, or true for the latest of each variant. */
  readonly failed: string | true;
  readonly resume: boolean;
}

/** The samples that failed in any of the runs meant, so that every variant gets the same ones. */
export function failedSamples(store: RunStore, wanted: Wanted): Required<Pick<Selection, "ids" | "failedIn">> {
  const latest = store.readable().filter(({ header }) => header.evaluation === wanted.evaluation);
  // The latest run is then the one to go on with, and not the one whose failures it began with.
  const { ids, failedIn } = latest[0]?.header.selection ?? {};
  if (wanted.resume && ids && failedIn && (latest[0]?.summary?.status ?? "invalid") === "invalid")
    return { ids, failedIn };
  const logs =
    wanted.failed === true
      ? wanted.variants
          .flatMap((variant) => latest.find(({ header }) => header.variant === variant) ?? [])
          .map(({ path }) => new LogReader(path))
      : [store.open(wanted.failed)].filter(({ header }) => header.evaluation === wanted.evaluation);
  return {
    ids: [...new Set(logs.flatMap((log) => new Failures(measureRun(RunTable.read(log))).sampleIds()))],
    failedIn: logs.map(({ header }) => header.id),
  };
}
