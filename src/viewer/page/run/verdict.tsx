import { DEFAULT_VARIANT } from "../../../evaluation/definition.ts";
import { formatCount, formatDuration } from "../../../reporters/format.ts";
import { count } from "../../../values/text.ts";
import { hasVerdict, type RunView } from "../../shared/source.ts";
import { formatMoment } from "../figures.ts";
import { PartialTag, Ruling, TONES } from "../ui/mark.tsx";
import { Remarks } from "../ui/notice.tsx";
import { CompareMenu } from "./compare-menu.tsx";
import { Gates } from "./gates.tsx";
import { showTrials } from "./query.ts";

export function Verdict({ run }: { run: RunView }) {
  const { summary } = run;
  const { evaluation, variant, samples, trials, errored } = summary;
  const facts = [
    count(samples, "sample"),
    trials > samples && count(trials, "trial"),
    errored > 0 && `${formatCount(errored)} errored`,
    summary.durationMs > 0 && formatDuration(summary.durationMs),
    formatMoment(summary.startedAt),
  ];
  return (
    <header class="verdict">
      <div>
        <h1>
          {evaluation} {variant !== DEFAULT_VARIANT && <span class="quiet">{variant}</span>}
        </h1>
        <p class="lede">{facts.filter(Boolean).join(" · ")}</p>
      </div>
      <div class="actions">
        <button type="button" class="button" onClick={showTrials}>
          Go to trials
        </button>
        {hasVerdict(run) && <CompareMenu run={run} />}
      </div>
      <Decision run={run} />
    </header>
  );
}

/** The verdict, its causes and the gates. */
export function Decision({ run }: { run: RunView }) {
  const { state, summary, plannedTrials } = run;
  return (
    <section class="sheet decision" aria-label="Verdict">
      <Ruling tone={TONES[state]} word={state} grounds={grounds(run)}>
        {state === "running" ? (
          <progress max={plannedTrials} value={summary.trials} />
        ) : (
          <PartialTag partial={summary.partial} />
        )}
      </Ruling>
      {state !== "running" && state !== "unknown" && <Remarks tone="bad" remarks={summary.problems} />}
      <Gates run={run} />
    </section>
  );
}

function grounds({ state, plannedTrials, summary: { gates, trials } }: RunView): string {
  if (state === "running")
    return `${formatCount(trials)} of ${count(plannedTrials, "trial")}. These are the figures so far.`;
  if (state === "unknown") return `It had reached ${formatCount(trials)} of ${count(plannedTrials, "trial")}.`;
  if (state === "invalid" || state === "interrupted") return "Don't rely on these figures.";
  if (gates.length === 0) return "No gates are set, so no score could fail it.";
  const failed = gates.filter((gate) => !gate.passed).length;
  return failed > 0 ? `${failed} of ${count(gates.length, "gate")} failed.` : `${count(gates.length, "gate")} met.`;
}
