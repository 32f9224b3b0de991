import type { RefObject } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { currentPlace, keepPlace } from "../place.ts";

export const ROW_HEIGHT = 54;

interface Table {
  scroller: RefObject<HTMLElement | null>;
  /** Stands for the filters and order of the rows that are drawn. */
  query: string;
  total: number;
  /** The row whose trial is open over the table. */
  openRow: number | undefined;
}

/**
 * The table's current row and its scrolling. Keys move the row, it follows the open trial, and both come back with
 * the history entry. The row has to stay drawn when it is out of sight, or it would lose the focus.
 */
export function useTablePlace({ scroller, query, total, openRow }: Table) {
  const [row, setRow] = useState<number>();
  const wantsFocus = useRef(false);
  const keep = (current: number | undefined): void =>
    keepPlace({ table: { query, top: scroller.current?.scrollTop ?? 0, row: current } });
  const select = (index: number): void => {
    setRow(index);
    keep(index);
  };
  const goTo = (index: number): void => {
    if (scroller.current) scrollToRow(scroller.current, index);
    wantsFocus.current = true;
    select(index);
  };

  useLayoutEffect(() => {
    const { table } = currentPlace();
    const kept = table?.query === query ? table : undefined;
    scroller.current?.scrollTo({ top: kept?.top ?? 0 });
    wantsFocus.current = kept?.row !== undefined && document.activeElement === document.body;
    setRow(kept?.row);
  }, [query]);
  useLayoutEffect(() => {
    if (openRow !== undefined && openRow < total) goTo(openRow);
  }, [openRow]);
  useLayoutEffect(() => {
    const element = scroller.current?.querySelector<HTMLElement>(`[data-row="${row}"]`);
    if (!wantsFocus.current || !element || openRow !== undefined) return;
    wantsFocus.current = false;
    element.focus({ preventScroll: true });
  });

  const onKeyDown = (event: KeyboardEvent): void => {
    const target = rowForKey(event.key, row, total, event.currentTarget as HTMLElement);
    if (target === undefined || total === 0 || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    goTo(Math.max(0, Math.min(target, total - 1)));
    scroller.current?.scrollIntoView({ block: "nearest" });
  };
  // A dialog that closes hands the focus back to the row that opened it, which may no longer be the current one.
  const onFocus = (index: number): void => {
    if (!wantsFocus.current) select(index);
  };
  return { row: row !== undefined && row < total ? row : undefined, onFocus, onKeyDown, onScroll: () => keep(row) };
}

/** The height that is left for rows under the column titles. */
function heightForRows(table: HTMLElement): number {
  return table.clientHeight - (table.firstElementChild?.getBoundingClientRect().height ?? 0);
}

function scrollToRow(table: HTMLElement, index: number): void {
  const top = index * ROW_HEIGHT;
  table.scrollTop = Math.min(top, Math.max(table.scrollTop, top + ROW_HEIGHT - heightForRows(table)));
}

function rowForKey(key: string, row: number | undefined, total: number, table: HTMLElement): number | undefined {
  const screen = Math.max(1, Math.floor(heightForRows(table) / ROW_HEIGHT));
  const step = { ArrowDown: 1, j: 1, ArrowUp: -1, k: -1, PageDown: screen, PageUp: -screen }[key];
  if (step === undefined) return { Home: 0, End: total - 1 }[key];
  return row === undefined ? Math.ceil(table.scrollTop / ROW_HEIGHT) : row + step;
}
