import { type Command, CommanderError } from "commander";
import manifest from "../../package.json" with { type: "json" };
import { RefusalError } from "../evaluation/errors.ts";
import { newCommand, type Subcommand } from "./command.ts";
import { guardEarlyEnd } from "./early-end.ts";
import { EXIT_STATUS } from "./exit-status.ts";
import { flushed, printFailure } from "./output.ts";

/** Each loads only when it is called. */
const SUBCOMMANDS: Readonly<Record<string, () => Promise<Subcommand>>> = {
  run: () => import("./run.ts"),
  init: () => import("./init.ts"),
  list: () => import("./list.ts"),
  rescore: () => import("./rescore.ts"),
  label: () => import("./label.ts"),
  compare: () => import("./compare.ts"),
  baseline: () => import("./baseline.ts"),
  generate: () => import("./generate.ts"),
  report: () => import("./report.ts"),
  explain: () => import("./explain.ts"),
  optimize: () => import("./optimize.ts"),
  show: () => import("./show.ts"),
  export: () => import("./export.ts"),
  view: () => import("./view.ts"),
  merge: () => import("./merge.ts"),
  worker: () => import("./worker.ts"),
  prune: () => import("./prune.ts"),
};

const EXAMPLES = [
  "plumbline init                    write a starter evaluation",
  "plumbline run                     run every *.eval.ts under this folder",
  "plumbline explain latest          what kinds of failure does the last run have?",
  "plumbline compare 3f9a 77c1       is the difference between two runs real?",
  "plumbline view                    open the runs in a browser",
];

async function dispatch(argv: readonly string[]): Promise<number> {
  const [first = ""] = argv;
  if (first === "--watch-child") return (await import("./watch-child.ts")).watchChild();
  const program = newCommand(
    "plumbline",
    "Tells whether an AI feature is good enough, and whether a change made it better.",
    EXAMPLES,
  )
    .version(manifest.version)
    .enablePositionalOptions()
    .addHelpText("after", "\nExit status: 0 passed, 1 a gate failed, 2 invalid, refused or misused.");
  let status = EXIT_STATUS.passed;
  const needed = Object.entries(SUBCOMMANDS).filter(([name]) => name === first || !Object.hasOwn(SUBCOMMANDS, first));
  for (const subcommand of await Promise.all(needed.map(([, load]) => load()))) {
    const command: Command = subcommand.define().action(async () => {
      status = await subcommand.execute(command);
    });
    program.addCommand(command);
  }
  await program.parseAsync(argv, { from: "user" });
  return status;
}

async function statusOf(argv: readonly string[], json: boolean): Promise<number> {
  try {
    return await dispatch(argv);
  } catch (error) {
    if (!(error instanceof CommanderError)) printFailure(error, json);
    else if (error.exitCode === 0) return EXIT_STATUS.passed;
    else if (error.code !== "commander.help")
      printFailure(
        new RefusalError(`${error.message.replace(/^error: /, "")}\nAdd --help to see the usage.`, {
          code: "bad-flags",
        }),
        json,
      );
    return EXIT_STATUS.invalid;
  }
}

async function main(argv: readonly string[]): Promise<void> {
  const json = argv.includes("--json");
  const exit = guardEarlyEnd(json);
  // A reader that has left, such as `head`, is no failure of ours.
  for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});
  const status = await statusOf(argv, json);
  await flushed();
  // Users' code may have left a connection or a timer open.
  exit(status);
}

void main(process.argv.slice(2));
