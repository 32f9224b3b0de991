import { existsSync } from "node:fs";
import { definitionOf } from "../evaluation/define-evaluation.ts";
import { RefusalError } from "../evaluation/errors.ts";
import { loadEnv } from "../project/env.ts";
import { findEvalFiles } from "../project/find.ts";
import { type LoadedEvaluation, loadEvaluations } from "../project/load.ts";
import type { RunHeader } from "../runlog/format.ts";
import type { Target } from "../runner/plan.ts";
import { type FileNote, type FilesRead, recordFilesRead } from "../values/files-read.ts";
import { suggest } from "../values/text.ts";
import { reserveStdout } from "./reserve-stdout.ts";

interface LoadFlags {
  envFile?: string[];
  json?: boolean;
}

type Loaded = LoadedEvaluation & { readonly filesRead: FilesRead };

/** Loads the evaluations, and from then on records the files that they read. */
export async function loadProject(files: readonly string[], flags: LoadFlags): Promise<Loaded[]> {
  if (flags.json) reserveStdout();
  const recorded = recordFilesRead().files;
  loadEnv(flags.envFile ?? []);
  const loaded = await loadEvaluations(await findEvalFiles(files));
  const allSource = new Set(loaded.flatMap(({ source }) => Object.keys(source)));
  return loaded.map((one) => ({ ...one, filesRead: recorded.only((note) => concerns(note, one, allSource)) }));
}

/**
 * A file counts for each evaluation that imports any of the code that was reading it, since a shared module may keep
 * what it has read. If none does, it counts for all. An imported file is already in some evaluation's source.
 */
function concerns({ path, hash, readers }: FileNote, { source }: LoadedEvaluation, allSource: Set<string>): boolean {
  if (Object.hasOwn(source, path)) return false;
  const known = readers.filter((reader) => allSource.has(reader));
  if (known.length > 0) return known.some((reader) => Object.hasOwn(source, reader));
  return hash === null || !allSource.has(path);
}

/** The evaluations with these names, or all of them. */
export function targetsNamed(loaded: readonly Loaded[], names?: readonly string[]): Target[] {
  const known = loaded.map(({ evaluation }) => evaluation.name);
  const unknown = names?.find((name) => !known.includes(name));
  if (unknown !== undefined)
    throw new RefusalError(`There is no evaluation named "${unknown}". ${suggest(unknown, known)}`, {
      code: "unknown-evaluation",
    });
  return loaded
    .filter(({ evaluation }) => names?.includes(evaluation.name) ?? true)
    .map(({ evaluation, ...origin }) => ({ definition: definitionOf(evaluation), ...origin }));
}

/** Today's form of the evaluation that a stored run is of. It is looked for where it was, unless `files` says. */
export async function targetOfRun(header: RunHeader, files: readonly string[], flags: LoadFlags): Promise<Target> {
  const whereItWas = header.file && /\.eval\.\w+$/.test(header.file) && existsSync(header.file) ? [header.file] : [];
  const loaded = await loadProject(files.length > 0 ? files : whereItWas, flags);
  return targetsNamed(loaded, [header.evaluation])[0] as Target;
}
