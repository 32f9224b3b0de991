import type { CountTable } from "../../../evaluation/aggregate.ts";
import { formatCount } from "../../../reporters/format.ts";
import type { filterLink } from "../run/query.ts";

const MAX_LABELS = 60;

interface CountGridProps extends CountTable {
  linkTo?(row: number, column: number): ReturnType<typeof filterLink>;
}

/** A confusion matrix. A cell is shaded by its count, and those that agree are outlined. */
export function CountGrid({ rowTitle, columnTitle, labels, counts, linkTo }: CountGridProps) {
  if (labels.length > MAX_LABELS) return <p class="quiet">{formatCount(labels.length)} labels are too many to draw.</p>;
  const largest = Math.max(1, ...counts.flat());
  const cell = (amount: number, row: number, column: number) => {
    const description = `${rowTitle} ${labels[row]}, ${columnTitle} ${labels[column]}: ${formatCount(amount)}`;
    return (
      <td key={column} class={row === column ? "agrees" : undefined} style={{ "--share": String(amount / largest) }}>
        {amount === 0 && <span class="quiet">0</span>}
        {amount > 0 && (
          <a {...linkTo?.(row, column)} title={description}>
            {formatCount(amount)}
          </a>
        )}
      </td>
    );
  };
  return (
    <div class="scrolls">
      <table class="count-grid">
        <thead>
          <tr>
            <td />
            <th colSpan={labels.length} class="axis-title">
              {columnTitle}
            </th>
          </tr>
          <tr>
            <th class="axis-title">{rowTitle}</th>
            {labels.map((label) => (
              <th key={label} scope="col">
                {label}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {labels.map((label, row) => (
            <tr key={label}>
              <th scope="row">{label}</th>
              {counts[row]?.map((amount, column) => cell(amount, row, column))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
