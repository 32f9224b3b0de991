// How a run reads in a list. The browser page shares this, so nothing here needs Node.

import type { RunHeader } from "../runlog/format.ts";
import { clip } from "../values/text.ts";
import { formatCount } from "./format.ts";
import type { RunListing } from "./run-listing.ts";

const MAX_INFO_LENGTH = 60;

/** "120", "40 of 120", or while the run goes on, "120 planned". */
export function formatSamples(run: Pick<RunListing, "samples" | "plannedSamples" | "datasetSamples">): string {
  const { samples, plannedSamples, datasetSamples } = run;
  if (samples === null) return `${formatCount(plannedSamples)} planned`;
  return samples < datasetSamples ? `${formatCount(samples)} of ${formatCount(datasetSamples)}` : formatCount(samples);
}

/** "main 3f9a1c2 + uncommitted changes" */
export function formatGit({ commit, branch, dirty }: NonNullable<RunHeader["git"]>): string {
  return [branch, commit.slice(0, 7), dirty && "+ uncommitted changes"].filter(Boolean).join(" ");
}

/** A "key=value" for each entry. */
export function infoParts(info: RunHeader["info"]): string[] {
  return Object.entries(info).map(([key, value]) =>
    clip(`${key}=${typeof value === "string" ? value : JSON.stringify(value)}`, MAX_INFO_LENGTH),
  );
}
