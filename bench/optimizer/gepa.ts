// The real `gepa` package, in a Python process, on the same `World` that plumbline gets.
import { execFileSync, spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { mean } from "../../src/stats/sum.ts";
import { times } from "../simulate-support.ts";
import { repoRoot } from "../support/measure.ts";
import { type Attempt, SEARCH_TICKETS, START, type World } from "./world.ts";

export const GEPA_VERSION = "0.1.4";

export interface GepaSettings {
  /** How many of the search's tickets it validates on. It trains on the rest. */
  readonly validation: number;
  readonly options: object;
}

export const GEPA_DEFAULT: GepaSettings = { validation: 50, options: {} };
/** The best of 18 settings on the scenarios "few" and "many". */
export const GEPA_TUNED: GepaSettings = { validation: 25, options: { reflection_minibatch_size: 8 } };

type Message = { run: { prompt: string; tickets: number[] } } | { rewrite: string } | { best: string };

/** Makes a virtual environment in the user's cache folder, unless that is done. */
function pythonWithGepa(): string {
  const folder = join(process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache"), "plumbline", `gepa-${GEPA_VERSION}`);
  const python = join(folder, "bin/python");
  if (!existsSync(python)) execFileSync("python3", ["-m", "venv", folder], { stdio: "inherit" });
  execFileSync(python, ["-m", "pip", "install", "-qq", `gepa==${GEPA_VERSION}`], { stdio: "inherit" });
  return python;
}

export class Gepa {
  readonly #child = spawn(pythonWithGepa(), [join(repoRoot, "bench/optimizer/run_gepa.py")], {
    stdio: ["pipe", "pipe", "inherit"],
  });
  readonly #lines = createInterface(this.#child.stdout)[Symbol.asyncIterator]();

  /** GEPA runs a little past its budget. What it finds there is left out. */
  async optimize(world: World, budget: number, { validation, options }: GepaSettings): Promise<Attempt> {
    const tickets = times(SEARCH_TICKETS, (ticket) => ticket);
    const training = tickets.slice(0, -validation);
    const bests: { trials: number; prompt: string; score: number }[] = [];
    const run = (prompt: string, batch: readonly number[]) => {
      const scores = batch.map((ticket) => Number(world.passes(prompt, ticket)));
      const score = mean(scores) as number;
      const isValidation = batch.every((ticket) => ticket >= training.length);
      if (isValidation && score > (bests.at(-1)?.score ?? -1)) bests.push({ trials: world.trials, prompt, score });
      return batch.map((ticket, at) => ({
        ticket,
        score: scores[at],
        feedback: scores[at] ? "Right." : world.feedback(ticket),
      }));
    };
    const job = { start: START, training, validation: tickets.slice(-validation), budget, seed: world.seed, options };
    let message = await this.#exchange(job);
    while (!("best" in message))
      message = await this.#exchange(
        "run" in message ? run(message.run.prompt, message.run.tickets) : world.rewrite(message.rewrite),
      );
    if (message.best !== bests.at(-1)?.prompt) throw new Error("GEPA's winner isn't the best that it validated.");
    const leaders = bests.filter(({ trials }) => trials <= budget);
    const reportedGain = Number(leaders.at(-1)?.score) - Number(leaders[0]?.score);
    return { leaders, reportedGain, claimsGain: reportedGain > 0 };
  }

  close(): void {
    this.#child.stdin.end();
  }

  async #exchange(sent: unknown): Promise<Message> {
    this.#child.stdin.write(`${JSON.stringify(sent)}\n`);
    const { done, value } = await this.#lines.next();
    if (done) throw new Error("GEPA's process ended early.");
    return JSON.parse(value) as Message;
  }
}
