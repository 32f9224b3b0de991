import { count } from "../../../values/text.ts";
import type { RunList, RunListing, RunState } from "../../shared/source.ts";
import { asKnown, useBackend, useRuns, useWatch } from "../data/use-data.ts";
import { formatMoment } from "../figures.ts";
import { OptimizationList } from "../optimization/optimization-list.tsx";
import { linkTo, type Params } from "../route.ts";
import { Some } from "../ui/controls.tsx";
import { Frame, Section } from "../ui/frame.tsx";
import { Mark, TONES } from "../ui/mark.tsx";
import { CutOff, Notice, Pending } from "../ui/notice.tsx";
import { FailedRun } from "./failed-run.tsx";
import { History } from "./history.tsx";
import { roundsOf } from "./rounds.ts";
import { RunsTable } from "./runs-table.tsx";
import { Variants } from "./variants.tsx";

/** More points than this don't fit across a chart. */
const MAX_HISTORY = 120;
const MAX_LEADING_RUNS = 3;
const WORST_LAST: readonly RunState[] = ["passed", "failed", "interrupted", "invalid", "unknown", "running"];

/** The evaluations, and one's history. Without a name, that is the one that ran last, or a report's worst. */
export function RunsPage({ evaluation, params }: { evaluation: string | undefined; params: Params }) {
  const { isLive } = useBackend();
  const watched = useWatch();
  const { revision } = watched;
  const { data, error } = useRuns("runs", {}, revision);
  if (!data)
    return (
      <Frame trail={[]}>
        <Pending error={error} />
      </Frame>
    );
  const all = data.runs.map((run) => asKnown(run, watched));
  const name = evaluation ?? (isLive ? all[0] : worstOf(all))?.evaluation;
  const runs = all.filter((run) => run.evaluation === name);
  // An evaluation with no run has no page, so its optimisations are on every page.
  const optimizations = (data.optimizations ?? []).filter(
    ({ evaluation }) => evaluation === name || !all.some((run) => run.evaluation === evaluation),
  );
  return (
    <Frame trail={name === undefined ? [] : [{ name }]}>
      <CutOff {...watched} />
      <div class="with-rail">
        <Evaluations runs={all} current={name} />
        <div>
          {name === undefined || runs.length === 0 ? (
            <NoRuns name={name} />
          ) : (
            <Evaluation key={name} name={name} runs={runs} revision={revision} params={params} />
          )}
          <OptimizationList optimizations={optimizations} />
          <Unreadable logs={data.unreadable} />
        </div>
      </div>
    </Frame>
  );
}

function Evaluation({
  name,
  runs,
  revision,
  params,
}: {
  name: string;
  runs: RunListing[];
  revision: string;
  params: Params;
}) {
  const points = useRuns("history", { evaluation: name, latest: MAX_HISTORY }, revision).data ?? [];
  // A report is read for its verdict, and the viewer for its history.
  const failed = useBackend().isLive
    ? []
    : (roundsOf(runs)[0] ?? []).filter(({ state }) => state !== "passed").reverse();
  const finished = runs.filter(({ state }) => state === "passed" || state === "failed" || state === "invalid");
  return (
    <>
      <h1>{name}</h1>
      <p class="lede">
        {count(runs.length, "run")}, the latest on {formatMoment(runs[0]?.startedAt ?? "")}
      </p>
      {failed.slice(0, MAX_LEADING_RUNS).map(({ id }, at) => (
        <FailedRun key={id} id={id} withCauses={at === 0} />
      ))}
      {roundsOf(runs).length > 1 && <History points={points} isCut={finished.length > MAX_HISTORY} />}
      <Variants points={points} chosen={params.metric} />
      <RunsTable runs={runs} params={params} />
    </>
  );
}

/** Variants are run together, so an evaluation stands as the worst of those that started with its latest run. */
function standingOf(evaluation: string, newestFirst: readonly RunListing[]): RunListing {
  const [latest = []] = roundsOf(newestFirst.filter((run) => run.evaluation === evaluation));
  return worstOf(latest) as RunListing;
}

function worstOf(runs: readonly RunListing[]): RunListing | undefined {
  return runs.toSorted((a, b) => WORST_LAST.indexOf(b.state) - WORST_LAST.indexOf(a.state))[0];
}

function Evaluations({ runs, current }: { runs: readonly RunListing[]; current: string | undefined }) {
  const names = [...new Set(runs.map((run) => run.evaluation))].sort((a, b) => a.localeCompare(b));
  if (names.length < 2) return null;
  return (
    <nav class="rail" aria-label="Evaluations">
      <h2>Evaluations</h2>
      {names
        .map((name) => standingOf(name, runs))
        .map(({ evaluation, state, partial }) => (
          <a key={evaluation} href={linkTo(["runs", evaluation])} aria-current={evaluation === current}>
            <Mark tone={TONES[state]} label={`latest run ${state}`} />
            <span class="clipped">{evaluation}</span>
            {partial && <span class="tag warning">partial</span>}
          </a>
        ))}
    </nav>
  );
}

function NoRuns({ name }: { name: string | undefined }) {
  return (
    <div class="empty">
      <h1>{name === undefined ? "No runs yet" : `No runs of ${name}`}</h1>
      <p>
        Make one with <code>plumbline run</code>. It appears here as it goes.
      </p>
    </div>
  );
}

function Unreadable({ logs }: { logs: RunList["unreadable"] }) {
  if (logs.length === 0) return null;
  return (
    <Section title="Logs that can't be read">
      <Some items={logs} first={10}>
        {(shown) =>
          shown.map(({ id, problem }) => (
            <Notice key={id} tone="warning">
              {problem}
            </Notice>
          ))
        }
      </Some>
    </Section>
  );
}
