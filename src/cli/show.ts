import type { Command } from "commander";
import { type ReadField, trialsAt } from "../analysis/trials.ts";
import { formatCount } from "../reporters/format.ts";
import { renderTrial, type ShownTrial } from "../reporters/terminal/render-trial.ts";
import { styleFor } from "../reporters/terminal/style.ts";
import { count } from "../values/text.ts";
import { jsonOption } from "./arguments.ts";
import { newCommand } from "./command.ts";
import { EXIT_STATUS } from "./exit-status.ts";
import { tell } from "./output.ts";
import { printAll } from "./reports/print-all.ts";
import { addTrialFlags, type ChosenTrials, chooseTrials } from "./trial-flags.ts";

/** More trials than this, as text, would only flood the terminal. */
const DEFAULT_LIMIT = 1000;

export function define(): Command {
  const command = newCommand("show", "print whole trials of a stored run", [
    "plumbline show latest --failed",
    "plumbline show latest --regressed",
    "plumbline show 3f9a dune emma",
    "plumbline show main --where genre=horror --json",
  ]);
  return addTrialFlags(command).addOption(jsonOption());
}

export async function execute(command: Command): Promise<number> {
  const { json, limit } = command.opts<{ json?: boolean; limit?: number }>();
  const chosen = chooseTrials(command, json ? undefined : DEFAULT_LIMIT);
  await printAll(json ? asJson(chosen) : asText(chosen));
  // On standard error, so that a pipe doesn't hide it.
  if (limit === undefined && chosen.rows.length < chosen.matched)
    tell(`For all ${count(chosen.matched, "trial")}, add --limit ${chosen.matched}, or --json.`);
  return EXIT_STATUS.passed;
}

/** Values keep the log's encoding, since JSON can't hold them all. */
function* asJson(chosen: ChosenTrials): Generator<string> {
  let separator = "";
  yield '{"trials": [';
  for (const trial of shownTrials(chosen, (blobs, field) => blobs.json(field))) {
    yield `${separator}\n${JSON.stringify(trial)}`;
    separator = ",";
  }
  yield "\n]}\n";
}

function* asText(chosen: ChosenTrials): Generator<string> {
  const { run, rows, matched, earlier } = chosen;
  const { header, size } = run.table;
  const style = styleFor(process.stdout);
  for (const trial of shownTrials(chosen)) yield renderTrial(trial, header.repeats, style);
  const heldOut = run.table.rows().filter((row) => run.table.heldOut(row)).length;
  const facts = [
    `${formatCount(matched)} of ${count(size, "trial")} in run ${header.id}`,
    earlier && `against ${earlier.table.header.id}`,
    rows.length < matched && `the first ${formatCount(rows.length)} shown`,
    heldOut > 0 && `${formatCount(heldOut)} held out, and never shown`,
  ];
  yield `${style.colors.dim(facts.filter(Boolean).join(" · "))}\n`;
}

function* shownTrials({ run, failures, rows, earlier }: ChosenTrials, read?: ReadField): Generator<ShownTrial> {
  const trialsBefore =
    earlier &&
    trialsAt(
      earlier.table,
      rows.map((row) => earlier.rows.get(row) as number),
      read,
    );
  let at = 0;
  for (const trial of trialsAt(run.table, rows, read)) {
    const shown: ShownTrial = Object.assign(trial, {
      failed: failures.metricsOf(rows[at++] as number).map(({ name }) => name),
    });
    const before = trialsBefore?.next().value;
    if (before)
      shown.before = { output: before.output, values: before.values, ...(before.error && { error: before.error }) };
    yield shown;
  }
  trialsBefore?.return(undefined);
}
