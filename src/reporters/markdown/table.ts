import { formatCount } from "../format.ts";

/** At most `limit` of a table's `total` rows, and how many are left out. `aligns` has an "l" or "r" for each column. */
export function table(
  titles: readonly string[],
  aligns: string,
  rows: readonly (readonly string[])[],
  limit: number,
  total = rows.length,
): string[] {
  if (rows.length === 0) return [];
  const rule = titles.map((_, at) => (aligns[at] === "l" ? ":--" : "--:"));
  return [[titles, rule, ...rows.slice(0, limit)].map(line).join("\n"), ...leftOut(total - limit)];
}

export function leftOut(amount: number): string[] {
  return amount > 0 ? [`_And ${formatCount(amount)} more, left out for length._`] : [];
}

function line(cells: readonly string[]): string {
  // Parsers disagree on whether a backslash before an escaped pipe cancels the escape, so the two are kept apart.
  return `| ${cells.map((cell) => cell.replaceAll("\\|", "\\ |").replaceAll("|", "\\|")).join(" | ")} |`;
}
