import type { Selection } from "./format.ts";

/** The flags that made a selection, short of its shard. `--id` comes with its ids only if `withIds`. */
export function selectionFlags({ ids, failedIn, where = [], limit }: Selection, withIds = false): string[] {
  const byId = withIds ? ids?.map((id) => `--id ${id}`) : ids && ["--id"];
  return [
    ...(failedIn ? [`--failed ${failedIn.join(", ")}`] : (byId ?? [])),
    ...where.map((condition) => `--where ${condition}`),
    ...(limit === undefined ? [] : [`--limit ${limit}`]),
  ];
}
