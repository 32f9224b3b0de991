import { clusterName } from "../../evaluation/cluster.ts";
import type { Definition } from "../../evaluation/definition.ts";
import { isAboutDataset } from "../../evaluation/gate.ts";
import type { RunHeader } from "../../runlog/format.ts";
import { shuffle } from "../../stats/random.ts";
import type { CheckedDataset } from "./checked-dataset.ts";

/**
 * `indexes` in a random order that depends on the seed and the ids, and not on the dataset's own order. With `clusterBy`,
 * each cluster's samples stay together.
 */
export function drawOrder(
  indexes: Uint32Array,
  dataset: CheckedDataset,
  seed: string,
  clusterBy?: string,
): Uint32Array {
  const byId = Array.from(indexes, (index) => ({ index, id: dataset.idAt(index) }))
    .sort((a, b) => (a.id < b.id ? -1 : 1))
    .map(({ index }) => index);
  if (clusterBy === undefined) return Uint32Array.from(shuffle(byId, seed));
  return Uint32Array.from(shuffle(clustersOf(byId, dataset, clusterBy), seed).flat());
}

/** A gate about inputs beyond the dataset can be settled only on whole clusters. Others settle sooner on single samples. */
export function clustersToDraw(
  { clusterBy, gates }: Definition,
  indexes: Uint32Array,
  dataset: CheckedDataset,
): NonNullable<RunHeader["stopEarly"]>["clusters"] {
  if (clusterBy === undefined || gates.every(isAboutDataset)) return undefined;
  const clusters = clustersOf(indexes, dataset, clusterBy);
  return { count: clusters.length, largest: clusters.reduce((max, { length }) => Math.max(max, length), 0) };
}

/** The indexes in each cluster. A sample with no value under the key is one by itself. */
export function clustersOf(indexes: Iterable<number>, dataset: CheckedDataset, clusterBy: string): number[][] {
  const clusters = new Map<string | number, number[]>();
  for (const index of indexes) {
    const name = clusterName(JSON.parse(dataset.at(index).text).metadata, clusterBy) ?? index;
    if (!clusters.get(name)?.push(index)) clusters.set(name, [index]);
  }
  return [...clusters.values()];
}
