// What `run --pick-best` saves, and how often its pick is more than 2 points behind the dataset's best.

import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { leadOf } from "../src/runner/variant-race.ts";
import { normalTail } from "../src/stats/distributions.ts";
import { mean, Race } from "../src/stats/index.ts";
import { drawNormal, shuffle } from "../src/stats/random.ts";
import { percent, random, times } from "./simulate-support.ts";
import { repoRoot, report } from "./support/measure.ts";

const RUNS = 500;
const TOLERANCE = 0.02;

/** By variant, its score on each sample in the order drawn. */
type Scores = number[][];

/** As on a slow provider, every variant has as many calls in flight as the runner allows. */
function race(scores: Scores): { calls: number; shortfall: number } {
  const size = scores[0]?.length ?? 0;
  const race = new Race({ entrants: scores.length, size, range: [0, 1], tolerance: TOLERANCE });
  const started = scores.map(() => 0);
  while (!race.isSettled) {
    for (const entrant of race.running)
      started[entrant] = Math.max(started[entrant] ?? 0, Math.min(size, race.count(entrant) + Math.ceil(leadOf(race))));
    for (const entrant of race.waitingFor()) race.add(entrant, scores[entrant]?.[race.count(entrant)] as number);
  }
  const means = scores.map((values) => mean(values) as number);
  return { calls: started.reduce((a, b) => a + b), shortfall: Math.max(...means) - (means[race.leader] as number) };
}

function simulate(name: string, draw: (run: number) => Scores, target?: number): void {
  const races = times(RUNS, (run) => race(draw(run)));
  const saving = draw(0).flat().length / (mean(races.map(({ calls }) => calls)) as number);
  report(`${name}: fewer calls`, saving, "x", target ? { atLeast: target } : undefined);
  const wrong = percent(RUNS, (run) => (races[run]?.shortfall ?? 0) > TOLERANCE + 1e-9);
  report("  picks more than 2 points behind", wrong, "%", { atMost: 5 });
}

/** The best variant passes 80%, and all find much the same samples hard. */
function variants(gaps: readonly number[], size: number, run: number): Scores {
  const hardness = times(size, () => drawNormal(random));
  return shuffle(gaps, run).map((gap) =>
    hardness.map((shared) =>
      Number(normalTail(Math.sqrt(0.8) * shared + Math.sqrt(0.2) * drawNormal(random)) < 0.8 - gap / 100),
    ),
  );
}

const FIELDS = [
  [0, 1, 2, 4, 6, 8, 12, 20],
  [0, 0.5, 1, 1.5, 2, 2.5, 3, 4],
  [0, 5, 6, 8, 10, 12, 15, 20],
  [0, 2.5, 2.5, 2.5, 2.5, 2.5, 2.5, 2.5],
];
for (const gaps of FIELDS)
  simulate(
    `Gaps of ${gaps.join(", ")} points, n = 1000`,
    (run) => variants(gaps, 1000, run),
    gaps === FIELDS[0] ? 2.7 : undefined,
  );

const gsm8k = join(repoRoot, "../shared/data/gsm8k/example_model_solutions.jsonl");
if (existsSync(gsm8k)) {
  const rows = readFileSync(gsm8k, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const models = ["6b_finetuning", "6b_verification", "175b_finetuning", "175b_verification"];
  simulate(
    "GSM8K's four models",
    (run) => models.map((model) => shuffle(rows, run).map((row) => Number(row[model].is_correct))),
    10,
  );
} else console.log("Skipped GSM8K: the reference data in ../shared/data is absent.");
