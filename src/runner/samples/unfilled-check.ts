import { type DatasetCheck, declarationOf } from "../../evaluation/declaration.ts";
import type { Definition } from "../../evaluation/definition.ts";
import { sliceKeysOf } from "../../evaluation/gate.ts";
import type { Sample } from "../../evaluation/sample.ts";
import { isPlainObject } from "../../values/json.ts";

/**
 * Refuses a field that is written on every sample and filled on none, as a misspelt column in a map leaves it.
 * One empty field of an input among others may just be optional, and is let through.
 */
export function unfilledCheck({ evaluators, sliceBy, gates }: Definition): DatasetCheck {
  const suspects = new Map<string, (sample: Sample) => boolean>([["input", ({ input }) => isBlank(input)]]);
  // Judges and ready-made evaluators check for what they need.
  if (Object.values(evaluators).some((evaluator) => !declarationOf(evaluator)))
    suspects.set("expected", (sample) => "expected" in sample && isBlank(sample.expected));
  for (const key of sliceKeysOf(sliceBy, gates))
    suspects.set(`metadata.${key}`, ({ metadata }) => key in Object(metadata) && Object(metadata)[key] === undefined);
  return {
    sample(sample) {
      for (const [field, isUnfilled] of suspects) if (!isUnfilled(sample)) suspects.delete(field);
      return undefined;
    },
    end() {
      const [field] = suspects.keys();
      return (
        field &&
        `"${field}" holds only undefined, on every sample. Check the spelling of what it is read from, or leave it out.`
      );
    },
  };
}

function isBlank(value: unknown): boolean {
  const parts = isPlainObject(value) ? Object.values(value) : [value];
  return parts.length > 0 && parts.every((part) => part === undefined);
}
