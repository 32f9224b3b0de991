import type { Command } from "commander";
import { exportSamples } from "../explain/export-samples.ts";
import { formatCount } from "../reporters/format.ts";
import { plain } from "../reporters/terminal/plain.ts";
import { count } from "../values/text.ts";
import { jsonOption } from "./arguments.ts";
import { newCommand } from "./command.ts";
import { EXIT_STATUS } from "./exit-status.ts";
import { print, printJson } from "./output.ts";
import { addTrialFlags, chooseTrials } from "./trial-flags.ts";

export function define(): Command {
  const command = newCommand("export", "append a run's samples to a dataset, without repeats", [
    "plumbline export latest --failed --out hard-cases.jsonl",
    "plumbline export 3f9a --where language=de --out german.jsonl",
  ]);
  return addTrialFlags(command).requiredOption("--out <file>", "a .jsonl file to append to").addOption(jsonOption());
}

export async function execute(command: Command): Promise<number> {
  const { out, json } = command.opts<{ out: string; json?: boolean }>();
  const { run, rows } = chooseTrials(command);
  const exported = await exportSamples(run.table, rows, out);
  const { added, skipped, withoutExpected } = exported;
  const sentences = [
    `Added ${count(added, "sample")} to ${plain(out)}.`,
    skipped > 0 && `It already had the input of ${count(skipped, "other")}.`,
    withoutExpected > 0 &&
      `${formatCount(withoutExpected)} of the new ones ${withoutExpected === 1 ? "has" : "have"} no expected value.`,
  ];
  if (json) printJson(exported);
  else print(sentences.filter(Boolean).join(" "));
  return EXIT_STATUS.passed;
}
