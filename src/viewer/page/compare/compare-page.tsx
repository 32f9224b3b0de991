import { pairCounts } from "../../../reporters/format-change.ts";
import type { Comparison, Verdict } from "../../../runlog/comparison.ts";
import { count } from "../../../values/text.ts";
import type { RunPair, RunView } from "../../shared/source.ts";
import { useBackend, useRuns } from "../data/use-data.ts";
import { formatMoment, USAGE_FIGURES, variantOrId } from "../figures.ts";
import { linkTo, type Params } from "../route.ts";
import { Facts, Frame, Section } from "../ui/frame.tsx";
import { PartialTag, Ruling, Status, TONES } from "../ui/mark.tsx";
import { Pending } from "../ui/notice.tsx";
import { Differences, worstFirst } from "./differences.tsx";
import { Moves } from "./moves.tsx";

export function ComparePage({ before, after, params }: RunPair & { params: Params }) {
  const runs = [useRuns("run", { run: before }).data, useRuns("run", { run: after }).data];
  const { data: comparison, error } = useRuns("comparison", { before, after });
  const evaluation = runs[1]?.summary.evaluation;
  const trail = [
    ...(evaluation ? [{ name: evaluation, href: linkTo(["runs", evaluation]) }] : []),
    { name: "Compare" },
  ];
  return (
    <Frame trail={trail}>
      <header class="verdict">
        <div>
          <h1>{evaluation ?? "Compare"}</h1>
          <p class="lede">{comparison && pairCounts(comparison).join(" · ")}</p>
        </div>
        {useBackend().canCompare(after, before) && (
          <a class="button" href={linkTo(["compare", after, before])}>
            Swap sides
          </a>
        )}
        <section class="sheet decision" aria-label="Verdict">
          {comparison && <Overall comparison={comparison} />}
          <div class="sides">
            {runs.map((run, at) => run && <Side key={at} title={at === 0 ? "Before" : "After"} run={run} />)}
          </div>
        </section>
      </header>
      {comparison ? (
        <>
          <WhatChanged comparison={comparison} />
          <Section title="Differences">
            <Differences comparison={comparison} />
          </Section>
          <Moves pair={{ before, after }} comparison={comparison} params={params} />
        </>
      ) : (
        <Pending error={error} />
      )}
    </Frame>
  );
}

/** Leads with the worst verdict among the metrics. */
function Overall({ comparison }: { comparison: Comparison }) {
  const verdicts = worstFirst(comparison).map(([, { verdict }]) => verdict);
  const [worst = "inconclusive"] = verdicts;
  const tally = (verdict: Verdict) => `${count(verdicts.filter((it) => it === verdict).length, "metric")} ${verdict}`;
  const word = worst === "worse" && verdicts.includes("better") ? "mixed" : worst;
  const grounds = [...new Set(verdicts)].map(tally).join(", ") || "Nothing was compared";
  return <Ruling tone={TONES[worst]} word={word} grounds={`${grounds}.`} />;
}

function Side({ title, run: { id, state, summary } }: { title: string; run: RunView }) {
  return (
    <a class="side" href={linkTo(["run", id])}>
      <span class="quiet small">{title}</span>
      <strong>{variantOrId({ id, variant: summary.variant })}</strong>
      <span class="actions">
        <Status of={state} /> <span class="quiet">{formatMoment(summary.startedAt)}</span>{" "}
        <PartialTag partial={summary.partial} />
      </span>
    </a>
  );
}

function WhatChanged({ comparison: { changed, usage } }: { comparison: Comparison }) {
  const lines = (texts: readonly string[]) => texts.length > 0 && texts.map((text) => <div key={text}>{text}</div>);
  const used = Object.entries(USAGE_FIGURES).map(([name, { title, format }]) => {
    const shift = usage[name];
    return [title, shift && `${format(shift.before)} → ${format(shift.after)} a trial`];
  });
  const facts = {
    "Set-up": lines(changed.map(({ description }) => description)) || "Nothing that a run records differs.",
    ...Object.fromEntries(used),
  };
  return (
    <Section title="What changed">
      <Facts facts={facts} />
    </Section>
  );
}
