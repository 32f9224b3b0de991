import { useState } from "preact/hooks";
import { DEFAULT_VARIANT } from "../../../evaluation/definition.ts";
import { formatCount, formatMean } from "../../../reporters/format.ts";
import { count } from "../../../values/text.ts";
import { type HistoryPoint, hasVerdict, type RunListing } from "../../shared/source.ts";
import { useCompareLink } from "../compare/use-compare-link.ts";
import { useBackend } from "../data/use-data.ts";
import { formatMoment } from "../figures.ts";
import { linkTo } from "../route.ts";
import { Section } from "../ui/frame.tsx";
import { LongTable } from "../ui/long-table.tsx";
import { PartialTag, Status } from "../ui/mark.tsx";
import { metricsIn } from "./history.tsx";
import { roundsOf } from "./rounds.ts";

const METRICS_SHOWN = 3;

interface RunsTableProps {
  runs: readonly RunListing[];
  points: readonly HistoryPoint[];
  /** Asks for the points of this many runs. */
  onMore(limit: number): void;
}

export function RunsTable({ runs, points, onMore }: RunsTableProps) {
  const [picked, setPicked] = useState<readonly string[]>([]);
  const toggle = (id: string) =>
    setPicked(picked.includes(id) ? picked.filter((it) => it !== id) : [...picked.slice(-1), id]);
  const names = metricsIn(points).slice(0, METRICS_SHOWN);
  const means = new Map(points.map((point) => [point.run.id, point.metrics]));
  const hasVariants = runs.some(({ variant }) => variant !== DEFAULT_VARIANT);
  const firstWith = new Map(roundsOf(runs).flatMap((round) => round.map((run) => [run, round.at(-1)])));
  const row = (run: RunListing) => (
    <tr key={run.id}>
      {runs.length > 1 && (
        <td class="pick">
          <input
            type="checkbox"
            aria-label={`Pick ${run.id}`}
            checked={picked.includes(run.id)}
            onChange={() => toggle(run.id)}
          />
        </td>
      )}
      <th scope="row">
        <a class={hasVariants ? undefined : "number"} href={linkTo(["run", run.id])}>
          {hasVariants ? run.variant : formatMoment(run.startedAt)}
        </a>
        <div class="quiet small">
          {hasVariants && `${formatMoment(run.startedAt)} · `}
          <code>{run.id.slice(0, 6)}</code>
        </div>
      </th>
      <td>
        <Status of={run.state} /> <PartialTag partial={run.partial} />
        {run.state === "failed" && (
          <div class="quiet small">
            {run.failedGates} of {count(run.gates, "gate")}
          </div>
        )}
      </td>
      <td class="number roomy">{formatCount(run.samples)}</td>
      {names.map((name, at) => {
        const figures = means.get(run.id)?.[name];
        return (
          <td key={name} class={`number ${at > 0 ? "roomy" : ""} ${run.state === "invalid" ? "quiet" : ""}`}>
            {figures && formatMean(figures, figures.mean)}
          </td>
        );
      })}
      {runs.length > 1 && (
        <td class="number roomy small">
          <UsualComparison run={run} first={firstWith.get(run) ?? run} runs={runs} />
        </td>
      )}
    </tr>
  );
  return (
    <Section
      title="Runs"
      aside={runs.length > 1 && <CompareLink picked={runs.filter(({ id }) => picked.includes(id))} />}
    >
      <LongTable items={runs} first={25} onMore={onMore} row={row}>
        {runs.length > 1 && <td />}
        <th>Run</th>
        <th>Verdict</th>
        <th class="number roomy">Samples</th>
        {names.map((name, at) => (
          <th key={name} class={`number ${at > 0 ? "roomy" : ""}`}>
            {name}
          </th>
        ))}
        {runs.length > 1 && <td class="roomy" />}
      </LongTable>
    </Section>
  );
}

/** Against the first variant that it was run with, or else against its own last whole run. */
function UsualComparison({ run, first, runs }: { run: RunListing; first: RunListing; runs: readonly RunListing[] }) {
  const { isLive, canCompare } = useBackend();
  const previous = runs.filter((it) => it.variant === run.variant && it.startedAt < run.startedAt && !it.partial);
  const base = (isLive ? [first, ...previous] : runs).find(
    (other) => other !== run && hasVerdict(other) && canCompare(other.id, run.id),
  );
  if (!base || !hasVerdict(run)) return null;
  return (
    <a class="quiet" href={linkTo(["compare", base.id, run.id])}>
      Compare with {base.variant === run.variant ? "previous" : base.variant}
    </a>
  );
}

/** `picked` is newest first, and the older run is the one to compare against. */
function CompareLink({ picked: [newer, older] }: { picked: readonly RunListing[] }) {
  const compareLink = useCompareLink();
  if (!newer || !older) return <span>Pick two runs to compare</span>;
  const href = compareLink(older.id, newer.id);
  if (!href) return <span>This report compares sound runs with the first only</span>;
  return (
    <a class="button primary" href={href}>
      Compare
    </a>
  );
}
