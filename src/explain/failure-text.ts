// What the model reads of one failure.

import { shorten } from "../analysis/excerpt.ts";
import { reasonsOf } from "../analysis/failures/describe-trial.ts";
import type { Failures } from "../analysis/failures/failures.ts";
import type { MeasuredRun } from "../analysis/measured-run.ts";
import type { RaterNotes } from "../calibration/labels/rater-notes.ts";
import type { Message } from "../evaluation/transcript.ts";
import { fence } from "../evaluators/judge/fence.ts";
import { renderTranscript } from "../models/transcript/render.ts";
import { formatReason } from "../runlog/format-figures.ts";
import type { Json } from "../values/json.ts";
import { clip } from "../values/text.ts";

/** A failure's texts, by heading. */
export interface FailureText {
  readonly row: number;
  readonly input: string;
  readonly expected: string | undefined;
  readonly transcript: string | undefined;
  readonly output: string | undefined;
  readonly checks: string;
  readonly notes: string | undefined;
}

const MAX_FIELD_LENGTH = 100_000;

export function readFailures(
  run: MeasuredRun,
  failures: Failures,
  rows: readonly number[],
  notes: RaterNotes,
): FailureText[] {
  const { blobs } = run.table.log;
  const textOf = (field: Json | undefined) =>
    field === undefined ? undefined : shorten(blobs.value(field), MAX_FIELD_LENGTH);
  return Array.from(run.table.records(rows), (record, at) => {
    const row = rows[at] as number;
    const messages = (blobs.value(record.messages) ?? []) as Message[];
    // One question and its answer say no more than the input and the output.
    const hasSteps = messages.some(
      ({ role }, place) => role === "tool" || (role === "assistant" && place < messages.length - 1),
    );
    const reasons = reasonsOf(run, record, row, failures.metricsOf(row));
    return {
      row,
      input: textOf(record.input) ?? "",
      expected: textOf(record.expected ?? record.trajectory),
      transcript: hasSteps ? transcriptText(messages) : undefined,
      output: textOf(record.output),
      checks: reasons.map(formatReason).join("\n"),
      notes:
        notes
          .of(record)
          .map(({ metric, note }) => `On ${metric}: ${note}`)
          .join("\n") || undefined,
    };
  });
}

/** From the messages alone, since a failed trial's calls and results may not pair up. */
function transcriptText(messages: readonly Message[]): string {
  const toolCalls = messages.flatMap((message, step) =>
    message.role === "assistant" ? (message.toolCalls ?? []).map((call) => ({ ...call, step })) : [],
  );
  return renderTranscript({ messages, toolCalls });
}

/** The failure as fenced sections, each of at most `length` characters, and the transcript of four times that. */
export function renderFailure(
  { input, expected, transcript, output, checks, notes }: FailureText,
  length: number,
): string {
  const sections = { input, expected, transcript, output, "failed-checks": checks, "raters-notes": notes };
  return Object.entries(sections)
    .flatMap(([label, text]) =>
      text === undefined ? [] : fence(label, withoutMiddle(text, label === "transcript" ? 4 * length : length)),
    )
    .join("\n\n");
}

/** An answer's end often matters as much as its start. */
function withoutMiddle(text: string, length: number): string {
  if (text.length <= length) return text;
  const half = Math.floor(length / 2);
  return `${clip(text, half)}\n[cut for length]\n${text.slice(-half).replace(/^[\udc00-\udfff]/, "")}`;
}
