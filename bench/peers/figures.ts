import { median, type Target } from "../support/measure.ts";
import { type Provider, withServer } from "../support/server.ts";
import type { Contender, Tuning, WorkName } from "./contenders.ts";
import { createProject, type Outcome } from "./project.ts";

/** Enough that a peer which sends more than the server takes loses nothing. */
export const TUNED_RETRIES = 20;

export interface Plan {
  contender: Contender;
  tuning?: Tuning | undefined;
  /** Fewer samples than the work has, for a contender that would take minutes. */
  timedOn?: number | undefined;
  rounds?: number;
  /** The project has already made one such run against the same server. */
  seenBefore?: boolean;
}

export interface Figure extends Plan, Outcome {
  label: string;
}

const labelOf = ({ contender, tuning, seenBefore }: Plan): string =>
  tuning
    ? `${contender.name} tuned to ${tuning.concurrency}`
    : `${contender.name}${seenBefore ? ", server seen before" : ""}`;

/** The median time and memory of a plan's runs, and the most samples that any of them lost. */
export function summarize(plan: Plan, outcomes: Outcome[]): Figure {
  return {
    ...plan,
    label: labelOf(plan),
    ms: median(outcomes.map(({ ms }) => ms)),
    mb: median(outcomes.map(({ mb }) => mb)),
    lost: Math.max(...outcomes.map(({ lost }) => lost)),
  };
}

/**
 * Times a plan after a run of one instant sample, which warms its caches. Where it is timed on fewer samples, the time
 * beyond its start-up is scaled in proportion, which flatters a contender that slows down as it goes.
 */
async function measure(plan: Plan, work: WorkName, samples: number, provider?: Provider): Promise<Figure> {
  const { contender, tuning, timedOn, seenBefore, rounds = 1 } = plan;
  const run = createProject(contender, work, tuning);
  // Each server has a port of its own, so nothing that a contender learnt of another applies to it.
  const runAt = async (at: Provider | undefined, count: number, times: number): Promise<Outcome[]> => {
    const all = (server?: Parameters<typeof run>[1]) => Array.from({ length: times }, () => run(count, server));
    return at ? withServer(at, count, (url) => all({ ...at, url })) : all();
  };
  const starts = await runAt(provider && { ...provider, meanMs: 0 }, 1, timedOn ? 2 : 1);
  const outcomes = await runAt(provider, timedOn ?? samples, seenBefore ? rounds + 1 : rounds);
  const figure = summarize(plan, outcomes.slice(-rounds));
  if (!timedOn || figure.lost > 0) return figure;
  const startMs = Math.min(...starts.map(({ ms }) => ms));
  if (figure.ms <= startMs) throw new Error(`${timedOn} samples took no longer than one: the machine is too busy.`);
  return { ...figure, ms: startMs + ((figure.ms - startMs) * samples) / timedOn };
}

export function printFigure({ label, contender, ms, mb, lost, timedOn }: Figure): void {
  const notes = [
    `store: ${contender.store ?? "none"}`,
    timedOn && `ran ${timedOn} samples${lost > 0 ? "" : ", time scaled up"}`,
    lost > 0 && `LOST ${lost}`,
  ];
  const cells = `${(ms / 1000).toFixed(2).padStart(9)} s${mb.toFixed(0).padStart(7)} MB`;
  console.log(`  ${label.padEnd(42)}${cells}   ${notes.filter(Boolean).join("; ")}`);
}

/** Measures and prints each plan. One that breaks is left out, and fails the benchmark once the rest have run. */
export async function measureAll(
  plans: Plan[],
  work: WorkName,
  samples: number,
  provider?: Provider,
): Promise<Figure[]> {
  const figures: Figure[] = [];
  for (const plan of plans) {
    try {
      const figure = await measure(plan, work, samples, provider);
      printFigure(figure);
      figures.push(figure);
    } catch (error) {
      console.error(`  ${labelOf(plan)} has NO RESULT.`, error);
      process.exitCode = 1;
    }
  }
  return figures;
}

/** The figure with the least of `cost`, among those that lost no sample. */
export function best(figures: Figure[], cost: "ms" | "mb" = "ms"): Figure {
  const [least] = figures.filter(({ lost }) => lost === 0).sort((a, b) => a[cost] - b[cost]);
  if (!least) throw new Error("One side of a comparison has no run that finished with every sample.");
  return least;
}

/** One row of the table of targets. */
export type Row = [what: string, ratio: number, target?: Target];
