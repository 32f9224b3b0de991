import { clusterName } from "../../evaluation/cluster.ts";
import type { EvaluationSettings } from "../../evaluation/definition.ts";
import { encode, type Findings } from "../../values/encode.ts";
import type { FileRef } from "../../values/file-ref.ts";
import { fingerprint, shortHash } from "../../values/hash.ts";
import { privateFieldsIn } from "../../values/private-fields.ts";
import type { SampleFields } from "./sample-fields.ts";

/** A sample ready to run. It is kept as text, so each trial reads a copy that no other trial has touched. */
export interface CheckedSample {
  readonly id: string;
  readonly index: number;
  readonly inputHash: string;
  /** Covers `expected` and `trajectory`, if it has either. */
  readonly expectedHash: string | undefined;
  /** The JSON of its encoded `SampleFields`. */
  readonly text: string;
  readonly live?: LiveParts | undefined;
}

/** What text can't hold. */
export interface LiveParts {
  /** Only the fields with a function, a class instance or a cycle in them. */
  readonly fields: Partial<SampleFields>;
  readonly files: readonly FileRef[];
}

const fingerprints = new WeakMap<LiveParts["fields"], string>();

/** `findings` are those of encoding `fields`. */
export function liveParts(fields: SampleFields, { lossy, files }: Findings): LiveParts | undefined {
  if (!lossy && !files) return undefined;
  const isLossy = ([, value]: [string, unknown]): boolean => {
    const findings: Findings = {};
    encode(value, findings);
    return findings.lossy === true;
  };
  const live = lossy ? Object.fromEntries(Object.entries(fields).filter(isLossy)) : {};
  if (lossy) fingerprints.set(live, stateOf(live));
  return { fields: live, files: files ?? [] };
}

/**
 * Whether its live fields now differ from `copy`, or by default from when they were checked. A trial can change only
 * the parts that can't be copied.
 */
export function hasChanged({ live }: CheckedSample, copy?: LiveParts["fields"]): boolean {
  if (!live || !fingerprints.has(live.fields)) return false;
  try {
    return stateOf(live.fields) !== (copy ? stateOf(copy) : fingerprints.get(live.fields));
  } catch {
    return true;
  }
}

function stateOf(fields: LiveParts["fields"]): string {
  const visible = fingerprint(fields);
  try {
    return visible + fingerprint(privateFieldsIn(fields));
  } catch {
    // The inspector may be forbidden, or a private field may link to too much to encode.
    return visible;
  }
}

/** By cluster, or else by input, so that samples which belong together are never split between the two sides. */
export function isHeldOut({ inputHash, text }: CheckedSample, { holdout, clusterBy }: EvaluationSettings): boolean {
  if (holdout === undefined) return false;
  const cluster = clusterBy === undefined ? undefined : clusterName(JSON.parse(text).metadata, clusterBy);
  const hash = cluster === undefined ? inputHash : shortHash(cluster);
  return Number.parseInt(hash.slice(0, 8), 16) / 2 ** 32 < holdout;
}
