import type { ComponentChildren } from "preact";
import { Some } from "./controls.tsx";

interface LongTableProps<T> {
  items: readonly T[];
  first: number;
  onMore?(limit: number): void;
  row(item: T): ComponentChildren;
  /** The cells of the heading row. */
  children: ComponentChildren;
}

/** A table that starts with its first few rows. */
export function LongTable<T>({ row, children, ...some }: LongTableProps<T>) {
  return (
    <Some {...some}>
      {(shown) => (
        <div class="sheet scrolls">
          <table class="rows">
            <thead>
              <tr>{children}</tr>
            </thead>
            <tbody>{shown.map(row)}</tbody>
          </table>
        </div>
      )}
    </Some>
  );
}
