import { describeError, errorText, RefusalError } from "../evaluation/errors.ts";
import { inContext } from "../execution/context.ts";
import { guardProcess } from "../execution/process-guard.ts";
import { Session } from "../execution/session.ts";
import { watchCalls } from "../models/capture/watch-calls.ts";
import { RunStore } from "../runlog/store.ts";
import type { Remark } from "../runlog/summary.ts";
import { redactMessage } from "../values/secrets/redactor.ts";
import { count } from "../values/text.ts";
import { auditOf } from "./audit.ts";
import { Batches } from "./batches.ts";
import type { GeneratorOptions } from "./define-generator.ts";
import { MAX_EMBEDDED } from "./duplicates/paraphrases.ts";
import type { GenerateOptions } from "./generate-samples.ts";
import { type Generation, ShortfallError } from "./generation.ts";
import { GenerationSteps } from "./generation-steps.ts";
import { GenerationStopped } from "./generation-stopped.ts";
import { readEarlier, readSeeds, type Seed, validateSeeds } from "./known-samples.ts";
import { openOutput } from "./output-file.ts";
import { Prompts } from "./prompts.ts";
import { Quotas } from "./quotas.ts";
import { type GenerationJob, SampleFilter } from "./sample-filter.ts";
import { SampleForm } from "./sample-form.ts";

export async function runGeneration(settings: GeneratorOptions, options: GenerateOptions): Promise<Generation> {
  const { out, cache, prices, maxCost, signal } = options;
  const form = new SampleForm(settings);
  const seeds = await readSeeds(settings, form);
  const cacheDir = cache ? new RunStore().cacheFolder : undefined;
  const session = new Session({ cacheDir, prices, maxCost, signal });
  const output = out === undefined ? undefined : openOutput(out);
  const report = (problem: Remark): void => session.stop(problem, { abort: true });
  const stopWatching = watchCalls(session);
  const liftGuard = guardProcess({ session, ownsProcess: false, report });
  try {
    const steps = new GenerationSteps(session, options);
    return await inContext({ session }, () => generate({ settings, form, output, steps }, seeds, options));
  } finally {
    liftGuard();
    stopWatching();
    output?.close();
  }
}

async function generate(
  setup: Omit<GenerationJob, "quotas" | "wanted" | "onChange">,
  written: readonly Seed[],
  options: GenerateOptions,
): Promise<Generation> {
  const { settings, form, output, steps } = setup;
  const seeds = written.map(({ sample }) => sample);
  const earlier = output ? await readEarlier(output.path, settings, written) : [];
  const wanted = howMany(options, seeds.length, earlier.length);
  if (settings.embedder) checkEmbeddable(seeds.length + earlier.length + wanted);
  await validateSeeds(written, settings, steps);

  const quotas = new Quotas(settings.cover ?? {}, seeds, earlier, wanted);
  const onChange = () => options.onProgress?.({ added: samples.length, wanted, rejected: rejected.length });
  const job: GenerationJob = { ...setup, quotas, wanted, onChange };
  const filter = new SampleFilter(job);
  const { samples, rejected } = filter;
  const examples = written.map(({ row }) => row);
  const prompts = new Prompts(settings, form, examples, earlier.length);
  const batches = new Batches(job, filter, prompts);
  onChange();
  const halt = await filter
    .know([...seeds, ...earlier])
    .then(() => batches.run())
    .then(() => undefined, asStopped);

  const coverage = quotas.all
    .filter(({ cell }) => Object.keys(cell).length > 0)
    .map(({ cell, count, added, target }) => ({ cell, count, added, target }));
  const spent = { batches: batches.tally, usage: steps.usage, seedsShown: prompts.shown.size };
  const audit = auditOf({ settings, seeds, earlier, samples, rejected, wanted, notes: output?.notes ?? [], ...spent });
  const result = { samples, rejected, coverage, audit };
  if (samples.length === wanted && !halt) return result;
  const why = halt ?? steps.session.stopped ?? batches.whyShort;
  throw new ShortfallError(explain(why, result, batches.failure), result, halt?.cause ?? batches.failure);
}

function howMany({ add, total }: GenerateOptions, seeds: number, rows: number): number {
  if (add !== undefined) return add;
  if (total > seeds + rows) return total - seeds - rows;
  const held = [seeds > 0 && count(seeds, "seed"), rows > 0 && `${count(rows, "row")} in the output file`];
  throw new RefusalError(
    `A total of ${count(total, "sample")} is already met by ${held.filter(Boolean).join(" and ")}. Raise the total, or ask to add a number.`,
    { code: "bad-option" },
  );
}

function checkEmbeddable(total: number): void {
  if (total > MAX_EMBEDDED)
    throw new RefusalError(
      `This would make a set of ${count(total, "sample")}, and with an "embedder" the limit is ${count(MAX_EMBEDDED, "sample")}. Ask for fewer, or leave out the embedder: wording is still checked.`,
      { code: "too-large" },
    );
}

/** Whatever goes wrong, such as a full disk, the samples that were paid for are handed over. */
function asStopped(error: unknown): GenerationStopped {
  return error instanceof GenerationStopped
    ? error
    : new GenerationStopped("error", errorText(describeError(error)), error);
}

function explain({ code, message }: Remark, { audit }: Generation, failure: unknown): Remark {
  const rejects = audit.rejected.map(
    ({ code, count, reasons: [top] }) => `${count} ${code}${top ? ` (${JSON.stringify(top.value)})` : ""}`,
  );
  const lines = [
    `Made ${audit.added} of ${count(audit.wanted, "sample")}. ${code === "interrupted" ? "It was interrupted." : message}`,
    rejects.length > 0 && `Rejected: ${rejects.join(", ")}.`,
    audit.batches.failed > 0 &&
      code !== "model-unavailable" &&
      `${count(audit.batches.failed, "batch", "batches")} failed, the last with: ${errorText(describeError(failure))}`,
  ];
  return { code, message: redactMessage(lines.filter(Boolean).join("\n")) };
}
