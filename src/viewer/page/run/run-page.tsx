import { formatRunName } from "../../../reporters/format.ts";
import { pairCounts } from "../../../reporters/format-change.ts";
import { Differences } from "../compare/differences.tsx";
import { asKnown, useRuns, useWatch } from "../data/use-data.ts";
import { variantOrId } from "../figures.ts";
import { linkTo, type Params } from "../route.ts";
import { TrialDialog } from "../trial/trial-dialog.tsx";
import { trialIn } from "../trial/trial-params.ts";
import { Frame, Section } from "../ui/frame.tsx";
import { CutOff, Notice, Pending, Remarks } from "../ui/notice.tsx";
import { About } from "./about.tsx";
import { Aggregates } from "./aggregates.tsx";
import { Calibration } from "./calibration.tsx";
import { Metrics } from "./metrics.tsx";
import { Slices } from "./slices.tsx";
import { Trials } from "./trials.tsx";
import { Verdict } from "./verdict.tsx";

export function RunPage({ id, params }: { id: string; params: Params }) {
  const watched = useWatch(id);
  const { revision } = watched;
  const { data, error } = useRuns("run", { run: id }, revision);
  const run = data && asKnown(data, watched);
  if (!run)
    return (
      <Frame trail={[{ name: id }]}>
        <Pending error={error} />
      </Frame>
    );
  const { summary } = run;
  const openTrial = trialIn(params);
  const { evaluation, variant, baseline } = summary;
  const trail = [
    { name: evaluation, href: linkTo(["runs", evaluation]) },
    { name: variantOrId({ id: run.id, variant }) },
  ];
  return (
    <Frame trail={trail}>
      <CutOff {...watched} />
      <Verdict run={run} />
      <Remarks tone="warning" remarks={summary.warnings} />
      <Calibration summary={summary} />
      <Metrics run={run} />
      {baseline && (
        <Section
          title="Against the baseline"
          aside={[formatRunName(baseline.before), ...pairCounts(baseline)].join(" · ")}
        >
          <Differences comparison={baseline} />
          {baseline.changed.length > 0 && (
            <Notice tone="neutral">
              Changed since the baseline: {baseline.changed.map(({ description }) => description).join("; ")}
            </Notice>
          )}
        </Section>
      )}
      <Aggregates summary={summary} />
      <Slices run={run} chosen={params.slices} />
      <Trials run={run} params={params} revision={revision} />
      <About run={run} />
      {openTrial && <TrialDialog run={run} open={openTrial} params={params} revision={revision} />}
    </Frame>
  );
}
