import { checkOptions, type Rule, rules } from "../evaluation/check-options.ts";
import { PlumblineError } from "../evaluation/errors.ts";
import type { Untyped } from "../evaluation/sample.ts";
import { identityOf } from "../evaluators/judge/panel.ts";
import { ask } from "../models/ask.ts";
import { checkModel, type Model, modelName } from "../models/model.ts";
import { SAMPLING_RULES, type Sampling, samplingIn } from "../models/sampling.ts";
import { fingerprint } from "../values/hash.ts";
import { encodeSettings } from "../values/settings.ts";
import { preview } from "../values/text.ts";
import { questionFor, readMove } from "./simulator-prompt.ts";
import { checkedLines, type Lines, type SimulatedUser } from "./user.ts";

export interface SimulatedUserOptions<Input, Context> extends Sampling {
  readonly model: Model;
  /** Who the user is and what they want, addressed to them: "You want a table for two at 19:00." */
  readonly instructions: string | ((input: Input, context: Context) => string | Promise<string>);
  /** The user's first messages, word for word. The model takes over after them. */
  readonly opening?: Lines<Input, Context> | undefined;
}

const OPTIONS: Record<string, Rule> = {
  model: rules.anything,
  instructions: ["text, or a function that gives it", (value) => typeof value === "function" || rules.text[1](value)],
  opening: rules.function,
  ...SAMPLING_RULES,
};

/**
 * A model that plays the user in a `conversation`. It reads its instructions and what the two have said, and nothing
 * else. Its calls, cost and time aren't the subject's, and a reply of its that can't be used errors the trial.
 *
 * @example
 * simulatedUser({ model, instructions: (input) => input.goal });
 */
export function simulatedUser<Input = Untyped, Context = Untyped>(
  options: SimulatedUserOptions<Input, Context>,
): SimulatedUser<Input, Context> {
  checkOptions("simulatedUser()", options, OPTIONS, ["model", "instructions"]);
  const { model, instructions, opening } = options;
  checkModel(model, "simulatedUser()");
  const sampling = samplingIn(options);
  const identity = [identityOf(model), sampling, questionFor("", [])];
  return {
    stamp: { model: modelName(model), fingerprint: fingerprint([identity, encodeSettings({ instructions, opening })]) },
    async join(input, context) {
      const told: unknown = typeof instructions === "string" ? instructions : await instructions(input, context);
      if (typeof told !== "string" || told.trim() === "")
        throw new PlumblineError(`"instructions" must return text that isn't empty, and returned ${preview(told)}.`, {
          code: "invalid-instructions",
        });
      return {
        lines: opening ? checkedLines('"opening"', await opening(input, context)) : [],
        improvise: (messages) =>
          ask(model, { ...sampling, ...questionFor(told, messages) }, (json) => readMove(json, told, messages)),
        identity: [identity, told],
      };
    },
  };
}
