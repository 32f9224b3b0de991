import type { DatasetCheck } from "../../evaluation/declaration.ts";
import type { Definition } from "../../evaluation/definition.ts";
import { sliceKeysOf } from "../../evaluation/gate.ts";
import { suggest } from "../../values/text.ts";

const MAX_SUGGESTED = 200;

/** Refuses a key of `sliceBy`, `clusterBy` or a gate's slice that no sample has. Give it samples whose metadata is complete. */
export function sliceKeyCheck({ sliceBy, clusterBy, gates, holdout }: Definition): Required<DatasetCheck> {
  const unseen = new Set(sliceKeysOf(sliceBy, gates));
  if (holdout !== undefined) unseen.delete("holdout");
  if (clusterBy !== undefined) unseen.add(clusterBy);
  const seen = new Set<string>();
  return {
    sample({ metadata = {} }) {
      if (unseen.size === 0) return undefined;
      for (const key of Object.keys(metadata)) if (!unseen.delete(key) && seen.size < MAX_SUGGESTED) seen.add(key);
      return undefined;
    },
    end() {
      const [key] = unseen;
      if (key === undefined) return undefined;
      if (key === "holdout") return 'a slice is taken by "holdout", but the evaluation sets none.';
      const use = key === clusterBy ? "clusterBy names" : "a slice is taken by";
      return `${use} "${key}", which no sample has in its metadata. ${seen.size > 0 ? suggest(key, [...seen]) : "Add it to them, or leave it out."}`;
    },
  };
}
