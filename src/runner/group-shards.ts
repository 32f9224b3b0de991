import { RefusalError } from "../evaluation/errors.ts";
import { LOST_LINES } from "../runlog/check-summary.ts";
import type { RunHeader } from "../runlog/format.ts";
import type { LogReader } from "../runlog/reader.ts";
import { differences } from "./differences.ts";
import { refuseUnknownVariants } from "./refuse-unknown-variants.ts";

const MISSING_SHOWN = 20;

/** Every shard of one run, in order. */
export type Shards = readonly [LogReader, ...LogReader[]];

const keyOf = (evaluation: string, variant: string): string => JSON.stringify([evaluation, variant]);

/**
 * Sorts parts into the runs that they make up, and refuses unless each run is whole and of one piece. Every variant
 * must be there, or with `variants` just those, and the shards of others are left out.
 */
export function groupShards(parts: readonly LogReader[], variants?: readonly string[]): Shards[] {
  const groups = new Map<string, LogReader[]>();
  for (const part of parts.filter(({ header }) => variants?.includes(header.variant) ?? true)) {
    checkPart(part);
    const key = keyOf(part.header.evaluation, part.header.variant);
    groups.set(key, [...(groups.get(key) ?? []), part]);
  }
  refuseAbsentVariants(
    parts.map(({ header }) => header),
    variants,
  );
  return [...groups.values()].map((group) =>
    checkWhole(group.toSorted((a, b) => shardOf(a).index - shardOf(b).index) as unknown as Shards),
  );
}

function checkPart(part: LogReader): void {
  const { shard } = part.header.selection;
  if (!shard)
    throw new RefusalError(`${part.path} is not a shard: it was run without --shard.`, { code: "cannot-merge" });
  const summary = part.summary();
  if (!summary)
    throw new RefusalError(
      `${part.path} is unfinished. Finish it with --shard ${shard.index}/${shard.count} --resume.`,
      { code: "cannot-merge" },
    );
  const change = summary.problems.find(({ code }) => code === LOST_LINES);
  if (change) throw new RefusalError(`${part.path} can't be merged. ${change.message}`, { code: "cannot-merge" });
}

const shardOf = (part: LogReader): { index: number; count: number } =>
  part.header.selection.shard as { index: number; count: number };

function checkWhole(shards: Shards): Shards {
  const [first] = shards;
  const { count } = shardOf(first);
  const refuse = (why: string): never => {
    throw new RefusalError(
      `The shards of "${first.header.evaluation}" (${first.header.variant}) can't be merged: ${why}.`,
      { code: "cannot-merge" },
    );
  };
  for (const [at, part] of shards.entries()) {
    const before = shards[at - 1];
    if (shardOf(part).count !== count)
      refuse(`${first.path} is one of ${count}, and ${part.path} one of ${shardOf(part).count}`);
    if (before && shardOf(before).index === shardOf(part).index)
      refuse(`shard ${shardOf(part).index}/${count} is given twice, as ${before.path} and ${part.path}`);
    const changed = differences(first.header, part.header);
    if (changed.length > 0) refuse(`${first.path} and ${part.path} differ in ${changed.join(", and in ")}`);
  }
  const given = new Set(shards.map((part) => shardOf(part).index));
  const missing = Array.from({ length: count }, (_, at) => at + 1).filter((index) => !given.has(index));
  const shown = missing.slice(0, MISSING_SHOWN).map((index) => `${index}/${count}`);
  if (missing.length > 0) refuse(`shard ${shown.join(", ")} is missing`);
  return shards;
}

/** A lost job may take every shard of a variant with it, so only `wanted` can excuse one. */
function refuseAbsentVariants(headers: readonly RunHeader[], wanted: readonly string[] | undefined): void {
  const all = headers.flatMap(({ variant, variants = [variant] }) => variants);
  refuseUnknownVariants(wanted, all);
  const given = new Set(headers.map(({ evaluation, variant }) => keyOf(evaluation, variant)));
  for (const { evaluation, variants = [] } of headers) {
    const absent = variants.find((name) => (wanted?.includes(name) ?? true) && !given.has(keyOf(evaluation, name)));
    if (absent !== undefined)
      throw new RefusalError(
        `No shard of "${evaluation}" (${absent}) was given. Add its logs, or name the variants to merge with --variant.`,
        { code: "cannot-merge" },
      );
  }
}
