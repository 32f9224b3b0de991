import { newestFirst } from "../../../reporters/run-order.ts";
import type { EmbeddedTrial, ReportBody, ReportHead } from "../../shared/report-data.ts";
import { idsMatching, runOfBaseline } from "../../shared/run-ids.ts";
import { selectTrials, type TrialColumns } from "../../shared/select-trials.ts";
import type { RunPair, RunSource } from "../../shared/source.ts";
import { mentions, patternFor, rowOf } from "../../shared/trial-text.ts";
import { type Backend, embedded } from "./backend.ts";

/** Answers the page from the data in its own file. */
export function reportBackend(head: ReportHead): Backend {
  let files: ReportBody["files"] = {};
  const parsed = new Promise((done) => addEventListener("DOMContentLoaded", () => setTimeout(done)));
  const body = parsed.then(() => {
    const data = embedded<ReportBody>("report-body");
    files = data.files;
    return data;
  });
  const listed = listedRuns(head);
  const runOf = (name: string) => {
    const [id = name, another] = idsMatching(
      name,
      listed.map(({ listing }) => listing.id),
    );
    return found(
      head.runs.find(({ listing }) => listing.id === id && !another),
      `the run "${name}"`,
    );
  };
  const comparisonOf = (pair: RunPair) =>
    head.comparisons.find(({ before, after }) => before.id === pair.before && after.id === pair.after);

  const runs: RunSource = {
    revision: async () => "",
    runs: async () => ({ runs: listed.map(({ listing }) => listing).sort(newestFirst), unreadable: [] }),
    history: async ({ evaluation }) =>
      listed
        .flatMap(({ point }) => (point?.run.evaluation === evaluation ? point : []))
        .sort((a, b) => newestFirst(b.run, a.run)),
    run: async ({ run }) => runOf(run).view,

    async trials({ run, query, offset, limit }) {
      const { heldOut, leftOut } = runOf(run);
      const { rows, outcomes } = await selectTrials(columnsOf((await body).trials[run] ?? []), query);
      return { total: rows.length, items: rows.slice(offset, offset + limit).map(rowOf), outcomes, heldOut, leftOut };
    },

    trial: async ({ run, id, repeat }) =>
      found(
        (await body).trials[run]?.find((it) => it.id === id && it.repeat === repeat),
        "this trial",
      ),

    kinds: async ({ run }) => found((await body).kinds[run], "this run's kinds of failure"),

    optimization: async () => found<never>(undefined, "optimisations"),

    comparison: async (pair) => found(comparisonOf(pair), "this comparison"),

    async moves({ before, after, metric, direction, slice, offset, limit }) {
      const { total, heldOut, items } = found(
        (await body).moves.find(
          (it) =>
            it.before === before &&
            it.after === after &&
            it.metric === metric &&
            it.direction === direction &&
            JSON.stringify(it.slice) === JSON.stringify(slice),
        ),
        "these samples",
      );
      return { total, heldOut, items: items.slice(offset, offset + limit) };
    },
  };
  return {
    runs,
    isLive: false,
    canCompare: (before, after) => comparisonOf({ before, after }) !== undefined,
    fileUrl: (hash) => files[hash],
  };
}

/** The report's own runs, without their baselines. */
export function listedRuns({ runs }: ReportHead): ReportHead["runs"] {
  return runs.filter(({ listing }) => runOfBaseline(listing.id) === undefined);
}

function found<T>(value: T | undefined, what: string): T {
  if (value === undefined) throw new Error(`The report leaves out ${what}. "plumbline view" shows all that is stored.`);
  return value;
}

function columnsOf(rows: readonly EmbeddedTrial[]): TrialColumns<EmbeddedTrial> {
  return {
    rows,
    outcome: (trial) => trial.outcome,
    failedMetrics: (trial) => trial.failedMetrics,
    kind: (trial) => trial.kind,
    value(metric, { measurements, usageValues }) {
      const value = measurements[metric]?.value ?? usageValues[metric] ?? null;
      return typeof value === "boolean" ? Number(value) : value;
    },
    status: (metric, trial) => trial.measurements[metric]?.status,
    pair: (metric, trial) => trial.pairs[metric],
    sliceValues: (key, trial) => trial.slices[key] ?? [],
    async search(text) {
      const pattern = patternFor(text);
      return rows.filter((trial) => mentions(trial, pattern));
    },
  };
}
