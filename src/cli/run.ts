import { type Command, Option } from "commander";
import type { LoadedEvaluation } from "../project/load.ts";
import { RunStore } from "../runlog/store.ts";
import type { RunSummary } from "../runlog/summary.ts";
import type { RunPlan } from "../runner/plan.ts";
import { withPlans } from "../runner/prepare.ts";
import { asOneCommand } from "../runner/resume/runs-to-resume.ts";
import { baselineOption, keyValue, repeated, shard, wholeNumber } from "./arguments.ts";
import { newCommand } from "./command.ts";
import { EXIT_STATUS } from "./exit-status.ts";
import { printFailure, tell } from "./output.ts";
import { addQueueFlags, type QueueFlags, withQueueIfAsked } from "./queue-flags.ts";
import { addRunningFlags, type RunningFlags, runWithProgress } from "./running.ts";
import { addOutcomeFlags, type OutcomeFlags, showOutcome } from "./show-outcome.ts";
import { loadProject, targetsNamed } from "./targets.ts";
import { withoutUnchangedCalibrations } from "./unchanged-calibrations.ts";

interface Flags extends RunningFlags, QueueFlags, OutcomeFlags {
  name?: string[];
  variant?: string[];
  limit?: number;
  id?: string[];
  failed?: string | true;
  where?: string[];
  repeats?: number;
  info?: Record<string, string>;
  shard?: { index: number; count: number };
  resume?: boolean;
  baseline?: string;
  stopEarly?: boolean;
  pickBest?: string;
  seed?: string;
  dryRun?: boolean;
  showPrompts?: boolean;
  watch?: boolean;
  fresh?: boolean;
}

interface Hooks {
  /** Show each run's change against the one before it. */
  previous?: boolean;
  loaded?(evaluations: LoadedEvaluation[]): void;
}

interface Result {
  exitCode: number;
  runs: RunSummary[];
}

export function define(): Command {
  const command = newCommand("run", "run evaluations, each under every variant", [
    "plumbline run",
    "plumbline run tags.eval.ts --variant candidate --limit 20",
    "plumbline run --info build=1042 --json > result.json",
    "plumbline run tags.eval.ts --failed --repeats 5",
    "plumbline run --resume",
  ])
    .argument("[files...]", "eval files, folders or globs (default: **/*.eval.{ts,tsx,mts,js,mjs})")
    .option("--name <evaluation>", "run only this evaluation (repeatable)", repeated)
    .option("--variant <variant>", "run only this variant (repeatable)", repeated)
    .option("--limit <n>", "run only the first n samples", wholeNumber)
    .option("--id <id>", "run only this sample (repeatable)", repeated)
    .addOption(
      new Option("--failed [run]", "run only the samples that failed in that run (default: the latest)").conflicts(
        "id",
      ),
    )
    .option("--where <key=value>", "run only the samples with this metadata (repeatable)", repeated)
    .option("--repeats <n>", "call the subject this many times on each sample", wholeNumber)
    .option("--info <key=value>", "store a label with the run (repeatable)", keyValue)
    .addOption(baselineOption())
    .option("--stop-early", "take samples in random order, and stop once every gate is settled")
    .addOption(
      new Option("--pick-best <metric>", "race the variants, and stop paying for those that can't win").conflicts([
        "stopEarly",
        "shard",
      ]),
    )
    .option("--seed <text>", "repeat the order of an earlier --stop-early or --pick-best")
    .option("--fresh", "ask judges again, even in a calibration that is unchanged")
    .option("--dry-run", "check everything and count the calls, making none")
    .option("--show-prompts", "print what each judge reads, for one trial")
    .option("--watch", "rerun what changes")
    .option("--resume", "finish this command, if it was interrupted or left a run invalid")
    .option("--shard <i/n>", "run one part of the dataset, for plumbline merge", shard);
  return addOutcomeFlags(addRunningFlags(addQueueFlags(command)));
}

export async function execute(command: Command): Promise<number> {
  const flags = command.opts<Flags>();
  if (!flags.watch) return (await runFiles(command.args, flags)).exitCode;
  const { watch } = await import("./watch.ts");
  const argv = process.argv.slice(3).filter((argument) => argument !== "--watch" && !command.args.includes(argument));
  return watch(command.args, argv);
}

/** One `plumbline run`, for watch mode. A refusal is printed, not thrown. */
export async function runCommand(argv: readonly string[], hooks: Hooks = {}): Promise<Result> {
  const command = define().parse(argv, { from: "user" });
  const flags = command.opts<Flags>();
  try {
    return await runFiles(command.args, flags, hooks);
  } catch (error) {
    printFailure(error, flags.json ?? false);
    return { exitCode: EXIT_STATUS.invalid, runs: [] };
  }
}

async function runFiles(files: readonly string[], flags: Flags, hooks: Hooks = {}): Promise<Result> {
  const loaded = await loadProject(files, flags);
  hooks.loaded?.(loaded);
  const store = new RunStore();
  const options = {
    ...flags,
    variants: flags.variant,
    ids: flags.id,
    previous: hooks.previous,
    whenLeftOut: tell,
  };
  return withQueueIfAsked(flags, store, (onQueue) =>
    withPlans(targetsNamed(loaded, flags.name), store, options, async (planned) => {
      const { plans, unchanged } = withoutUnchangedCalibrations(planned, files, flags);
      if (flags.dryRun) return { exitCode: await (await import("./dry-run.ts")).showDryRun(plans, flags), runs: [] };
      for (const plan of plans.flatMap(({ runs }) => runs)) if (plan.resumes) tell(resuming(plan));
      const outcome = await runWithProgress(asOneCommand(plans), store, flags, onQueue);
      if (flags.showPrompts) (await import("./show-prompts.ts")).showStoredPrompts(outcome.runs, flags);
      const exitCode = await showOutcome({ ...outcome, unchanged }, flags);
      if (outcome.runs.some(({ problems }) => problems.some(({ code }) => code === "interrupted")))
        tell("To go on from here, run the same command with --resume.");
      return { exitCode, runs: [...outcome.runs] };
    }),
  );
}

function resuming({ header: { id, evaluation, variant, selection, repeats }, jobCount }: RunPlan): string {
  return `Resuming run ${id} of "${evaluation}" (${variant}): ${jobCount} of ${selection.samples * repeats} trials to go.`;
}
