import { existsSync } from "node:fs";
import { checkedDrawn, ENCODED_FIELDS } from "../../calibration/labels/drawn.ts";
import { Blobs } from "../../runlog/blobs.ts";
import { decode } from "../../values/decode.ts";
import type { Json } from "../../values/json.ts";
import type { AnySample } from "./sample-fields.ts";

/** A row that `plumbline label` wrote to `file`, with its values as they were in the run. Throws if it was edited. */
export function drawnSample(row: AnySample, file: string | undefined): AnySample {
  if (!checkedDrawn(row)) return row;
  const locate = (hash: string): string => {
    if (!file) throw new Error("holds a file, which lies beside its labels file. Use loadSamples(path) as the dataset");
    const path = new Blobs(file).locate(hash);
    if (!existsSync(path)) throw new Error(`needs the file ${path}. Commit the blobs folder with the labels file`);
    return path;
  };
  const sample: Record<string, unknown> = { ...row };
  for (const field of ENCODED_FIELDS) sample[field] = decode(row[field] as Json | undefined, locate);
  return sample as unknown as AnySample;
}
