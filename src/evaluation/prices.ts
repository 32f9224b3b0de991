import { isPlainObject } from "../values/json.ts";
import { preview } from "../values/text.ts";
import { checkOptions, rules } from "./check-options.ts";
import { RefusalError } from "./errors.ts";

export interface Price {
  input: number;
  output: number;
  /** For input that the provider read from its prompt cache. Default: as `input`. */
  cachedInput?: number;
}

/** US dollars per million tokens, by model id or by `provider/model id`. */
export type Prices = Readonly<Record<string, Price>>;

export function checkPrices(prices: unknown): asserts prices is Prices {
  if (!isPlainObject(prices))
    throw new RefusalError(
      `Prices must look like { "my-model": { "input": 0.25, "output": 2 } }, and are ${preview(prices)}.`,
      { code: "bad-option" },
    );
  const fields = { input: rules.amount, output: rules.amount, cachedInput: rules.amount };
  for (const [model, price] of Object.entries(prices))
    checkOptions(`The price of "${model}"`, price, fields, ["input", "output"]);
}
