import { shownPath } from "../dataset/paths.ts";
import { positionIn } from "../dataset/sample-files.ts";
import { describeError, errorText, RefusalError } from "../evaluation/errors.ts";
import type { SampleRow } from "../evaluation/sample.ts";
import { count } from "../values/text.ts";
import type { MapTrace, TraceSpan } from "./load-traces.ts";
import { readTraceFiles } from "./read-trace-files.ts";
import type { Trace } from "./trace.ts";
import { traceSample } from "./trace-sample.ts";

/** Every trace with a model call as a sample, and what is wrong with each request that can't be read. */
export async function* sampleRows(
  files: readonly string[],
  map: MapTrace<unknown> | undefined,
): AsyncGenerator<SampleRow<unknown>[]> {
  let [spans, hasModelCall, hasRows] = [0, false, false];
  for await (const batch of readTraceFiles(files)) {
    const rows: SampleRow<unknown>[] = [];
    for (const row of batch) {
      const position = positionIn(row.file, row.position);
      if ("problem" in row) {
        rows.push({ position, problem: row.problem });
        continue;
      }
      spans += row.trace.spans.size;
      try {
        const sample = traceSample(row.id, row.trace);
        hasModelCall ||= sample !== undefined;
        const mapped = sample && map ? await map(sample, spansOf(row.trace)) : sample;
        if (mapped !== undefined) rows.push({ position, sample: mapped });
      } catch (error) {
        rows.push({ position, problem: `The trace ${row.id} gave no sample: ${errorText(describeError(error))}` });
      }
    }
    hasRows ||= rows.length > 0;
    yield rows;
  }
  if (hasModelCall || hasRows) return;
  const advice =
    spans === 0
      ? "There are no spans. Give the files of spans, together with any of log records."
      : `It has ${count(spans, "span")}, and none follows the GenAI conventions, OpenInference or the AI SDK's own. Instrument the model's client.`;
  throw new RefusalError(`No model call is in ${files.slice(0, 3).map(shownPath).join(", ")}. ${advice}`, {
    code: "no-model-calls",
    data: { files, spans },
  });
}

function spansOf(trace: Trace): TraceSpan[] {
  return trace
    .tree()
    .map(({ span: { id, parentId, name, attributes } }) => ({ id, parentId, name, attributes: attributes.toObject() }));
}
