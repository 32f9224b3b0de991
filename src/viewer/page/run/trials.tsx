import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { formatCount, formatSlice } from "../../../reporters/format.ts";
import { count } from "../../../values/text.ts";
import type { RunView, ShownKinds, TrialPage, TrialQuery } from "../../shared/source.ts";
import { useRuns } from "../data/use-data.ts";
import { adjust, linkWith, type Params } from "../route.ts";
import { trialIn } from "../trial/trial-params.ts";
import { Chip, Tabs, useKeys } from "../ui/controls.tsx";
import { Section } from "../ui/frame.tsx";
import { Notice, Pending } from "../ui/notice.tsx";
import { describeCondition, queryIn, showTrials } from "./query.ts";
import { MAX_ROWS, TrialTable } from "./trial-table.tsx";
import { PAGE_SIZE } from "./use-pages.ts";

const TYPING_PAUSE_MS = 150;

interface TrialsProps {
  run: RunView;
  kinds: ShownKinds | undefined;
  params: Params;
  revision: string;
}

export function Trials({ run, kinds, params, revision }: TrialsProps) {
  const query = queryIn(params);
  const { data, error, isStale } = useRuns("trials", { run: run.id, query, offset: 0, limit: PAGE_SIZE }, revision);
  const { measured = 0, passed = 0, failed = 0, errored = 0 } = data?.outcomes ?? {};
  const tab = (name: string, outcome: TrialQuery["outcome"], amount: number) => ({
    name,
    count: data && amount,
    href: linkWith({ outcome }),
    isCurrent: outcome === query.outcome,
  });
  const tabs = [
    tab("All", undefined, measured + passed + failed + errored),
    tab("Failed", "failed", failed),
    tab("Errored", "errored", errored),
  ];
  return (
    <Section title="Trials" id="trials">
      {data && data.leftOut > 0 && (
        <Notice tone="warning">
          This report leaves out {formatCount(data.leftOut)} of {count(run.summary.trials, "trial")} to stay small, and
          keeps errored and failed ones first. The figures above cover every trial. <code>plumbline view {run.id}</code>{" "}
          shows them all.
        </Notice>
      )}
      <div class="toolbar">
        <Tabs label="Outcome" tabs={tabs} />
        {query.where && (
          <Chip text={describeCondition(query.where, run.summary.metrics[query.where.metric])} param="where" />
        )}
        {query.slice && <Chip text={formatSlice(query.slice)} param="slice" />}
        {query.kind && (
          <Chip text={kinds?.kinds.find(({ key }) => key === query.kind)?.name ?? "A kind of failure"} param="kind" />
        )}
        <Search text={query.search ?? ""} />
      </div>
      {data ? (
        <TrialTable run={run} query={query} first={data} isStale={isStale} openRow={trialIn(params)?.at} />
      ) : (
        <Pending error={error} />
      )}
      {data && (
        <p class="caption" role="status">
          {tally(data, run)}
        </p>
      )}
    </Section>
  );
}

function tally({ total, heldOut, outcomes }: TrialPage, { summary }: RunView): string {
  const hasLabels = Object.values(summary.metrics).some(({ agreement }) => agreement);
  return [
    `${count(total, "trial")}.`,
    outcomes.failed > 0 &&
      (hasLabels
        ? "A trial fails when a score differs from its label."
        : "A trial fails when a pass/fail metric does, or a score is on the wrong side of its gate or, with none, the worst there is."),
    total > MAX_ROWS &&
      `The table scrolls through the first ${formatCount(MAX_ROWS)}; filter or sort to reach the rest.`,
    heldOut > 0 && `${count(heldOut, "held-out trial")} counted in the figures, and never shown.`,
  ]
    .filter(Boolean)
    .join(" ");
}

function Search({ text }: { text: string }) {
  const [typed, setTyped] = useState(text);
  const field = useRef<HTMLInputElement>(null);
  const searched = useRef(text);
  const search = (): void => {
    if (typed === searched.current) return;
    searched.current = typed;
    adjust({ search: typed });
  };
  // The address changed by some other means than typing, such as Back.
  useLayoutEffect(() => {
    if (text !== searched.current) setTyped(text);
    searched.current = text;
  }, [text]);
  useLayoutEffect(() => {
    const timer = setTimeout(search, TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [typed]);
  useKeys((key) => {
    if (key === "/") field.current?.focus();
    return key === "/";
  });
  return (
    <input
      ref={field}
      type="search"
      aria-label="Search the trials"
      placeholder="Search  ( / )"
      value={typed}
      onKeyDown={({ key }) => (key === "Enter" || key === "ArrowDown") && showTrials()}
      onBlur={search}
      onInput={(event) => setTyped(event.currentTarget.value)}
    />
  );
}
