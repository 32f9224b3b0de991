import { realpathSync } from "node:fs";
import { type AnyEvaluation, isEvaluation } from "../evaluation/define-evaluation.ts";
import { describeError, errorText, RefusalError } from "../evaluation/errors.ts";
import { hookFetch } from "../models/capture/hook-fetch.ts";
import { projectPath } from "../values/project-path.ts";
import { importFile } from "./import-file.ts";
import { sourceOf } from "./source.ts";

export interface LoadedEvaluation {
  evaluation: AnyEvaluation;
  file: string;
  /** A hash of each project file that `file` imports, itself too, by its path from the working folder. */
  source: Record<string, string>;
}

/**
 * Every evaluation that `files` export: by default, by name or in an array. One that several files export counts
 * once, for the first. A single refusal lists all that is wrong, so that no broken file hides behind a good one.
 *
 * @example
 * const [{ evaluation, source }] = await loadEvaluations(await findEvalFiles([]));
 */
export async function loadEvaluations(files: readonly string[]): Promise<LoadedEvaluation[]> {
  // Before the project makes its clients, since they keep the `fetch` that they find.
  hookFetch();
  const byName = new Map<string, LoadedEvaluation>();
  const problems: string[] = [];
  for (const file of files) {
    try {
      for (const loaded of await loadFile(file)) {
        const { name } = loaded.evaluation;
        const first = byName.get(name) ?? loaded;
        byName.set(name, first);
        if (first.evaluation !== loaded.evaluation) problems.push(sameName(name, first.file, file));
      }
    } catch (error) {
      problems.push((error as Error).message);
    }
  }
  if (problems.length > 0) throw new RefusalError([...new Set(problems)].join("\n"), { code: "load-failed" });
  return [...byName.values()];
}

/** Imports one of the user's files. Any way in which that can go wrong is a refusal with the cause and its place. */
export async function importModule(file: string): Promise<Record<string, unknown>> {
  const { exit } = process;
  let stop: ((why: string) => never) | undefined;
  let onIdle = (): void => {};
  try {
    return await new Promise((resolve, reject) => {
      onIdle = () => reject(new Error("a top-level await never settles"));
      stop = (why) => {
        const error = new Error(why);
        reject(error);
        throw error;
      };
      process.once("beforeExit", onIdle);
      // A module may keep this function for later, when it must exit after all.
      process.exit = (code) => (stop ? stop(`it calls process.exit(${code ?? ""})`) : exit(code));
      importFile(file).then(resolve, reject);
    });
  } catch (cause) {
    throw new RefusalError(`${projectPath(file)} failed to import: ${errorText(describeError(cause))}`, {
      cause,
      code: "load-failed",
      data: { path: file },
    });
  } finally {
    stop = undefined;
    process.off("beforeExit", onIdle);
    process.exit = exit;
  }
}

async function loadFile(file: string): Promise<LoadedEvaluation[]> {
  const exported = Object.values(await importModule(file));
  const evaluations = exported.flat().filter(isEvaluation);
  if (evaluations.length === 0)
    throw new RefusalError(
      `${projectPath(file)} exports no evaluation. Add "export default defineEvaluation({ … })".`,
      { code: "load-failed", data: { path: file } },
    );
  const source = sourceOf(realpathSync(file));
  return evaluations.map((evaluation) => ({ evaluation, file, source }));
}

export function sameName(name: string, first: string, second: string): string {
  const places = [...new Set([first, second].map(projectPath))].join(" and ");
  return `Two evaluations are named "${name}", in ${places}. Rename one; if one is the base of the other, don't export the base.`;
}
