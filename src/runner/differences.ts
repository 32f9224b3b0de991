import { changedInBoth, changedKeys, differ } from "../analysis/compare/changed-keys.ts";
import type { RunTable } from "../analysis/run-table.ts";
import type { RunHeader } from "../runlog/format.ts";
import { selectionFlags } from "../runlog/selection.ts";
import { changedSecrets, comparableSettings, isOnlySuspect, type StoredSettings } from "../runlog/stored-settings.ts";
import { changedOnDisk } from "../values/files-read.ts";
import { clip } from "../values/text.ts";

const listed = (keys: readonly string[]): string => clip(keys.join(", "), 300);

const judges = ({ metrics }: RunHeader): Record<string, unknown> =>
  Object.fromEntries(Object.entries(metrics).map(([name, spec]) => [name, spec.judge?.fingerprint]));

const RULES = [
  "repeats",
  "holdout",
  "sliceBy",
  "clusterBy",
  "maxErrorRate",
  "maxIgnoredRate",
  "evaluators",
  "gates",
] as const;

const rulesOf = (header: RunHeader): Record<string, unknown> =>
  Object.fromEntries(RULES.map((rule) => [rule, header[rule]]));

/** The flags that chose and ordered its samples, short of its shard. */
export function selectionOf({ selection, stopEarly, search }: RunHeader): string {
  const order =
    search?.kind === "race" ? `--pick-best ${search.metric} among ${search.variants.join(", ")}` : "--stop-early";
  return [...selectionFlags(selection, true), stopEarly && order].filter(Boolean).join(" ") || "every sample";
}

/** Why trials made under these two headers can't count as one run. Resume, merge and workers all ask this. */
export function differences(a: RunHeader, b: RunHeader): string[] {
  const [from, to] = comparableSettings(a, b);
  const suspects = changedSuspects("settings", from, to);
  const found = {
    "the dataset":
      a.dataset.fingerprint !== b.dataset.fingerprint &&
      (a.dataset.samples === b.dataset.samples
        ? "its content"
        : `${a.dataset.samples} samples, then ${b.dataset.samples}`),
    "the selection": selectionOf(a) !== selectionOf(b) && clip(`${selectionOf(a)}, then ${selectionOf(b)}`, 300),
    "the variant's settings":
      (differ(from.settings, to.settings) || suspects.length > 0) &&
      (listed([...changedKeys(Object(from.settings), Object(to.settings)), ...suspects]) || a.variant),
    "the judge": listed(changedKeys(judges(a), judges(b))),
    "the simulated user":
      differ(a.simulator, b.simulator) &&
      (a.simulator?.model === b.simulator?.model
        ? "its instructions or settings"
        : `${a.simulator?.model ?? "none"}, then ${b.simulator?.model ?? "none"}`),
    "the imported source": listed(changedKeys(a.source, b.source)),
    "the files read": listed(changedInBoth(a.files, b.files)),
    "the evaluation": listed(changedKeys(rulesOf(a), rulesOf(b))),
  };
  return describeAll(found);
}

/**
 * Why today's command can't go on with a stored run. `infoKeys` are those of the evaluation's own `info`: a label
 * from `--info`, such as a build number, may differ.
 */
export function changesSince(stored: RunTable, today: RunHeader, infoKeys: readonly string[]): string[] {
  const [from, to] = comparableSettings(stored.header, today);
  const suspects = changedSuspects("info", from, to).map((path) => path.split(".")[0]);
  const found = {
    "the files read": listed(changedOnDisk(stored.files.hashes())),
    "its info": listed(infoKeys.filter((key) => differ(from.info[key], to.info[key]) || suspects.includes(key))),
  };
  return [...differences({ ...stored.header, files: undefined }, today), ...describeAll(found)];
}

/** A replaced credential doesn't change what is measured, but a value that only looks like one may. */
function changedSuspects(part: "settings" | "info", from: StoredSettings, to: StoredSettings): string[] {
  return changedSecrets(from, to)
    .filter((path) => path.startsWith(`${part}.`) && isOnlySuspect(path))
    .map((path) => path.slice(part.length + 1));
}

function describeAll(found: Record<string, string | false>): string[] {
  return Object.entries(found).flatMap(([what, how]) => (how ? [`${what} (${how})`] : []));
}
