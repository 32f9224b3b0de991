import { matchesWhere, metadataValue, parseWhere } from "../../analysis/where.ts";
import { RefusalError } from "../../evaluation/errors.ts";
import type { Selection } from "../../runlog/format.ts";
import type { JsonObject } from "../../values/json.ts";
import { suggest } from "../../values/text.ts";
import type { CheckedDataset } from "./checked-dataset.ts";

const MAX_KEYS_SUGGESTED = 200;

export interface SelectionOptions {
  /** Run only the first samples. */
  readonly limit?: number | undefined;
  /** Run only the samples with these ids. */
  readonly ids?: readonly string[] | undefined;
  /** Run only the samples whose metadata meets these conditions, written `key=value`. */
  readonly where?: readonly string[] | undefined;
  readonly shard?: Selection["shard"] | undefined;
}

/** The places in the dataset of the samples to run. */
export function selectSamples(
  dataset: CheckedDataset,
  { limit, ids, failedIn, where, shard }: SelectionOptions & Pick<Selection, "failedIn">,
): { indexes: Uint32Array; selection: Selection } {
  const wanted = ids && new Set(ids);
  let indexes = new Uint32Array(dataset.size).map((_, index) => index);
  if (wanted) indexes = indexes.filter((index) => wanted.has(dataset.idAt(index)));
  const conditions = where && parseWhere(where);
  if (conditions) indexes = indexes.filter((index) => matchesWhere(metadataAt(dataset, index), conditions));
  if (limit) indexes = indexes.subarray(0, limit);
  if (shard) indexes = indexes.filter((_, place) => place % shard.count === shard.index - 1);
  const selection = {
    samples: indexes.length,
    ...(limit && { limit }),
    ...(wanted && { ids: [...wanted].sort() }),
    ...(failedIn && { failedIn }),
    ...(where && { where: [...where].sort() }),
    ...(shard && { shard }),
  };
  return { indexes, selection };
}

function metadataAt(dataset: CheckedDataset, index: number): JsonObject | undefined {
  return (JSON.parse(dataset.at(index).text) as { metadata?: JsonObject }).metadata;
}

/** A key that no sample of any evaluation has is probably misspelt. */
export function refuseUnknownKeys(where: readonly string[], datasets: readonly CheckedDataset[]): void {
  const unknown = new Set(parseWhere(where).keys());
  const known = new Set<string>();
  for (const dataset of datasets) {
    for (let index = 0; index < dataset.size && unknown.size > 0; index++) {
      const metadata = metadataAt(dataset, index);
      for (const key of unknown) if (metadataValue(metadata, key) !== undefined) unknown.delete(key);
      if (known.size < MAX_KEYS_SUGGESTED) for (const key in metadata) known.add(key);
    }
  }
  const [key] = unknown;
  if (key !== undefined)
    throw new RefusalError(`--where names "${key}", which no sample has in its metadata. ${suggest(key, [...known])}`, {
      code: "bad-where",
      data: { key },
    });
}

/** An id may belong to any of the evaluations being run, but must belong to one. */
export function refuseUnknownIds(ids: readonly string[], datasets: readonly CheckedDataset[]): void {
  const unknown = ids.filter((id) => datasets.every((dataset) => dataset.indexOf(id) === undefined));
  if (unknown.length === 0 && ids.length > 0) return;
  const examples = datasets
    .slice(0, 3)
    .map((dataset) => dataset.idAt(0))
    .join(", ");
  throw new RefusalError(
    `No sample has the id ${unknown.map((id) => `"${id}"`).join(" or ") || "(none was given)"}. Ids here look like: ${examples}.`,
    { code: "unknown-sample" },
  );
}
