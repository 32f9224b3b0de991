import { InvalidArgumentError, Option } from "commander";
import { type Rule, rules } from "../evaluation/check-options.ts";

function numberBy([expected, accepts]: Rule): (text: string) => number {
  return (text) => {
    if (text.trim() === "" || !accepts(Number(text))) throw new InvalidArgumentError(`It must be ${expected}.`);
    return Number(text);
  };
}

export const wholeNumber = numberBy(rules.count);
export const wholeNumberOrZero = numberBy([
  "a whole number, 0 or more",
  (value) => value === 0 || rules.count[1](value),
]);
export const amount = numberBy(rules.amount);
export const dollars = (text: string): number => amount(text.replace(/^\$/, ""));

const MS_PER_UNIT: Readonly<Record<string, number>> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };

/** "500", "500ms", "30s", "5m". */
export function duration(text: string): number {
  const [, number, unit = "ms"] = /^([\d.]+)(ms|s|m|h)?$/.exec(text) ?? [];
  const ms = Number(number) * (MS_PER_UNIT[unit] as number);
  if (!rules.milliseconds[1](ms))
    throw new InvalidArgumentError("It must be milliseconds, or a time such as 30s or 5m.");
  return ms;
}

export function repeated(text: string, earlier: readonly string[] = []): string[] {
  return [...earlier, text];
}

export function keyValue(text: string, earlier: Readonly<Record<string, string>> = {}): Record<string, string> {
  const [, key, value = ""] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
  if (!key) throw new InvalidArgumentError("It must be KEY=VALUE.");
  return { ...earlier, [key]: value };
}

export function shard(text: string): { index: number; count: number } {
  const [index = 0, count = 0] = /^\d{1,4}\/\d{1,4}$/.test(text) ? text.split("/").map(Number) : [];
  if (index < 1 || index > count) throw new InvalidArgumentError("It must be I/N, with I from 1 to N, such as 2/4.");
  return { index, count };
}

/** The help for an argument that names a stored run. */
export const RUN_NAME = `a run's id, id prefix, path or git branch, "previous" or "latest"`;

export const jsonOption = (): Option =>
  new Option("--json", "print one JSON document, and nothing else, on standard output");

/** Node reads `--env-file` wherever it stands, even when it is running npx, and exits 9 if the file is missing. */
export const envFileOption = (): Option =>
  new Option(
    "--dotenv, --env-file <file>",
    "read environment variables from this file, not .env (repeatable)",
  ).argParser(repeated);

export const baselineOption = (): Option =>
  new Option("--baseline <path|git-ref>", "compare with this, not with the baselines beside the eval files").argParser(
    (text) => {
      // An unset variable in a CI script must not mean the working tree's baseline.
      if (text.trim() === "") throw new InvalidArgumentError("It must be a path or a git ref, and is empty.");
      return text;
    },
  );
