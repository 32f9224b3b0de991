import { lstatSync } from "node:fs";
import type { Blobs } from "../../runlog/blobs.ts";
import { leavesIn, type TrialValues } from "../shared/trial-text.ts";

export interface StoredFile {
  readonly hash: string;
  readonly path: string;
  readonly size: number;
  /** A type that a browser plays or draws, or else one that it only saves. */
  readonly mediaType: string;
}

export const DOWNLOAD = "application/octet-stream";

/** The files that a trial refers to. A link is passed over, since it could lead out of the folder. */
export function* filesIn(trial: TrialValues, blobs: Blobs): Generator<StoredFile> {
  for (const leaf of leavesIn(trial)) {
    if (leaf.kind !== "file") continue;
    const { hash, mediaType } = leaf.file;
    const path = blobs.locate(hash);
    const file = lstatSync(path, { throwIfNoEntry: false });
    const isMedia = /^(image|audio|video)\/[\w.+-]+$/.test(mediaType);
    if (file?.isFile()) yield { hash, path, size: file.size, mediaType: isMedia ? mediaType : DOWNLOAD };
  }
}
