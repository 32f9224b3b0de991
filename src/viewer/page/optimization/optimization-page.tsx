import type { TextDiff } from "../../../runlog/comparison.ts";
import type { CandidateView } from "../../shared/optimization-view.ts";
import { ClimbChart } from "../charts/climb-chart.tsx";
import { Diff } from "../compare/what-changed.tsx";
import { useRuns, useWatch } from "../data/use-data.ts";
import { linkTo } from "../route.ts";
import { Facts, Frame, Section } from "../ui/frame.tsx";
import { Mark, Ruling, TONES } from "../ui/mark.tsx";
import { CutOff, Pending, Remarks } from "../ui/notice.tsx";
import { Text } from "../ui/text.tsx";

const diffsOf = (diffs: readonly TextDiff[]) => diffs.map((diff) => <Diff key={diff.name} {...diff} />);

/** The held-out verdict, the winner's diff, the climb, and what became of each candidate. */
export function OptimizationPage({ id }: { id: string }) {
  const watched = useWatch();
  const { data, error } = useRuns("optimization", { id }, watched.revision);
  const here = { name: "Optimisation" };
  if (!data)
    return (
      <Frame trail={[here]}>
        <Pending error={error} />
      </Frame>
    );
  const { evaluation, state, diffs, climb, candidates } = data;
  return (
    <Frame trail={[{ name: evaluation, href: linkTo(["runs", evaluation]) }, here]}>
      <CutOff {...watched} />
      <header class="verdict">
        <h1>{data.title}</h1>
        <section class="sheet decision" aria-label="Verdict">
          <Ruling tone={TONES[state]} word={state} grounds={data.grounds} />
          <Remarks tone="warning" remarks={data.warnings} />
        </section>
      </header>
      <Section title="Result">
        <Facts facts={data.facts} />
        {diffsOf(diffs)}
      </Section>
      {climb.length > 0 && (
        <Section title="Climb">
          <div class="card">
            <ClimbChart climb={climb} />
          </div>
          <p class="caption">The search's own samples chose each leader, so their score proves nothing.</p>
        </Section>
      )}
      {candidates.length > 0 && (
        <Section title="Candidates">
          {candidates.map((candidate) => (
            <Candidate key={candidate.number} {...candidate} />
          ))}
        </Section>
      )}
    </Frame>
  );
}

function Candidate({ number, tookLead, fate, rationale, diffs }: CandidateView) {
  return (
    <details class="candidate">
      <summary>
        <Mark tone={tookLead ? "good" : "neutral"} /> <strong>{number}</strong> {fate}
      </summary>
      {rationale && <Text text={rationale} />}
      {diffsOf(diffs)}
    </details>
  );
}
