import { type Command, Option } from "commander";
import { RefusalError } from "../evaluation/errors.ts";
import { explain } from "../explain/explain.ts";
import { createProgress } from "../reporters/terminal/progress.ts";
import { renderExplanation } from "../reporters/terminal/render-explanation.ts";
import { styleFor } from "../reporters/terminal/style.ts";
import type { Explanation } from "../runlog/explanation.ts";
import { storedExplanation } from "../runlog/explanation-file.ts";
import type { LogReader } from "../runlog/reader.ts";
import { RunStore } from "../runlog/store.ts";
import { jsonOption, RUN_NAME, wholeNumber } from "./arguments.ts";
import { newCommand } from "./command.ts";
import { EXIT_STATUS } from "./exit-status.ts";
import { interruptible } from "./interruption.ts";
import { print, printJson } from "./output.ts";
import { reserveStdout } from "./reserve-stdout.ts";
import { addRunningFlags, executeOptions, type RunningFlags } from "./running.ts";

interface Flags extends RunningFlags {
  model?: string;
  sample?: number;
  labels?: string;
  stored?: boolean;
  json?: boolean;
}

export function define(): Command {
  const command = newCommand("explain", "group a run's failures into kinds", [
    "plumbline explain latest",
    "plumbline explain latest --model model.ts --max-cost 0.5",
  ])
    .argument("<run>", RUN_NAME)
    .option("--model <file>", "have the model that this file exports by default read the failures and name the kinds")
    .addOption(new Option("--stored", "print what a model last found in this run, making no call").conflicts("model"))
    .option("--sample <n>", "the most failures that the model reads (default: 200)", wholeNumber)
    .option("--labels <file>", "where the model finds raters' notes (default: beside the eval file)");
  return addRunningFlags(command).addOption(jsonOption());
}

export async function execute(command: Command): Promise<number> {
  const flags = command.opts<Flags>();
  const [name = ""] = command.args;
  if (flags.model === undefined && (flags.sample ?? flags.labels) !== undefined)
    throw new RefusalError("--sample and --labels go with --model.", { code: "bad-flags" });
  const store = new RunStore();
  const log = store.open(name);
  const explanation =
    flags.model === undefined ? await withoutModel(log, flags) : await withModel(log.path, flags.model, flags);
  // "latest" may mean another run by the time that a printed command is used.
  const runName = log.path === store.pathOf(log.header.id) ? log.header.id : name;
  if (flags.json) printJson(explanation);
  else print(renderExplanation(explanation, runName, styleFor(process.stdout)));
  return explanation.incomplete ? EXIT_STATUS.invalid : EXIT_STATUS.passed;
}

async function withoutModel(log: LogReader, { stored }: Flags): Promise<Explanation> {
  const earlier = storedExplanation(log);
  if (stored && earlier) return earlier;
  if (stored) {
    throw new RefusalError(`No model has explained run ${log.header.id} as it is now. Use --model FILE.`, {
      code: "no-explanation",
    });
  }
  const explanation = await explain(log);
  const note = {
    code: "stored-explanation",
    message: "A model has also named this run's kinds. --stored prints those.",
  };
  return earlier ? { ...explanation, notes: [...explanation.notes, note] } : explanation;
}

async function withModel(path: string, file: string, flags: Flags): Promise<Explanation> {
  if (flags.json) reserveStdout();
  (await import("../project/env.ts")).loadEnv(flags.envFile ?? []);
  const model = await (await import("./load-model.ts")).loadModel(file);
  const { timeoutMs, concurrency, cache, maxCost, prices } = executeOptions(flags);
  const options = { model, sample: flags.sample, labels: flags.labels, timeoutMs, concurrency, cache, maxCost, prices };
  const progress = createProgress(process.stderr, { done: "failures", errored: "unsorted" });
  try {
    return await interruptible((signal) =>
      explain(path, { ...options, signal, onProgress: (state) => progress.update(state) }),
    );
  } finally {
    progress.stop();
  }
}
