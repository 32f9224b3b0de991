// Jobs and files, as they travel between machines.

import { existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { PlumblineError } from "../evaluation/errors.ts";
import type { Blobs } from "../runlog/blobs.ts";
import type { Job } from "../runner/job.ts";
import type { CheckedDataset } from "../runner/samples/checked-dataset.ts";
import type { CheckedSample } from "../runner/samples/checked-sample.ts";
import { FileRef } from "../values/file-ref.ts";
import { replaceFile } from "../values/replace-file.ts";
import type { SerializedFile, SerializedSample, TrialJobData } from "./protocol.ts";

const MAX_FILE_MB = 100;

export function serializeFile({ path, hash, mediaType, size }: FileRef): SerializedFile {
  if (statSync(path).size > MAX_FILE_MB * 1e6)
    throw new PlumblineError(
      `A file is over ${MAX_FILE_MB} MB, too large to send through Redis. Use --shard instead.`,
      {
        code: "file-too-large",
        data: { size },
      },
    );
  return { hash, mediaType, size, base64: readFileSync(path, "base64") };
}

export function deserializeFile(file: SerializedFile, blobs: Blobs): FileRef {
  const path = blobs.locate(file.hash);
  if (!existsSync(path)) replaceFile(path, (partial) => writeFileSync(partial, file.base64, "base64"));
  return new FileRef(path, file);
}

/** `fresh` is the job's sample as the dataset has it. */
export function serializeJob(run: number, { sample, ...job }: Job, fresh: CheckedSample | undefined): TrialJobData {
  const stored = sample.text === fresh?.text ? undefined : serializeSample(sample, fresh);
  return { run, id: sample.id, index: sample.index, ...job, stored };
}

function serializeSample({ text, live }: CheckedSample, fresh: CheckedSample | undefined): SerializedSample {
  const [all, own] = [JSON.parse(text), JSON.parse(fresh?.text ?? "{}")];
  const fromDataset = Object.keys(all).filter((name) => JSON.stringify(all[name]) === JSON.stringify(own[name]));
  const fields = Object.fromEntries(Object.entries(all).filter(([name]) => !fromDataset.includes(name)));
  const json = JSON.stringify(fields);
  // A baseline keeps no files, so one of its outputs may name a file that is gone.
  const files = (live?.files ?? []).filter(({ hash, path }) => json.includes(hash) && existsSync(path));
  return { fromDataset, fields, isLive: Object.keys(live?.fields ?? {}).length > 0, files: files.map(serializeFile) };
}

/** The dataset's fingerprint ignores order, so the worker's copy may have the sample at another index. */
export function ownSample({ id, index }: TrialJobData, dataset: CheckedDataset): CheckedSample {
  return { ...dataset.at(dataset.indexOf(id, index) as number), index };
}

export function deserializeJob(data: TrialJobData, own: CheckedSample, blobs: Blobs): Job {
  const { repeat, earlier, verdicts, evaluators, stored } = data;
  if (!stored) return { sample: own, repeat, earlier, verdicts, evaluators };
  const ownFields = Object.entries(JSON.parse(own.text)).filter(([name]) => stored.fromDataset.includes(name));
  const text = JSON.stringify({ ...Object.fromEntries(ownFields), ...stored.fields });
  const files = [...(own.live?.files ?? []), ...stored.files.map((file) => deserializeFile(file, blobs))];
  const live = { fields: (stored.isLive && own.live?.fields) || {}, files };
  return { sample: { ...own, text, live }, repeat, earlier, verdicts, evaluators };
}
