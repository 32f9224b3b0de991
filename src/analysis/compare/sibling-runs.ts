import { readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { PlumblineError } from "../../evaluation/errors.ts";
import type { RunHeader } from "../../runlog/format.ts";
import { LogReader } from "../../runlog/reader.ts";
import { RunTable } from "../run-table.ts";
import { whyNotCompare } from "./why-not-compare.ts";

/** Whether two runs are variants that one command ran side by side. */
export function areSiblings(a: RunHeader, b: RunHeader): boolean {
  const isSameCommand = a.startedAt === b.startedAt && !a.isBaseline && !b.isBaseline;
  return isSameCommand && a.evaluation === b.evaluation && a.variant !== b.variant;
}

/**
 * The variants that were run beside the first of `tables` and aren't among them, read from its folder. The run's own
 * report corrected for those too, so any later comparison must.
 */
export function otherSiblings(tables: readonly RunTable[]): RunTable[] {
  const [first] = tables;
  const given = tables.filter(({ header }) => first && areSiblings(first.header, header));
  if (!first || given.length === 0 || given.length + 1 >= (first.header.variants?.length ?? 0)) return [];
  const found = new Map<string, LogReader>();
  for (const log of logsIn(dirname(first.log.path))) {
    const isNew =
      areSiblings(first.header, log.header) && !given.some(({ header }) => header.variant === log.header.variant);
    if (isNew && whyNotCompare([log]) === undefined) found.set(log.header.variant, log);
  }
  return Array.from(found.values(), (log) => RunTable.read(log));
}

function logsIn(folder: string): LogReader[] {
  return readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isFile() && entry.name.endsWith(".jsonl"))
    .flatMap(({ name }) => {
      try {
        return [new LogReader(join(folder, name))];
      } catch (error) {
        // The folder may hold datasets too.
        if (PlumblineError.is(error)) return [];
        throw error;
      }
    });
}
