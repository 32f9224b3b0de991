import { formatCount, formatPercent, formatSlice } from "../../../reporters/format.ts";
import type { Comparison, MetricComparison } from "../../../runlog/comparison.ts";
import type { Json } from "../../../values/json.ts";
import { basisOf } from "../../shared/basis.ts";
import { oneLine } from "../../shared/encoded.ts";
import type { Direction, Move, RunPair, TrialView } from "../../shared/source.ts";
import { useRuns } from "../data/use-data.ts";
import { formatValue } from "../figures.ts";
import { adjust, linkTo, linkWith, type Params } from "../route.ts";
import { queryIn } from "../run/query.ts";
import { trialParams } from "../trial/trial-params.ts";
import { Chip, Choice, Tabs } from "../ui/controls.tsx";
import { Section } from "../ui/frame.tsx";
import { Pending } from "../ui/notice.tsx";
import { DiffSwitch, SideBySide } from "../ui/side-by-side.tsx";
import { Excerpt } from "../ui/text.tsx";
import { Folded, Value } from "../ui/value.tsx";
import { worstFirst } from "./differences.tsx";

const PAGE_SIZE = 10;

function namesOf(figures: MetricComparison): Partial<Record<Direction, string>> {
  if (basisOf(figures) === "label") return { regressed: "Further from the label", improved: "Nearer" };
  if (basisOf(figures) === "category") return { regressed: "Changed" };
  return figures.better ? { regressed: "Regressed", improved: "Improved" } : { regressed: "Fell", improved: "Rose" };
}

/** The samples that moved on one metric, regressions first, with both outputs. */
export function Moves({ pair, comparison, params }: { pair: RunPair; comparison: Comparison; params: Params }) {
  const metrics = worstFirst(comparison);
  const chosen =
    metrics.find(([name]) => name === params.metric) ?? metrics.find(([, it]) => it.regressed + it.improved > 0);
  if (!chosen) return null;
  const [metric, figures] = chosen;
  // A category's counts are of the one share that was tested, not of every change.
  const { slice } = queryIn(params);
  const isCounted = basisOf(figures) !== "category" && !slice;
  const likely = isCounted && figures.regressed === 0 ? "improved" : "regressed";
  const direction = params.moved === "improved" || params.moved === "regressed" ? params.moved : likely;
  const tabs = Object.entries(namesOf(figures)).map(([moved, name]) => ({
    name,
    count: isCounted ? figures[moved as Direction] : undefined,
    href: linkWith({ moved, from: undefined }),
    isCurrent: moved === direction,
  }));
  const choose = (name: string): void => adjust({ metric: name, moved: undefined, slice: undefined, from: undefined });
  return (
    <Section title="Samples that moved" id="moves">
      <div class="toolbar">
        {metrics.length > 1 && (
          <Choice label="Metric" value={metric} options={metrics.map(([name]) => [name, name])} onChange={choose} />
        )}
        <Tabs label="Direction" tabs={tabs} />
        {slice && <Chip text={formatSlice(slice)} param="slice" />}
        <DiffSwitch isOn={params.diff !== undefined} />
      </div>
      <MoveList
        key={metric + direction}
        pair={pair}
        metric={metric}
        figures={figures}
        direction={direction}
        params={params}
      />
    </Section>
  );
}

interface MoveProps {
  pair: RunPair;
  metric: string;
  figures: MetricComparison;
  params: Params;
}

function MoveList({ direction, ...props }: MoveProps & { direction: Direction }) {
  const { pair, metric, params } = props;
  const offset = Math.max(0, Math.floor(Number(params.from)) || 0);
  const { data, error } = useRuns("moves", {
    ...pair,
    metric,
    direction,
    slice: queryIn(params).slice,
    offset,
    limit: PAGE_SIZE,
  });
  if (!data) return <Pending error={error} />;
  const end = offset + data.items.length;
  const turn = (text: string, from: number) => (
    <a
      class="button"
      href={linkWith({ from: String(from) })}
      onClick={() => document.getElementById("moves")?.scrollIntoView()}
    >
      {text}
    </a>
  );
  const none = data.total > 0 ? "The report lists no more of them" : "No sample to show";
  return (
    <>
      {data.items.map((move) => (
        <MovedSample key={move.id} move={move} {...props} />
      ))}
      <div class="toolbar pager">
        <span class="quiet">
          {end > offset ? `${formatCount(offset + 1)} to ${formatCount(end)} of ${formatCount(data.total)}` : none}
          {data.heldOut > 0 && ` · ${formatCount(data.heldOut)} more held out, and never shown`}
        </span>
        {offset > 0 && turn("Previous", Math.max(0, offset - PAGE_SIZE))}
        {end > offset && end < data.total && turn("Next", end)}
      </div>
    </>
  );
}

function MovedSample({ move, pair, metric, figures, params }: MoveProps & { move: Move }) {
  const before = useRuns("trial", { run: pair.before, id: move.id, repeat: move.before.repeat });
  const after = useRuns("trial", { run: pair.after, id: move.id, repeat: move.after.repeat });
  const isShare = figures.kind === "passFail" && ![move.before.value, move.after.value].every(Number.isInteger);
  const format = (value: number | string): string =>
    isShare ? formatPercent(value as number) : formatValue(figures, value);
  const describe = ({ errored, value }: Move["before"]): string => (errored ? "errored" : format(value));
  const side = (name: "before" | "after", { output = null, error, repeat, measurements }: TrialView) => ({
    json: error ? `${error.name}: ${error.message}` : output,
    isError: error !== undefined,
    note: error ? undefined : (measurements[metric]?.error?.message ?? measurements[metric]?.rationale),
    title: (
      <a href={linkTo(["run", pair[name]], trialParams({ id: move.id, repeat }))}>
        {name === "before" ? "Before" : "After"}
      </a>
    ),
  });
  const [was, is] = [before.data, after.data];
  return (
    <article class="card move" aria-label={move.id}>
      <header>
        <code>{move.id}</code>
        <strong>
          {describe(move.before)} → {describe(move.after)}
          {move.label !== undefined && <span class="quiet">, labelled {format(move.label)}</span>}
        </strong>
      </header>
      {was && is ? (
        <>
          <Folded summary={<Excerpt text={oneLine(is.input)} />}>{() => <Value json={is.input} />}</Folded>
          {is.expected !== undefined && (
            <Folded
              summary={
                <span class="quiet">
                  Expected: <Excerpt text={oneLine(is.expected, 120)} />
                </span>
              }
            >
              {() => <Value json={is.expected as Json} />}
            </Folded>
          )}
          <SideBySide left={side("before", was)} right={side("after", is)} diff={params.diff !== undefined} />
        </>
      ) : (
        <p class="quiet">{before.error ?? after.error ?? "Loading…"}</p>
      )}
    </article>
  );
}
