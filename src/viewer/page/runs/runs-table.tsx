import { DEFAULT_VARIANT } from "../../../evaluation/definition.ts";
import { formatCost, formatCount } from "../../../reporters/format.ts";
import { formatGit, formatSamples, infoParts } from "../../../reporters/format-listing.ts";
import { hasVerdict, type RunListing } from "../../shared/source.ts";
import { useCompareLink } from "../compare/use-compare-link.ts";
import { useBackend } from "../data/use-data.ts";
import { formatMoment } from "../figures.ts";
import { adjust, linkTo, type Params } from "../route.ts";
import { Section } from "../ui/frame.tsx";
import { LongTable } from "../ui/long-table.tsx";
import { Errored, PartialTag, Status } from "../ui/mark.tsx";
import { roundsOf } from "./rounds.ts";

const FIRST_RUNS = 25;
const MAX_FIGURES = 3;
const MAX_NAMED_GATES = 2;

/** The ticked runs and the length of the table are in the address, so that Back finds them as they were. */
export function RunsTable({ runs, params }: { runs: readonly RunListing[]; params: Params }) {
  const picked = params.picked?.split(" ") ?? [];
  const toggle = (id: string): void =>
    adjust({ picked: (picked.includes(id) ? picked.filter((it) => it !== id) : [...picked.slice(-1), id]).join(" ") });
  const names = [...new Set(runs.flatMap(({ figures }) => figures.map(({ name }) => name)))].slice(0, MAX_FIGURES);
  const hasVariants = runs.some(({ variant }) => variant !== DEFAULT_VARIANT);
  const hasCost = runs.some(({ cost }) => cost !== undefined);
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
      <Origin run={run} hasVariants={hasVariants} />
      <Standing run={run} firstFigure={names[0]} />
      <td class="number roomy">{formatSamples(run)}</td>
      {names.map((name, at) => {
        const figure = run.figures.find((it) => it.name === name);
        return (
          <td key={name} class={`number ${at > 0 ? "roomy" : ""} ${run.state === "invalid" ? "quiet" : ""}`}>
            {figure?.text}
            {figure && figure.errored > 0 && <div class="warning small">{formatCount(figure.errored)} errored</div>}
          </td>
        );
      })}
      {hasCost && (
        <td class="number roomy">{run.cost === null ? "unknown" : run.cost !== undefined && formatCost(run.cost)}</td>
      )}
      {runs.length > 1 && (
        <td class="roomy small usual">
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
      <LongTable
        items={runs}
        first={Number(params.shown) || FIRST_RUNS}
        onMore={(shown) => adjust({ shown: String(shown) })}
        row={row}
      >
        {runs.length > 1 && <td />}
        <th>Run</th>
        <th>Verdict</th>
        <th class="number roomy">Samples</th>
        {names.map((name, at) => (
          <th key={name} class={`number wraps ${at > 0 ? "roomy" : ""}`}>
            {name}
          </th>
        ))}
        {hasCost && <th class="number roomy">Cost</th>}
        {runs.length > 1 && <td class="roomy" />}
      </LongTable>
    </Section>
  );
}

function Origin({ run, hasVariants }: { run: RunListing; hasVariants: boolean }) {
  const facts = [hasVariants && formatMoment(run.startedAt), run.git && formatGit(run.git), ...infoParts(run.info)];
  return (
    <th scope="row" class="origin">
      <a href={linkTo(["run", run.id])}>{hasVariants ? run.variant : formatMoment(run.startedAt)}</a>{" "}
      <code class="quiet">{run.id.slice(0, 6)}</code>
      <div class="quiet small">{facts.filter(Boolean).join(" · ")}</div>
    </th>
  );
}

function Standing({ run, firstFigure }: { run: RunListing; firstFigure: string | undefined }) {
  const { state, partial, errored, failedGates, figures } = run;
  const isSaidBeside = figures.some((figure) => figure.name === firstFigure && figure.errored === errored);
  return (
    <td>
      <Status of={state} /> {!isSaidBeside && <Errored count={errored} />} <PartialTag partial={partial} />
      {failedGates.slice(0, MAX_NAMED_GATES).map((gate) => (
        <div key={gate} class="quiet small roomy">
          {gate}
        </div>
      ))}
      {failedGates.length > MAX_NAMED_GATES && (
        <div class="quiet small roomy">and {failedGates.length - MAX_NAMED_GATES} more</div>
      )}
    </td>
  );
}

/** Against the first variant that it was run with, or else against its own last whole run. */
function UsualComparison({ run, first, runs }: { run: RunListing; first: RunListing; runs: readonly RunListing[] }) {
  const { isLive, canCompare } = useBackend();
  const previous = runs.filter((it) => it.variant === run.variant && it.startedAt < run.startedAt && !it.partial);
  const base = [first, ...previous, ...(isLive ? [] : runs)].find(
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
