import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { Command } from "commander";
import { RefusalError } from "../evaluation/errors.ts";
import { isGenerator, type SampleGenerator } from "../generation/define-generator.ts";
import { type GenerateOptions, generateSamples } from "../generation/generate-samples.ts";
import { type Generation, ShortfallError } from "../generation/generation.ts";
import { rejectsPath } from "../generation/output-file.ts";
import { loadEnv } from "../project/env.ts";
import { importModule } from "../project/load.ts";
import { createProgress } from "../reporters/terminal/progress.ts";
import { renderAudit } from "../reporters/terminal/render-audit.ts";
import { styleFor } from "../reporters/terminal/style.ts";
import { jsonOption, wholeNumber } from "./arguments.ts";
import { newCommand } from "./command.ts";
import { EXIT_STATUS } from "./exit-status.ts";
import { interruptible } from "./interruption.ts";
import { print, printJson, tell } from "./output.ts";
import { reserveStdout } from "./reserve-stdout.ts";
import { addRunningFlags, executeOptions, type RunningFlags } from "./running.ts";

interface Flags extends RunningFlags {
  add?: number;
  total?: number;
  out: string;
  json?: boolean;
}

export function define(): Command {
  const command = newCommand("generate", "have a model write more samples, with no repeats", [
    "plumbline generate books.generator.ts --total 100 --out generated.jsonl",
    "plumbline generate books.generator.ts --add 20 --out generated.jsonl --max-cost 1",
  ])
    .argument("<file>", "a file that exports defineGenerator({ … })")
    .option("--add <n>", "make this many new samples", wholeNumber)
    .option("--total <n>", "end with this many, counting the seeds and the rows in --out", wholeNumber)
    .requiredOption("--out <file>", "a .jsonl file to append to; one that exists is continued");
  return addRunningFlags(command).addOption(jsonOption());
}

export async function execute(command: Command): Promise<number> {
  const flags = command.opts<Flags>();
  const { out, json } = flags;
  if ((flags.add === undefined) === (flags.total === undefined))
    throw new RefusalError("Give exactly one of --add N (new samples) and --total N (in the end, seeds included).", {
      code: "bad-option",
    });
  if (json) reserveStdout();
  loadEnv(flags.envFile ?? []);
  const { result, message: error } = await generateWithProgress(await loadGenerator(command.args[0] as string), flags);

  const { audit, coverage } = result;
  const status = error ? "invalid" : "passed";
  const files = { out, rejects: existsSync(rejectsPath(out)) ? rejectsPath(out) : undefined };
  if (json) printJson({ status, error, ...files, coverage, audit });
  else print(renderAudit(result, files, styleFor(process.stdout)));
  const total = audit.total + audit.wanted - audit.added;
  if (error) tell(`\n${error}\nWhat was made is kept. To continue, run the command again with --total ${total}.`);
  return EXIT_STATUS[status];
}

async function loadGenerator(file: string): Promise<SampleGenerator> {
  if (!existsSync(file))
    throw new RefusalError(`There is no file ${file} in ${process.cwd()}.`, { code: "missing-file" });
  const exported = await importModule(resolve(file));
  if (isGenerator(exported.default)) return exported.default;
  const [only, ...others] = new Set(Object.values(exported).filter(isGenerator));
  if (only && others.length === 0) return only;
  throw new RefusalError(
    only
      ? `${file} exports several generators. Make one of them the default export.`
      : `${file} exports no generator. Add "export default defineGenerator({ … })".`,
    { code: "bad-option" },
  );
}

/** A shortfall has a result to show too, so it is returned and not thrown. */
async function generateWithProgress(
  generator: SampleGenerator,
  flags: Flags,
): Promise<{ result: Generation; message?: string }> {
  const progress = createProgress(process.stderr, { done: "added", errored: "rejected" });
  const onProgress: GenerateOptions["onProgress"] = ({ added, wanted, rejected }) =>
    progress.update({ done: added, total: wanted, errored: rejected });
  const options = { ...executeOptions(flags), add: flags.add, total: flags.total, out: flags.out, onProgress };
  try {
    return {
      result: await interruptible((signal) => generateSamples(generator, { ...options, signal } as GenerateOptions)),
    };
  } catch (error) {
    if (error instanceof ShortfallError) return error;
    throw error;
  } finally {
    progress.stop();
  }
}
