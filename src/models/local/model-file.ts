import { existsSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { relative, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { checkOptions, rules } from "../../evaluation/check-options.ts";
import { PlumblineError, RefusalError } from "../../evaluation/errors.ts";
import { preview } from "../../values/text.ts";
import type { Peer } from "./peer.ts";

export interface LocalOptions {
  /** The most tokens in one call. Memory grows with it. It never exceeds what the model was trained for. */
  readonly contextSize?: number;
}

/** Checks a factory's arguments, and gives the model's id. A file's is relative, to be the same on every machine. */
export function modelIdOf(who: string, name: string | URL, options: LocalOptions): string {
  checkOptions(who, options, { contextSize: rules.count });
  if (name instanceof URL) return name.protocol === "file:" ? relative(".", fileURLToPath(name)) : name.href;
  if (typeof name === "string" && name.trim() !== "") return name.trim();
  throw new RefusalError(
    `${who} takes a Hugging Face reference, such as "Qwen/Qwen3-4B-GGUF:Q4_K_M", or the path of a GGUF file, and was given ${preview(name)}.`,
    { code: "invalid-model" },
  );
}

const REMOTE = /^(hf:|huggingface:|hf\.co\/|huggingface\.co\/|https?:\/\/)/;
const REPOSITORY = /^\w[\w.-]*\/[\w.-]+(:\w+)?$/;

/** The path of the model's file, which is downloaded first if it is remote and not yet here. */
export async function modelFile(peer: Peer, name: string): Promise<string> {
  const place = locate(name);
  return REMOTE.test(place) ? download(peer, place) : place;
}

/** A remote reference, or the path of a file that exists. */
export function locate(name: string): string {
  if (REMOTE.test(name)) return name;
  const path = resolve(name.replace(/^~(?=[\\/])/, homedir()));
  if (existsSync(path) && statSync(path).isFile()) return path;
  if (REPOSITORY.test(name) && !/\.gguf$/i.test(name) && !existsSync(path)) return `hf:${name}`;
  throw new PlumblineError(
    `There is no file at ${path}. Give the path of a GGUF file, or a Hugging Face reference: owner/repository:quantisation, or hf:owner/repository/file.gguf`,
    { code: "missing-file", data: { path } },
  );
}

/** Progress goes to standard error in whole lines, which suit a CI log and leave `--json` alone. */
function download(peer: Peer, uri: string): Promise<string> {
  let shown = -1;
  const onProgress = ({ totalSize, downloadedSize }: { totalSize: number; downloadedSize: number }) => {
    const percent = Math.floor((10 * downloadedSize) / totalSize) * 10;
    if (!(percent > shown && percent <= 100)) return;
    shown = percent;
    const name = uri.replace(/\?.*|(?<=\/\/)[^/]*@/g, "");
    process.stderr.write(`Downloading ${name}: ${percent}% of ${Math.ceil(totalSize / 1e6)} MB\n`);
  };
  return peer.resolveModelFile(uri, { cli: false, onProgress });
}
