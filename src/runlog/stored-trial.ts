// What can be known of a trial from its line alone.

import { contentHash, shortHash } from "../values/hash.ts";
import { type Blobs, isStored } from "./blobs.ts";
import type { TrialRecord } from "./format.ts";
import type { LogReader } from "./reader.ts";
import { redactedFields } from "./redact-trial.ts";

/** Whether some JSON has the tag of a value that decodes to a stand-in. */
export function hasStandIn(json: string): boolean {
  return /"\$type":"(?:Live|Instance|Error)"/.test(json);
}

/** Known even for a baseline's held-out trial. Undefined when there is no output, or the line can't hold it whole. */
export function outputHashOf(trial: TrialRecord, log: LogReader): string | undefined {
  const { output, outputHash } = trial;
  const isWhole = output !== undefined && !hasStandIn(JSON.stringify(log.blobs.json(output)));
  if (!isWhole || redactedFields(trial, log).includes("output")) return outputHash;
  return (isStored(output) ? output.value.hash : contentHash(JSON.stringify(output))).slice(0, 16);
}

/** It leaves out the ids of tool calls, which are new in each run. Undefined when it isn't known. */
export function transcriptHashOf(trial: TrialRecord, blobs: Blobs): string | undefined {
  const messages = blobs.json(trial.messages) as { toolCalls?: object[] }[] | undefined;
  if (!Array.isArray(messages)) return trial.transcriptHash;
  const withoutIds = messages.map(({ toolCalls, ...message }) => ({
    ...message,
    callId: undefined,
    toolCalls: Array.isArray(toolCalls) ? toolCalls.map((call) => ({ ...call, id: undefined })) : toolCalls,
  }));
  return shortHash(JSON.stringify(withoutIds));
}
