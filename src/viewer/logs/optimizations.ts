import { statSync } from "node:fs";
import { basename } from "node:path";
import { PlumblineError, RefusalError } from "../../evaluation/errors.ts";
import { Journal, journalPath } from "../../optimize/journal.ts";
import type { Rewrite } from "../../optimize/optimization.ts";
import { diffSettings } from "../../optimize/settings-diff.ts";
import {
  formatBrokenGates,
  formatHoldout,
  formatSpending,
  formatTuning,
  planSentences,
  VERDICT_MEANINGS,
} from "../../reporters/format-optimization.ts";
import { writerOf } from "../../runlog/lock.ts";
import { count } from "../../values/text.ts";
import type { CandidateView, OptimizationListing, OptimizationView } from "../shared/optimization-view.ts";

type Digest = OptimizationListing | { id: string; problem: string };

const UNFINISHED = {
  running: "There is no verdict until the held-out samples have run.",
  interrupted: "It stopped before its verdict. Run the same command with --resume to go on.",
};

/** The optimisations that the viewer may show. A journal is listed afresh only when it has changed. */
export class Optimizations {
  readonly #folders: () => readonly string[];
  readonly #digests = new Map<string, { state: string; digest: Digest }>();

  constructor(folders: () => readonly string[]) {
    this.#folders = folders;
  }

  /** Changes when a journal does, or its writer dies. */
  revision(): string[] {
    return this.#folders().map(stateOf);
  }

  digests(): Digest[] {
    return this.#folders().map((folder) => {
      const [state, known] = [stateOf(folder), this.#digests.get(folder)];
      const digest = known?.state === state ? known.digest : digestOf(folder);
      this.#digests.set(folder, { state, digest });
      return digest;
    });
  }

  view(id: string): OptimizationView {
    const folder = this.#folders().find((one) => basename(one) === id);
    if (!folder)
      throw new RefusalError(`There is no optimisation "${id}".`, { code: "unknown-run", data: { name: id } });
    const journal = Journal.read(folder);
    const { begun, result, climb, rewrites } = journal;
    const listing = listingOf(journal);
    return {
      ...listing,
      grounds: { ...VERDICT_MEANINGS, ...UNFINISHED }[listing.state],
      facts: {
        "Held out": result?.holdout.samples ? formatHoldout(result) : undefined,
        Gates: result && formatBrokenGates(result).join(" "),
        Plan: planSentences(begun.plan).join(" "),
        Spent: result && formatSpending(result).join("; "),
        "Settings file": result?.settingsFile,
      },
      warnings: (result ?? begun.plan).warnings,
      diffs: result?.diffs ?? [],
      climb: climb.flatMap(({ score, ...point }) => (score === null ? [] : { ...point, score })),
      candidates: [...rewrites.values()]
        .sort((a, b) => a.candidate - b.candidate)
        .map((rewrite) => candidateOf(journal, rewrite)),
    };
  }
}

function stateOf(folder: string): string {
  const path = journalPath(folder);
  const file = statSync(path, { throwIfNoEntry: false });
  return `${folder} ${file?.size} ${file?.mtimeMs} ${writerOf(path)}`;
}

function digestOf(folder: string): Digest {
  try {
    return listingOf(Journal.read(folder));
  } catch (error) {
    if (!PlumblineError.is(error)) throw error;
    return { id: basename(folder), problem: error.message };
  }
}

function listingOf({ folder, begun: { plan, run }, result }: Journal): OptimizationListing {
  const state = result?.verdict ?? (writerOf(journalPath(folder)) ? "running" : "interrupted");
  return {
    id: basename(folder),
    evaluation: plan.evaluation,
    startedAt: run.startedAt,
    state,
    title: formatTuning(plan),
  };
}

function candidateOf(journal: Journal, rewrite: Rewrite): CandidateView {
  const { candidate, parent, settings, rationale } = rewrite;
  return {
    number: candidate,
    tookLead: journal.races.get(candidate)?.tookLead ?? false,
    fate: fateOf(journal, rewrite),
    rationale,
    diffs: diffSettings(journal.settingsOf(parent) ?? {}, settings ?? {}),
  };
}

function fateOf({ races, searched }: Journal, { candidate, parent, discarded }: Rewrite): string {
  const race = races.get(candidate);
  const leader = parent === 0 ? "the start" : `candidate ${parent}`;
  if (discarded) return `Discarded. ${discarded.message}`;
  if (!race) return `Written from ${leader}, and not raced${searched ? "" : " so far"}.`;
  const tally = `${race.improved} improved and ${race.regressed} regressed, of ${count(race.samples, "sample")}`;
  if (race.overruled) return `Beat ${leader}, but ${race.overruled}: ${tally}.`;
  return `${race.tookLead ? "Took the lead from" : "Didn't beat"} ${leader}: ${tally}.`;
}
