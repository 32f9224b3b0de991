import { existsSync } from "node:fs";
import { loadSamples } from "../dataset/load-samples.ts";
import { RefusalError } from "../evaluation/errors.ts";
import type { Sample, SampleRow } from "../evaluation/sample.ts";
import { openDataset } from "../runner/samples/read-dataset.ts";
import { copyData } from "../values/copy.ts";
import { fingerprint } from "../values/hash.ts";
import { count } from "../values/text.ts";
import type { GeneratorOptions } from "./define-generator.ts";
import type { GenerationSteps } from "./generation-steps.ts";
import { GenerationStopped } from "./generation-stopped.ts";
import type { Row, SampleForm } from "./sample-form.ts";
import { runValidator } from "./validator.ts";

const MAX_LISTED = 10;

export interface Seed {
  readonly place: string;
  readonly sample: Sample;
  /** As a model is shown it. */
  readonly row: Row;
}

/** Throws a RefusalError that lists the seeds which the schema or the tools rule out. */
export async function readSeeds({ seeds = [] }: GeneratorOptions, form: SampleForm): Promise<Seed[]> {
  const dataset = await openDataset(seeds, "the generator", undefined);
  const rows: SampleRow<unknown>[] = [];
  await dataset.read((row) => rows.push(copyData(row)));
  const good: Seed[] = [];
  const problems: string[] = [];
  for (const row of rows) {
    const place = dataset.place(row.position);
    const read = "problem" in row ? { reason: row.problem } : await form.read(row.sample);
    if ("reason" in read) problems.push(`${place}: ${read.reason}`);
    else {
      const { id = read.sample.id, metadata } = (row as { sample: Sample }).sample;
      const sample = { ...read.sample, id, metadata: { ...metadata, ...read.sample.metadata } };
      good.push({ place, sample, row: read.row });
    }
  }
  refuseAny(problems, "Fix the seeds, or the schema that they must fit");
  return good;
}

/** A validator that rejects the samples that a person wrote would reject the model's too. */
export async function validateSeeds(
  seeds: readonly Seed[],
  settings: GeneratorOptions,
  steps: GenerationSteps,
): Promise<void> {
  const accepted: Sample[] = [];
  const problems: string[] = [];
  for (const { place, sample } of seeds) {
    const flaw = await runValidator(settings, steps, sample, accepted).catch((error) => {
      throw error instanceof GenerationStopped
        ? new RefusalError(`Seeds, ${place}: ${error.message}`, { code: "bad-dataset", cause: error.cause })
        : error;
    });
    if (flaw === "cancelled") return;
    if (flaw) problems.push(`${place}: ${flaw.reason}`);
    else accepted.push(sample);
  }
  refuseAny(problems, 'Fix the seeds, or "validate", which rejects them');
}

function refuseAny(problems: readonly string[], advice: string): void {
  if (problems.length === 0) return;
  const rest = problems.length > MAX_LISTED ? [`and ${count(problems.length - MAX_LISTED, "more seed")}`] : [];
  const heading = `${count(problems.length, "seed")} can't be used. ${advice}:`;
  throw new RefusalError([heading, ...problems.slice(0, MAX_LISTED), ...rest].join("\n  "), { code: "bad-dataset" });
}

/** The samples already in the output file, less any that are seeds too. */
export async function readEarlier(
  path: string,
  { schema }: GeneratorOptions,
  seeds: readonly Seed[],
): Promise<Sample[]> {
  if (!existsSync(path)) return [];
  const seedInputs = new Set(seeds.map(({ sample }) => fingerprint(sample.input)));
  const earlier: Sample[] = [];
  for await (const sample of loadSamples(path, { schema }) as AsyncIterable<Sample>)
    if (!seedInputs.has(fingerprint(sample.input))) earlier.push({ metadata: {}, ...sample });
  return earlier;
}
