import { goodSamples } from "../dataset/load-samples.ts";
import { absolutePath, shownPath } from "../dataset/paths.ts";
import { checkOptions, rules } from "../evaluation/check-options.ts";
import { RefusalError } from "../evaluation/errors.ts";
import type { Sample, SampleFile } from "../evaluation/sample.ts";
import type { TraceSample } from "./trace-sample.ts";

/** A span as `map` is shown it. */
export interface TraceSpan {
  readonly id: string;
  readonly parentId: string | undefined;
  readonly name: string;
  readonly attributes: Readonly<Record<string, unknown>>;
}

export type MapTrace<S> = (sample: TraceSample, spans: readonly TraceSpan[]) => S | undefined | Promise<S | undefined>;

type Paths = string | URL | readonly (string | URL)[];

/** A row's position holds its file's index above this. */
const POSITIONS_PER_FILE = 2 ** 32;

/**
 * The traces in OTLP files, as recorded samples: one for each trace that has a model call. Files of spans and of log
 * records may be given together, as paths or globs. Nothing is read until the samples are needed.
 *
 * `map` turns each into another sample, or leaves it out by returning undefined.
 *
 * @example
 * defineEvaluation({ name: "production", dataset: loadTraces("traces/*.jsonl") })
 *   .evaluators({ path: trajectory({ expect: { disallowed: [{ tool: "refund" }] } }) });
 */
export function loadTraces<S extends Sample>(paths: Paths, options: { readonly map: MapTrace<S> }): SampleFile<S>;
export function loadTraces(paths: Paths, options?: { readonly map?: undefined }): SampleFile<TraceSample>;
export function loadTraces(
  paths: Paths,
  options: { readonly map?: MapTrace<unknown> | undefined } = {},
): SampleFile<unknown> {
  const patterns = [paths].flat().map((path) => absolutePath("loadTraces", path));
  const [first] = patterns;
  if (!first) throw new RefusalError("loadTraces was given no path.", { code: "bad-option" });
  checkOptions("loadTraces", options, { map: rules.function });
  let files = patterns;
  const samples: SampleFile<unknown> = {
    path: first,
    place: (position) =>
      `${shownPath(files[Math.floor(position / POSITIONS_PER_FILE)] ?? first)}:${position % POSITIONS_PER_FILE}`,
    async *rows({ evalFile } = {}) {
      const { findFiles, sampleRows } = await import("./sample-rows.ts");
      files = await findFiles(patterns, evalFile);
      yield* sampleRows(files, options.map, POSITIONS_PER_FILE);
    },
    [Symbol.asyncIterator]: () => goodSamples(samples),
  };
  return samples;
}
