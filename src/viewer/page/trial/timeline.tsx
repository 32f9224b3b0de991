import type { TimelineEntry } from "../../../evaluation/timeline.ts";
import { formatCount, formatDuration } from "../../../reporters/format.ts";
import type { Json } from "../../../values/json.ts";
import { Some } from "../ui/controls.tsx";
import { Section } from "../ui/frame.tsx";

/** Deeper entries are indented no further, so that their names stay in sight. */
const MAX_INDENT = 6;

export function timelineIn(json: Json | undefined): readonly TimelineEntry[] {
  return Array.isArray(json) ? json : [];
}

/** A trial's model calls, turns and spans, each as a bar over the time that it took. */
export function Timeline({ entries }: { entries: readonly TimelineEntry[] }) {
  const from = entries.reduce((earliest, { startMs }) => Math.min(earliest, startMs), 0);
  const length =
    entries.reduce((latest, { startMs, durationMs }) => Math.max(latest, startMs + durationMs), from) - from;
  const share = (ms: number) => `${(100 * ms) / (length || 1)}%`;
  const slowest = slowestOf(entries);
  return (
    <Section title="Timeline" aside={formatDuration(length)}>
      <Some items={entries} first={60}>
        {(shown) => (
          <ol class="timeline">
            {shown.map((entry, at) => (
              <li key={at} class={entry.error ? "failed" : entry.kind} title={detailsOf(entry)}>
                <span class="clipped" style={{ paddingLeft: `${12 * Math.min(entry.depth ?? 0, MAX_INDENT)}px` }}>
                  {entry.name}
                  {entry.error && `: ${entry.error}`}
                </span>
                <span class="lane">
                  <span style={{ left: share(entry.startMs - from), width: share(entry.durationMs) }} />
                </span>
                {entry === slowest ? (
                  <strong title="The slowest">{formatDuration(entry.durationMs)}</strong>
                ) : (
                  <span>{formatDuration(entry.durationMs)}</span>
                )}
              </li>
            ))}
          </ol>
        )}
      </Some>
    </Section>
  );
}

/** Among the subject's entries that hold no others. */
function slowestOf(entries: readonly TimelineEntry[]): TimelineEntry | undefined {
  const leaves = entries.filter(
    ({ kind, depth = 0 }, at) => kind !== "simulator" && (entries[at + 1]?.depth ?? 0) <= depth,
  );
  return leaves.length > 1 ? leaves.reduce((a, b) => (b.durationMs > a.durationMs ? b : a)) : undefined;
}

function detailsOf({ name, startMs, error, inputTokens, outputTokens }: TimelineEntry): string {
  const tokens =
    inputTokens !== undefined &&
    outputTokens !== undefined &&
    `${formatCount(inputTokens)} tokens in, ${formatCount(outputTokens)} out`;
  return [name, `from ${formatDuration(Math.max(0, startMs))}`, tokens, error].filter(Boolean).join(" · ");
}
