import { existsSync } from "node:fs";
import { drawnRow } from "../../calibration/labels/drawn.ts";
import { Blobs } from "../../runlog/blobs.ts";
import { decode } from "../../values/decode.ts";
import { mapEntries } from "../../values/json.ts";
import type { AnySample } from "./sample-fields.ts";

/** A row that `plumbline label` wrote to `file`, with its values as they were in the run. Throws if it was edited. */
export function drawnSample(row: AnySample, file: string | undefined): AnySample {
  const parts = drawnRow(row);
  if (!parts) return row;
  const locate = (hash: string): string => {
    if (!file) throw new Error("holds a file, which lies beside its labels file. Use loadSamples(path) as the dataset");
    const path = new Blobs(file).locate(hash);
    if (!existsSync(path)) throw new Error(`needs the file ${path}. Commit the blobs folder with the labels file`);
    return path;
  };
  // The material is there for raters. The judges pick theirs afresh.
  const { material: _material, ...drawn } = parts.drawn;
  return { ...row, ...mapEntries(parts.values, (json) => decode(json, locate)), drawn };
}
