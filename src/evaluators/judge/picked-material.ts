import type { AnyTrial } from "../../evaluation/trial.ts";
import { encode, type Findings } from "../../values/encode.ts";
import type { Json } from "../../values/json.ts";
import type { Material } from "./material.ts";

/** What a judge read besides, or in place of, a trial's whole input and output. Raters are shown the same. Encoded. */
export type PickedMaterial = {
  input?: Json;
  reference?: Json;
  output?: Json;
  rival?: Json;
};

/** Undefined when the judge read the whole input and output, and nothing else. */
export function pickedMaterial(
  { input, reference, target, rival }: Material & { readonly rival?: unknown },
  trial: AnyTrial,
): PickedMaterial | undefined {
  const parts = Object.entries({
    input: input === trial.input ? undefined : input,
    reference,
    output: target === trial.output ? undefined : target,
    rival,
  }).filter(([, value]) => value !== undefined);
  if (parts.length === 0) return undefined;
  return Object.fromEntries(parts.map(([name, value]) => [name, recordable(value, trial)]));
}

/** Only a trial's own files are stored with its run, so a record must refer to no other. */
function recordable(value: unknown, trial: AnyTrial): Json {
  const picked: Findings = {};
  const encoded = encode(value, picked);
  if (!picked.files) return encoded;
  const own: Findings = {};
  encode([trial.input, trial.output, trial.expected, trial.metadata], own);
  const stored = new Set(own.files?.map(({ hash }) => hash));
  return JSON.parse(JSON.stringify(encoded), (_key, part) =>
    part?.$type === "File" && !stored.has(part.value.hash)
      ? `[a file of type ${part.value.mediaType}, which isn't stored with the run]`
      : part,
  );
}
