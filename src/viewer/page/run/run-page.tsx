import { formatRunName } from "../../../reporters/format.ts";
import { pairCounts } from "../../../reporters/format-change.ts";
import { leadsWithRegressions } from "../../../reporters/what-to-show.ts";
import type { Comparison } from "../../../runlog/comparison.ts";
import type { RunView } from "../../shared/source.ts";
import { Differences, inGateOrder } from "../compare/differences.tsx";
import { WhatChanged } from "../compare/what-changed.tsx";
import { asKnown, useBackend, useLoaded, useRuns, useWatch } from "../data/use-data.ts";
import { variantOrId } from "../figures.ts";
import { linkTo, type Params } from "../route.ts";
import { TrialDialog } from "../trial/trial-dialog.tsx";
import { trialIn } from "../trial/trial-params.ts";
import { Frame, Section } from "../ui/frame.tsx";
import { CutOff, Pending, Remarks } from "../ui/notice.tsx";
import { About } from "./about.tsx";
import { Aggregates } from "./aggregates.tsx";
import { Calibration } from "./calibration.tsx";
import { Causes } from "./causes.tsx";
import { useBaselineLink } from "./gates.tsx";
import { Kinds } from "./kinds.tsx";
import { Metrics } from "./metrics.tsx";
import { Slices } from "./slices.tsx";
import { Trials } from "./trials.tsx";
import { Verdict } from "./verdict.tsx";

/** A run, cause first: its gates, what regressed and what changed, and then the figures and the trials. */
export function RunPage({ id, params }: { id: string; params: Params }) {
  const watched = useWatch(id);
  const { revision } = watched;
  const { data, error } = useRuns("run", { run: id }, revision);
  const kinds = useKinds(data, revision);
  if (!data)
    return (
      <Frame trail={[{ name: id }]}>
        <Pending error={error} />
      </Frame>
    );
  const run = asKnown(data, watched);
  const { summary } = run;
  const { evaluation, variant, baseline } = summary;
  const openTrial = trialIn(params);
  const trail = [
    { name: evaluation, href: linkTo(["runs", evaluation]) },
    { name: variantOrId({ id: run.id, variant }) },
  ];
  return (
    <Frame trail={trail}>
      <CutOff {...watched} />
      <Verdict run={run} />
      <Causes run={run} />
      <Remarks tone="warning" remarks={summary.warnings} />
      {baseline && <AgainstBaseline run={run} baseline={baseline} />}
      {baseline && !leadsWithRegressions(summary, baseline) && baseline.changed.length > 0 && (
        <WhatChanged comparison={baseline} />
      )}
      <Calibration summary={summary} />
      <Metrics run={run} />
      <Aggregates summary={summary} />
      <Slices run={run} chosen={params.slices} />
      {kinds && <Kinds {...kinds} />}
      <Trials run={run} kinds={kinds} params={params} revision={revision} />
      <About run={run} />
      {openTrial && <TrialDialog run={run} open={openTrial} params={params} revision={revision} />}
    </Frame>
  );
}

/** Grouping reads every failure, so it waits until the run has ended. */
function useKinds(run: RunView | undefined, revision: string) {
  const { runs } = useBackend();
  const id = run?.state === "running" ? undefined : run?.id;
  return useLoaded(async () => (id === undefined ? undefined : runs.kinds({ run: id })), id, revision).data;
}

function AgainstBaseline({ run, baseline }: { run: RunView; baseline: Comparison }) {
  const href = useBaselineLink(run)?.();
  const aside = (
    <>
      {[formatRunName(baseline.before), ...pairCounts(baseline)].join(" · ")}
      {href && <a href={href}>Compare with the baseline</a>}
    </>
  );
  return (
    <Section title="Against the baseline" aside={aside}>
      <Differences comparison={inGateOrder(baseline, run.summary.gates)} />
    </Section>
  );
}
