import { useMemo, useRef } from "preact/hooks";
import { formatDuration, formatRepeat } from "../../../reporters/format.ts";
import type { RunView, TrialQuery, TrialRow } from "../../shared/source.ts";
import { formatMeasurement, toneOf } from "../figures.ts";
import { linkWith } from "../route.ts";
import { trialParams } from "../trial/trial-params.ts";
import { Mark, TONES } from "../ui/mark.tsx";
import { Excerpt } from "../ui/text.tsx";
import { idShortener } from "./short-ids.ts";
import { type TrialSelection, usePages } from "./use-pages.ts";
import { ROW_HEIGHT, useTablePlace } from "./use-table-place.ts";
import { useVirtualRows } from "./use-virtual-rows.ts";

/** Firefox scrolls no element taller than about 17 million pixels. */
export const MAX_ROWS = 300_000;
/** Longer ids get a wider column. */
const SHORT_ID = 12;
const LATENCY = "usage.durationMs";

/** Draws only the rows in view, and fetches only their pages. */
export function TrialTable({ openRow, ...selection }: TrialSelection & { openRow: number | undefined }) {
  const { run, query, first, isStale } = selection;
  const scroller = useRef<HTMLDivElement>(null);
  const total = Math.min(first.total, MAX_ROWS);
  const drawnQuery = useRef("");
  if (!isStale) drawnQuery.current = JSON.stringify(query);
  const place = useTablePlace({ scroller, query: drawnQuery.current, total, openRow });
  const inView = useVirtualRows(scroller, total, ROW_HEIGHT);
  const indexes = [...new Set([...inView, ...(place.row === undefined ? [] : [place.row])])].sort((a, b) => a - b);
  const rowAt = usePages(selection, indexes);
  const shorten = useMemo(() => idShortener(first.items.map(({ id }) => id)), [first]);
  const { metrics, usageMetrics } = run.summary;
  const columns = Object.keys(metrics);
  const hasLatency = Boolean(usageMetrics.durationMs?.scored);
  const cells = (row: TrialRow) => (
    <>
      <span class="sample">
        <Mark tone={TONES[row.outcome]} label={row.outcome} />
        <code title={row.id}>{shorten(row.id)}</code>
        {run.repeats > 1 && (
          <span class="quiet small" title={formatRepeat(row.repeat, run.repeats)}>
            #{row.repeat + 1}
          </span>
        )}
      </span>
      <span class="excerpt input">
        <Excerpt text={row.input} />
      </span>
      <span class={row.error === undefined ? "excerpt" : "excerpt warning"}>
        <Excerpt text={row.error ?? row.output} />
      </span>
      {columns.map((name) => (
        <Figure key={name} run={run} name={name} row={row} />
      ))}
      {hasLatency && <span class="figure quiet">{formatDuration(row.usageValues[LATENCY] as number | null)}</span>}
    </>
  );
  return (
    <section
      aria-label="Table of trials"
      ref={scroller}
      class={`sheet trial-table ${first.items.some(({ id }) => shorten(id).length > SHORT_ID) ? "long-ids" : ""}`}
      aria-busy={isStale}
      tabIndex={-1}
      onKeyDown={place.onKeyDown}
      onScroll={place.onScroll}
      style={{ "--figures": String(columns.length + Number(hasLatency)) }}
    >
      <div class="trial-row titles">
        <SortLink title="Sample" query={query} />
        <span class="input">Input</span>
        <span>Output</span>
        {columns.map((name) => (
          <SortLink key={name} title={name} metric={name} query={query} />
        ))}
        {hasLatency && <SortLink title="Latency" metric={LATENCY} query={query} />}
      </div>
      {total === 0 && <p class="empty">No trial matches.</p>}
      <div class="trial-rows" style={{ height: `${total * ROW_HEIGHT}px` }}>
        {indexes.map((index) => {
          const row = rowAt(index);
          const style = { top: `${index * ROW_HEIGHT}px`, height: `${ROW_HEIGHT}px` };
          return (
            <a
              key={index}
              class="trial-row"
              style={style}
              href={row && linkWith(trialParams(row, index))}
              data-row={index}
              tabIndex={0}
              onFocus={() => place.onFocus(index)}
            >
              {row && cells(row)}
            </a>
          );
        })}
      </div>
    </section>
  );
}

/** A running log may have a metric that an older page of rows lacks. */
function Figure({ run, name, row }: { run: RunView; name: string; row: TrialRow }) {
  const measured = row.measurements[name];
  if (!measured) return <span />;
  const tone = toneOf(run, row, name);
  const isFlagged = tone === "bad" || tone === "warning";
  return (
    <span class={`figure clipped ${isFlagged || measured.value === null ? tone : ""}`}>
      {tone === "bad" && <Mark tone={tone} label="falls short" />}
      {formatMeasurement(run.summary.metrics[name], measured)}
    </span>
  );
}

function SortLink({ title, metric, query }: { title: string; metric?: string; query: TrialQuery }) {
  const isCurrent = query.sort === metric;
  const href = linkWith({ sort: metric, order: isCurrent && !query.descending ? "descending" : undefined });
  return (
    <a class={metric ? "figure" : undefined} href={href} aria-current={isCurrent} title={`Sort by ${title}`}>
      {title.split(/(?<=\.)|(?<=[a-z])(?=[A-Z])/).flatMap((part) => [part, <wbr />])}
      {isCurrent && (query.descending ? "\u00a0↓" : "\u00a0↑")}
    </a>
  );
}
