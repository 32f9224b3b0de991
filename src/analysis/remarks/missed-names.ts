import type { MissedName } from "../../runlog/format.ts";
import type { Remark } from "../../runlog/summary.ts";
import { member } from "../../values/path.ts";
import type { RunTable } from "../run-table.ts";

/** One problem for each name that an evaluator read, that no sample has, and that has a likely twin in the data. */
export function missedNameProblems(table: RunTable): Remark[] {
  // A name that the subject chose, as in `expected[key]` for each key of the output, is missed only now and then.
  let suspects = [...table.missedNames.values()].filter(
    ({ fromOutput, trials }) => !fromOutput || trials > table.size / 2,
  );
  if (suspects.length === 0) return [];
  for (const record of table.records(table.rows())) {
    suspects = suspects.filter(({ name }) => !has(record, name));
    if (suspects.length === 0) break;
  }
  return suspects.map((missed) => ({ code: "misspelt-name", message: explain(missed) }));
}

function has(record: object, path: string): boolean {
  const [field = "", ...name] = path.split(".");
  const value = member(record, field);
  return (name.length === 0 ? value : member(value, name.join("."))) !== undefined;
}

function explain({ evaluator, name, twin }: MissedName): string {
  const fix =
    name === "expected"
      ? `Rename that field to "expected", or give loadSamples a map that fills "expected" from it.`
      : `Read "${twin}", or rename it in the data.`;
  return `The evaluator "${evaluator}" reads "${name}", which no sample has, so it measured undefined. The data has "${twin}". ${fix}`;
}
