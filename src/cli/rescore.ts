import type { Command } from "commander";
import { RunStore } from "../runlog/store.ts";
import { rescorePlan } from "../runner/rescore.ts";
import { baselineOption, RUN_NAME } from "./arguments.ts";
import { newCommand } from "./command.ts";
import { addRunningFlags, type RunningFlags, runWithProgress } from "./running.ts";
import { addOutcomeFlags, type OutcomeFlags, showOutcome } from "./show-outcome.ts";
import { targetOfRun } from "./targets.ts";

export function define(): Command {
  const command = newCommand("rescore", "measure a run's stored outputs with today's evaluators, calling no subject", [
    "plumbline rescore 3f9a",
    "plumbline rescore latest tags.eval.ts",
  ])
    .argument("<run>", RUN_NAME)
    .argument("[files...]", "where the evaluation is now, if it has moved")
    .addOption(baselineOption())
    .option("--fresh", "ask judges again, even for verdicts that the run has");
  return addOutcomeFlags(addRunningFlags(command));
}

export async function execute(command: Command): Promise<number> {
  const flags = command.opts<RunningFlags & OutcomeFlags & { baseline?: string }>();
  const [name = "", ...files] = command.args;
  const store = new RunStore();
  const log = store.openEnded(name);
  const plan = await rescorePlan(await targetOfRun(log.header, files, flags), log, store, flags.baseline);
  return showOutcome(await runWithProgress([plan], store, flags), flags);
}
