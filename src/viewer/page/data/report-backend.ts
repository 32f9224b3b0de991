import type { EmbeddedTrial, ReportBody, ReportHead } from "../../shared/report-data.ts";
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
  const runOf = (id: string) =>
    found(
      head.runs.find(({ listing }) => listing.id === id),
      `the run "${id}"`,
    );
  const comparisonOf = (pair: RunPair) =>
    head.comparisons.find(({ before, after }) => before.id === pair.before && after.id === pair.after);

  const runs: RunSource = {
    revision: async () => "",
    runs: async () => ({ runs: head.runs.map(({ listing }) => listing), unreadable: [] }),
    history: async ({ evaluation }) =>
      head.runs
        .flatMap(({ point }) => (point?.run.evaluation === evaluation ? point : []))
        .sort((a, b) => Date.parse(a.run.startedAt) - Date.parse(b.run.startedAt)),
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

    comparison: async (pair) => found(comparisonOf(pair), "this comparison"),

    async moves({ before, after, metric, direction, offset, limit }) {
      const { total, heldOut, items } = found(
        (await body).moves.find(
          (it) => it.before === before && it.after === after && it.metric === metric && it.direction === direction,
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

function found<T>(value: T | undefined, what: string): T {
  if (value === undefined) throw new Error(`The report leaves out ${what}. "plumbline view" shows all that is stored.`);
  return value;
}

function columnsOf(rows: readonly EmbeddedTrial[]): TrialColumns<EmbeddedTrial> {
  return {
    rows,
    outcome: (trial) => trial.outcome,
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
