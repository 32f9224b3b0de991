import { type Paths, sampleFiles } from "../dataset/sample-files.ts";
import { checkOptions, rules } from "../evaluation/check-options.ts";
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
  checkOptions("loadTraces", options, { map: rules.function });
  return sampleFiles("loadTraces", paths, async function* (files) {
    const { sampleRows } = await import("./sample-rows.ts");
    yield* sampleRows(files, options.map);
  });
}
