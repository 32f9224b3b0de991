// The library's `optimize` at its defaults, on a `World`.
import { rmSync } from "node:fs";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { definitionOf } from "../../src/evaluation/define-evaluation.ts";
import { defineEvaluation, fail, type ModelRequest, optimize, pass } from "../../src/index.ts";
import { Journal } from "../../src/optimize/journal.ts";
import { DEFAULT_HOLDOUT } from "../../src/optimize/split.ts";
import { checkDataset } from "../../src/runner/samples/check-dataset.ts";
import { isHeldOut } from "../../src/runner/samples/checked-sample.ts";
import { times } from "../simulate-support.ts";
import { scratchFolder } from "../support/measure.ts";
import { type Attempt, HELD_OUT_TICKETS, SEARCH_TICKETS, START, type World } from "./world.ts";

/** A sample is held out by the hash of its input. These inputs are picked so that the last 100 tickets are. */
async function ticketInputs(): Promise<number[]> {
  const offered = times(2 * (SEARCH_TICKETS + HELD_OUT_TICKETS), (input) => ({ input }));
  const evaluation = defineEvaluation({ name: "inputs", dataset: offered, subject: String, holdout: DEFAULT_HOLDOUT });
  const definition = definitionOf(evaluation.evaluators({ any: () => true }));
  const dataset = await checkDataset(definition, {});
  const onSide = (isWanted: boolean): number[] =>
    offered.flatMap(({ input }) => (isHeldOut(dataset.at(input), definition) === isWanted ? input : []));
  return [...onSide(false).slice(0, SEARCH_TICKETS), ...onSide(true).slice(0, HELD_OUT_TICKETS)];
}

const inputs = await ticketInputs();

/** Every trial and every rewrite takes `callMs`. */
export async function optimizeWithPlumbline(world: World, budget: number, callMs = 0): Promise<Attempt> {
  const afterCall = <T>(answer: T): T | Promise<T> => (callMs > 0 ? sleep(callMs, answer) : answer);
  const evaluation = defineEvaluation({
    name: "routing",
    dataset: inputs.map((input) => ({ input })),
    variants: { start: { prompt: START } },
    subject: (input, { variant }) => afterCall(world.passes(variant.prompt, inputs.indexOf(input))),
  }).evaluators({ correct: ({ input, output }) => (output ? pass() : fail(world.feedback(inputs.indexOf(input)))) });
  const model = ({ prompt }: ModelRequest) =>
    afterCall(JSON.stringify({ rationale: "", settings: { prompt: world.rewrite(prompt) } }));
  const dir = scratchFolder();
  const options = { model, tune: ["prompt"], metric: "correct", budget, seed: String(world.seed), dir };
  const { verdict, holdout, settings, settingsFile, plan } = await optimize(evaluation, options);
  const journal = Journal.read(dirname(settingsFile));
  rmSync(dir, { recursive: true });

  const leaders = [...journal.races.values()]
    .filter(({ tookLead }) => tookLead)
    .map(({ trials, candidate }) => ({ trials, prompt: journal.settingsOf(candidate)?.prompt as string }));
  if (world.trials > budget || plan.heldOutSamples !== HELD_OUT_TICKETS) throw new Error("The plan wasn't kept to.");
  if (settings.prompt !== (leaders.at(-1)?.prompt ?? START)) throw new Error("The winner isn't the last leader.");
  return { leaders, reportedGain: holdout.difference as number, claimsGain: verdict === "better" };
}
