import { pairCounts, verdictWord } from "../../../reporters/format-change.ts";
import type { Comparison } from "../../../runlog/comparison.ts";
import { count } from "../../../values/text.ts";
import { runOfBaseline } from "../../shared/run-ids.ts";
import type { RunPair, RunView } from "../../shared/source.ts";
import { useBackend, useRuns } from "../data/use-data.ts";
import { formatMoment, variantOrId } from "../figures.ts";
import { linkTo, type Params } from "../route.ts";
import { Frame, Section } from "../ui/frame.tsx";
import { Errored, PartialTag, Ruling, Status, TONES } from "../ui/mark.tsx";
import { Pending } from "../ui/notice.tsx";
import { Differences, inGateOrder, worstFirst } from "./differences.tsx";
import { Moves } from "./moves.tsx";
import { WhatChanged } from "./what-changed.tsx";

export function ComparePage({ params, ...names }: RunPair & { params: Params }) {
  const loaded = [useRuns("run", { run: names.before }), useRuns("run", { run: names.after })];
  const [before, after] = loaded.map(({ data }) => data);
  if (before && after) return <Compared runs={[before, after]} params={params} />;
  return (
    <Frame trail={[{ name: "Compare" }]}>
      <Pending error={loaded.find(({ error }) => error)?.error} />
    </Frame>
  );
}

function Compared({ runs, params }: { runs: [RunView, RunView]; params: Params }) {
  const [{ id: before }, { id: after, summary }] = runs;
  const { data, error } = useRuns("comparison", { before, after });
  const comparison = data && inGateOrder(data, summary.gates);
  const { evaluation } = summary;
  const trail = [{ name: evaluation, href: linkTo(["runs", evaluation]) }, { name: "Compare" }];
  return (
    <Frame trail={trail}>
      <header class="verdict">
        <div>
          <h1>{evaluation}</h1>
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
            {runs.map((run, at) => (
              <Side key={at} title={at === 0 ? "Before" : "After"} run={run} />
            ))}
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

function Overall({ comparison }: { comparison: Comparison }) {
  const { verdict, chosenSamples, metrics } = comparison;
  if (!verdict) return null;
  if (chosenSamples)
    return <Ruling tone="neutral" word="no verdict" grounds="These samples were chosen, so they are only counted." />;
  const words = worstFirst(comparison).map(([, metric]) => verdictWord(metric));
  const tally = (word: string) =>
    `${count(words.filter((it) => it === word).length, "metric")} ${word === "no verdict" ? "with no verdict" : word}`;
  const grounds = [...new Set(words)].map(tally).join(", ") || "Nothing was compared";
  const newErrors = Math.max(0, ...Object.values(metrics).map((metric) => metric.newErrors ?? 0));
  return (
    <Ruling tone={TONES[verdict]} word={verdict} grounds={`${grounds}.`}>
      {newErrors > 0 && <span class="tag warning">{count(newErrors, "new error")}</span>}
    </Ruling>
  );
}

function Side({ title, run: { id, state, summary } }: { title: string; run: RunView }) {
  return (
    <a class="side" href={linkTo(["run", id])}>
      <span class="quiet small">{title}</span>
      <strong>{variantOrId({ id, variant: summary.variant })}</strong>
      <span class="actions">
        {runOfBaseline(id) === undefined && <Status of={state} />} <Errored count={summary.errored} />{" "}
        <span class="quiet">{formatMoment(summary.startedAt)}</span> <PartialTag partial={summary.partial} />
      </span>
    </a>
  );
}
