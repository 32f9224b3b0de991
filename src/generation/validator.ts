import { describeError, errorText } from "../evaluation/errors.ts";
import type { Sample, Untyped } from "../evaluation/sample.ts";
import { preview } from "../values/text.ts";
import type { GeneratorOptions } from "./define-generator.ts";
import type { GenerationSteps } from "./generation-steps.ts";
import { GenerationStopped } from "./generation-stopped.ts";
import type { Flaw } from "./sample-form.ts";

/** "cancelled" when the session stopped before the validator could say. Throws a `GenerationStopped` if the validator is broken. */
export async function runValidator(
  { validate }: GeneratorOptions,
  steps: GenerationSteps,
  sample: Sample,
  accepted: readonly Sample[],
): Promise<Flaw | "cancelled" | undefined> {
  if (!validate) return undefined;
  const result = await steps.validate(() => validate(sample as Untyped, accepted as Untyped));
  if (result.status === "cancelled") return "cancelled";
  const broken = (deed: string, cause?: unknown) =>
    new GenerationStopped("validator", `On the input ${preview(sample.input, 60)}, "validate" ${deed}`, cause);
  if (result.status === "failed") throw broken(`failed: ${errorText(describeError(result.error))}`, result.error);
  const { value } = result;
  if (value === true || value == null) return undefined;
  if (value === false) return { code: "validator", reason: '"validate" returned false.' };
  if (typeof value === "string" && value.trim() !== "") return { code: "validator", reason: value };
  throw broken(`returned ${preview(value, 40)}. It must return a reason to reject a sample, or nothing to accept it.`);
}
