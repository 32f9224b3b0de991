import { canonicalText } from "../values/hash.ts";
import type { JsonObject } from "../values/json.ts";

/**
 * The name of a sample's cluster: its encoded metadata's value under `clusterBy`. Undefined if it has none, or a blank.
 * 3 and "3" are one cluster, since a table and a JSON file write one id in those two ways.
 */
export function clusterName(metadata: JsonObject | undefined, clusterBy: string | undefined): string | undefined {
  const value = metadata && clusterBy !== undefined && Object.hasOwn(metadata, clusterBy) ? metadata[clusterBy] : null;
  if (value === null || value === undefined || value === "") return undefined;
  return typeof value === "object" ? canonicalText(value) : String(value);
}
