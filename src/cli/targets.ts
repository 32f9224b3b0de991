import { existsSync } from "node:fs";
import { definitionOf } from "../evaluation/define-evaluation.ts";
import { RefusalError } from "../evaluation/errors.ts";
import { loadEnv } from "../project/env.ts";
import { findEvalFiles } from "../project/find.ts";
import { type LoadedEvaluation, loadEvaluations } from "../project/load.ts";
import type { RunHeader } from "../runlog/format.ts";
import type { Target } from "../runner/plan.ts";
import { suggest } from "../values/text.ts";
import { reserveStdout } from "./reserve-stdout.ts";

interface LoadFlags {
  envFile?: string[];
  json?: boolean;
}

export async function loadProject(files: readonly string[], flags: LoadFlags): Promise<LoadedEvaluation[]> {
  if (flags.json) reserveStdout();
  loadEnv(flags.envFile ?? []);
  return loadEvaluations(await findEvalFiles(files));
}

/** The evaluations with these names, or all of them. */
export function targetsNamed(loaded: readonly LoadedEvaluation[], names?: readonly string[]): Target[] {
  const known = loaded.map(({ evaluation }) => evaluation.name);
  const unknown = names?.find((name) => !known.includes(name));
  if (unknown !== undefined)
    throw new RefusalError(`There is no evaluation named "${unknown}". ${suggest(unknown, known)}`, {
      code: "unknown-evaluation",
    });
  return loaded
    .filter(({ evaluation }) => names?.includes(evaluation.name) ?? true)
    .map(({ evaluation, file, source }) => ({ definition: definitionOf(evaluation), file, source }));
}

/** Today's form of the evaluation that a stored run is of. It is looked for where it was, unless `files` says. */
export async function targetOfRun(header: RunHeader, files: readonly string[], flags: LoadFlags): Promise<Target> {
  const whereItWas = header.file && /\.eval\.\w+$/.test(header.file) && existsSync(header.file) ? [header.file] : [];
  const loaded = await loadProject(files.length > 0 ? files : whereItWas, flags);
  return targetsNamed(loaded, [header.evaluation])[0] as Target;
}
