import { inspect } from "node:util";
import type { MeasurementResult } from "../../analysis/measurement-result.ts";
import type { TrialResult } from "../../analysis/trials.ts";
import { messagesByTurn, outputBesidesTurns } from "../../evaluation/conversation.ts";
import { culpritOf } from "../../evaluation/culprit.ts";
import { type ErrorRecord, errorText } from "../../evaluation/errors.ts";
import { callsOf, type Message } from "../../evaluation/transcript.ts";
import { isFileRef } from "../../values/file-ref.ts";
import { formatDuration, formatNumber, formatRepeat, usageParts } from "../format.ts";
import { formatEnding } from "../format-conversations.ts";
import { plain, plainLine } from "./plain.ts";
import type { Style } from "./style.ts";

const LABEL_WIDTH = "expected  ".length;
const MARGIN = `\n${" ".repeat(LABEL_WIDTH + 2)}`;
const WHOLE = { depth: null, maxArrayLength: null, maxStringLength: null };

/** A trial as `show` prints it. */
export interface ShownTrial extends TrialResult {
  /** The metrics that count against it. */
  failed: string[];
  /** With `--regressed`, the same trial in the earlier run. */
  before?: Pick<TrialResult, "output" | "error" | "values">;
}

/** One whole trial, and a blank line. Nothing is cut, and lines aren't wrapped, so that texts can be copied. */
export function renderTrial(trial: ShownTrial, repeats: number, style: Style): string {
  const { cyan, dim, red } = style.colors;
  const { before, error, turns, messages = [] } = trial;
  const field = (label: string, text: string): string =>
    `  ${dim(label.padEnd(LABEL_WIDTH))}${plain(text).replaceAll("\n", MARGIN) || dim("(empty)")}\n`;
  const value = (label: string, shown: unknown): string =>
    shown === undefined ? "" : field(label, textOf(shown, style));
  const said = (list: readonly Message[]): string =>
    list.flatMap((message) => linesOf(message, style).map(([role, text]) => field(role, text))).join("");
  const measurements = error ? [] : Object.entries(trial.measurements);
  const spent = [
    ...(trial.durationMs === undefined ? [] : [formatDuration(trial.durationMs)]),
    ...(trial.usage?.calls ? usageParts(trial.usage) : []),
  ];
  return [
    `${cyan(plainLine(trial.id))}${repeats > 1 ? dim(`  ${formatRepeat(trial.repeat, repeats)}`) : ""}\n`,
    value("input", trial.input),
    value("expected", trial.expected),
    Object.keys(trial.metadata).length > 0 ? value("metadata", trial.metadata) : "",
    ...(turns
      ? messagesByTurn(turns, messages).map((turn, at) => `  ${dim(`turn ${at + 1}`)}\n${said(turn)}`)
      : [said(messages)]),
    turns ? field("ended", formatEnding(trial.ended)) : "",
    before ? value("before", before.error ? `errored: ${errorText(before.error)}` : before.output) : "",
    value(before ? "after" : "output", turns && !before ? outputBesidesTurns(trial.output) : trial.output),
    value("labels", trial.labels),
    spent.length > 0 ? field("took", spent.join(" · ")) : "",
    error ? `  ${red("✗")} the ${culpritOf(error)} errored: ${continued(errorDetail(error))}\n` : "",
    ...measurements.map(([name, result]) => measurementLine(trial, name, result, style)),
    "\n",
  ].join("");
}

function measurementLine(trial: ShownTrial, name: string, result: MeasurementResult, style: Style): string {
  const { red, dim } = style.colors;
  const { status, value, rationale, details, error } = result;
  const earlier = trial.before?.values[name];
  const hasMoved = earlier !== undefined && earlier !== null && earlier !== trial.values[name];
  const was = hasMoved ? ` (was ${readingOf(typeof value === "boolean" ? earlier === 1 : earlier)})` : "";
  const why = error ? errorDetail(error) : rationale;
  const text = `${name} ${status === "scored" ? readingOf(value) : status}${was}${why ? `: ${why}` : ""}`;
  const mark = trial.failed.includes(name) ? red("✗") : dim("•");
  // What a judge read repeats the trial, and would bury it. `--json` and the viewer have it.
  const { prompt: _prompt, material: _material, ...evidence } = details ?? {};
  return `  ${mark} ${continued(Object.keys(evidence).length > 0 ? `${text}\n${textOf(evidence, style)}` : text)}\n`;
}

const readingOf = (value: MeasurementResult["value"]): string =>
  typeof value === "number" ? formatNumber(value, 4) : String(value);

const continued = (text: string): string => plain(text).replaceAll("\n", "\n    ");

function errorDetail(error: ErrorRecord): string {
  return errorText(error) + (error.reply === undefined ? "" : `\nThe model's reply: ${error.reply}`);
}

const NOT_RECORDED = "(not recorded)";

function linesOf(message: Message, style: Style): [role: string, text: string][] {
  if (message.role === "tool")
    return [[message.isError ? "error" : "result", message.unknown ? NOT_RECORDED : textOf(message.result, style)]];
  const calls = callsOf(message).map(({ name, args, invalidArgs, unknown }): [string, string] => [
    "calls",
    unknown ? `${name} ${NOT_RECORDED}` : `${name}(${textOf(invalidArgs ?? args, style)})`,
  ]);
  const text = message.unknown?.includes("text") ? NOT_RECORDED : message.text;
  return text === "" && calls.length > 0 ? calls : [[message.role, text], ...calls];
}

function textOf(value: unknown, { width }: Style): string {
  if (typeof value === "string") return value;
  if (isFileRef(value)) return `[${value.mediaType} file at ${value.path}]`;
  return inspect(value, { ...WHOLE, breakLength: width - MARGIN.length });
}
