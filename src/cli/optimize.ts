import { existsSync, realpathSync, writeFileSync } from "node:fs";
import { relative, resolve } from "node:path";
import type { Command } from "commander";
import { PlumblineError, RefusalError } from "../evaluation/errors.ts";
import type { Model } from "../models/model.ts";
import type { Optimization } from "../optimize/optimization.ts";
import { type Prepared, withOptimizationPlan } from "../optimize/prepare.ts";
import { runOptimization, writeSettings } from "../optimize/run-optimization.ts";
import { sourceOf } from "../project/source.ts";
import { createProgress } from "../reporters/terminal/progress.ts";
import { renderOptimization, renderOptimizationPlan } from "../reporters/terminal/render-optimization.ts";
import { styleFor } from "../reporters/terminal/style.ts";
import { RunStore } from "../runlog/store.ts";
import type { Target } from "../runner/plan.ts";
import { replaceFile } from "../values/replace-file.ts";
import { jsonOption, repeated, wholeNumber } from "./arguments.ts";
import { newCommand } from "./command.ts";
import { EXIT_STATUS } from "./exit-status.ts";
import { interruptible } from "./interruption.ts";
import { loadModel } from "./load-model.ts";
import { print, printJson, tell } from "./output.ts";
import { addRunningFlags, executeOptions, type RunningFlags } from "./running.ts";
import { loadProject, targetsNamed } from "./targets.ts";

interface Flags extends RunningFlags {
  tune: string[];
  metric: string;
  model: string;
  budget: number;
  name?: string;
  variant?: string;
  seed?: string;
  out?: string;
  resume?: boolean;
  dryRun?: boolean;
  json?: boolean;
}

export function define(): Command {
  const command = newCommand("optimize", "search for a better prompt, and test it on held-out samples", [
    "plumbline optimize tickets.eval.ts --tune prompt --metric correct --model model.ts --budget 2000",
  ])
    .argument("<file>", "the eval file")
    .requiredOption("--tune <setting...>", "the variant's text settings to rewrite", repeated)
    .requiredOption("--metric <name>", "the metric to improve; on labelled outputs, its kappa")
    .requiredOption("--model <file>", "have the model that this file exports by default rewrite them")
    .requiredOption("--budget <trials>", "the most trials to run, the held-out ones included", wholeNumber)
    .option("--name <evaluation>", "the evaluation, if the file has several")
    .option("--variant <variant>", "the variant to start from (default: the first)")
    .option("--seed <text>", "repeat the order in which an earlier search took samples")
    .option("--out <file>", "write the winning settings to this new JSON file too")
    .option("--resume", "go on with the evaluation's latest optimisation")
    .option("--dry-run", "check everything and say what the holdout can detect, making no call");
  return addRunningFlags(command).addOption(jsonOption());
}

export async function execute(command: Command): Promise<number> {
  const flags = command.opts<Flags>();
  if (flags.out !== undefined) checkOutFile(flags.out);
  const target = soleTarget(
    targetsNamed(await loadProject(command.args, flags), flags.name ? [flags.name] : undefined),
  );
  const model = await loadModel(flags.model);
  const store = new RunStore();
  return withOptimizationPlan(withoutFilesOf(flags.model, target), store, flags, async (prepared) => {
    const { plan, resumes } = prepared;
    if (flags.dryRun) {
      if (flags.json) printJson({ plan });
      else print(renderOptimizationPlan(plan, styleFor(process.stdout)));
      return EXIT_STATUS.passed;
    }
    process.stderr.write(`${renderOptimizationPlan(plan, styleFor(process.stderr))}\n`);
    if (resumes)
      tell(
        `Optimisation ${resumes.begun.id} ${resumes.result ? "has already ended." : "goes on from where it stopped."}`,
      );
    const found = await optimizeWithProgress(prepared, store, model, flags);
    const settingsFile =
      flags.out === undefined ? found.settingsFile : writeSettings(resolve(flags.out), found.settings);
    if (flags.json) printJson({ ...found, settingsFile });
    else print(renderOptimization(found, relative(".", settingsFile), styleFor(process.stdout)));
    return found.verdict === "breaks-gate" ? EXIT_STATUS.failed : EXIT_STATUS.passed;
  });
}

/** Found out now, since a search may take hours. */
function checkOutFile(path: string): void {
  if (existsSync(path))
    throw new RefusalError(`--out ${path} already exists, and optimize overwrites nothing. Name a new file.`, {
      code: "file-exists",
      data: { path },
    });
  try {
    replaceFile(path, (draft) => {
      writeFileSync(draft, "");
      return false;
    });
  } catch (error) {
    throw new RefusalError(`--out ${path} can't be written: ${(error as Error).message}.`, {
      code: "write-failed",
      data: { path },
    });
  }
}

/** The rewriting model has no part in a trial, so a resume may have another. */
function withoutFilesOf(modelFile: string, target: Target): Target {
  const source = sourceOf(realpathSync(modelFile));
  return { ...target, filesRead: target.filesRead?.only(({ path }) => !Object.hasOwn(source, path)) };
}

function soleTarget(targets: readonly Target[]): Target {
  if (targets.length === 1 && targets[0]) return targets[0];
  const names = targets.map(({ definition }) => definition.name).join(", ");
  throw new RefusalError(`optimize takes one evaluation. Choose with --name from: ${names}.`, { code: "bad-flags" });
}

async function optimizeWithProgress(
  prepared: Prepared,
  store: RunStore,
  model: Model,
  flags: Flags,
): Promise<Optimization> {
  const progress = createProgress(process.stderr);
  const options = { ...executeOptions(flags), model, onProgress: progress.update };
  try {
    return await interruptible((signal) =>
      runOptimization(prepared, store, { ...options, signal }, { ownsProcess: true }),
    );
  } catch (error) {
    if (!PlumblineError.is(error) || error instanceof RefusalError) throw error;
    const { message, code, data } = error;
    throw new PlumblineError(`${message}\nTo go on from here, run the same command with --resume.`, { code, data });
  } finally {
    progress.stop();
  }
}
