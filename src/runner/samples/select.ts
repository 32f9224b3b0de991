import { RefusalError } from "../../evaluation/errors.ts";
import type { Selection } from "../../runlog/format.ts";
import type { CheckedDataset } from "./checked-dataset.ts";

export interface SelectionOptions {
  /** Run only the first samples. */
  readonly limit?: number | undefined;
  /** Run only the samples with these ids. */
  readonly ids?: readonly string[] | undefined;
  readonly shard?: Selection["shard"] | undefined;
}

/** The places in the dataset of the samples to run. */
export function selectSamples(
  dataset: CheckedDataset,
  { limit, ids, shard }: SelectionOptions,
): { indexes: Uint32Array; selection: Selection } {
  const wanted = ids && new Set(ids);
  let indexes = new Uint32Array(dataset.size).map((_, index) => index);
  if (wanted) indexes = indexes.filter((index) => wanted.has(dataset.idAt(index)));
  if (limit) indexes = indexes.subarray(0, limit);
  if (shard) indexes = indexes.filter((_, place) => place % shard.count === shard.index - 1);
  const selection = {
    samples: indexes.length,
    ...(limit && { limit }),
    ...(wanted && { ids: [...wanted].sort() }),
    ...(shard && { shard }),
  };
  return { indexes, selection };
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
