import { statSync } from "node:fs";
import type { Command } from "commander";
import { globSync } from "tinyglobby";
import { Baselines } from "../baselines/baselines.ts";
import type { Definition } from "../evaluation/definition.ts";
import { RefusalError } from "../evaluation/errors.ts";
import type { RunHeader } from "../runlog/format.ts";
import { LogReader } from "../runlog/reader.ts";
import { RunStore } from "../runlog/store.ts";
import { differences } from "../runner/differences.ts";
import { groupShards } from "../runner/group-shards.ts";
import { type Merge, mergeRuns } from "../runner/merge.ts";
import { baselineOption, envFileOption, repeated } from "./arguments.ts";
import { newCommand } from "./command.ts";
import { addOutcomeFlags, type OutcomeFlags, showOutcome } from "./show-outcome.ts";
import { targetOfRun } from "./targets.ts";

type Flags = OutcomeFlags & { envFile?: string[]; baseline?: string; variant?: string[] };

export function define(): Command {
  const command = newCommand("merge", "join the shards of a run, and judge its gates on the whole", [
    "plumbline merge artifacts/",
    "plumbline merge 3f9a 77c1 b204",
  ])
    .argument("<parts...>", "the shards' ids or paths, or folders that hold them")
    .option("--variant <variant>", "merge only this variant (repeatable; default: all must be there)", repeated)
    .addOption(baselineOption())
    .addOption(envFileOption());
  return addOutcomeFlags(command);
}

export async function execute(command: Command): Promise<number> {
  const flags = command.opts<Flags>();
  const store = new RunStore();
  const groups = groupShards(
    command.args.flatMap((name) =>
      statSync(name, { throwIfNoEntry: false })?.isDirectory() ? shardsIn(name) : store.open(name),
    ),
    flags.variant,
  );
  const merges: Merge[] = [];
  const baselines = new Baselines(
    store,
    flags.baseline,
    groups.map(([{ header }]) => header.evaluation),
  );
  for (const shards of groups) {
    const { header } = shards.find((shard) => shard.header.baseline !== undefined) ?? shards[0];
    merges.push({
      shards,
      baseline: baselines.of(header),
      baselineFrom: flags.baseline ?? header.baseline,
      aggregates: await aggregatesOf(header, flags),
    });
  }
  return showOutcome(mergeRuns(merges, store), flags);
}

function shardsIn(folder: string): LogReader[] {
  const logs = globSync("**/*.jsonl", {
    cwd: folder,
    absolute: true,
    dot: true,
    ignore: ["**/node_modules", "**/*.baseline.jsonl"],
  })
    .sort()
    .map((path) => new LogReader(path));
  const shards = logs.filter(({ header }) => header.selection.shard);
  if (shards.length === 0)
    throw new RefusalError(
      `${folder} holds no shard. Each is a file in .plumbline/runs, written by plumbline run --shard I/N.`,
      { code: "cannot-merge" },
    );
  return shards;
}

/** Gates are data in the log, but custom aggregates are code, which must be the code that the shards ran. */
async function aggregatesOf(header: RunHeader, flags: Flags): Promise<Definition["aggregates"]> {
  if (!header.aggregates?.length) return {};
  const { definition, source } = await targetOfRun(header, [], flags);
  const [changed] = differences(header, { ...header, source });
  if (changed)
    throw new RefusalError(
      `The custom aggregates of "${header.evaluation}" can't be computed here: this checkout differs from the shards' in ${changed}.`,
      { code: "cannot-merge" },
    );
  return definition.aggregates;
}
