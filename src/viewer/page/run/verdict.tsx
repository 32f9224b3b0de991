import { DEFAULT_VARIANT } from "../../../evaluation/definition.ts";
import { formatCount, formatDuration, formatGateValue } from "../../../reporters/format.ts";
import type { GateResult } from "../../../runlog/summary.ts";
import { count } from "../../../values/text.ts";
import { hasVerdict, type RunView } from "../../shared/source.ts";
import { formatMoment } from "../figures.ts";
import { Mark, PartialTag, Ruling, TONES } from "../ui/mark.tsx";
import { Remarks } from "../ui/notice.tsx";
import { CompareMenu } from "./compare-menu.tsx";
import { showTrials } from "./query.ts";

export function Verdict({ run }: { run: RunView }) {
  const { state, summary, plannedTrials } = run;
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
      <section class="sheet decision" aria-label="Verdict">
        <Ruling tone={TONES[state]} word={state} grounds={grounds(run)}>
          {state === "running" ? (
            <progress max={plannedTrials} value={trials} />
          ) : (
            <PartialTag partial={summary.partial} />
          )}
        </Ruling>
        {state !== "running" && state !== "unknown" && <Remarks tone="bad" remarks={summary.problems} />}
        <Gates run={run} />
      </section>
    </header>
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

function Gates({ run: { state, summary } }: { run: RunView }) {
  if (summary.gates.length === 0) return null;
  const isJudged = hasVerdict({ state });
  const row = (gate: GateResult) => {
    const outcome = gate.passed ? "passed" : "failed";
    const tone = isJudged ? TONES[outcome] : "neutral";
    return (
      <li key={gate.description}>
        <Mark tone={tone} label={isJudged ? outcome : undefined} />
        <div>
          {gate.description.replace(/(?<=[≥≤]) /, "\u00a0")} {!isJudged && <span class="tag neutral">not judged</span>}
          {gate.detail && <div class="quiet small">{gate.detail}</div>}
        </div>
        <strong class={tone === "bad" ? "number bad" : "number"}>{formatGateValue(gate)}</strong>
      </li>
    );
  };
  return (
    <ul class="gates" aria-label="Gates">
      {summary.gates.toSorted((a, b) => Number(a.passed) - Number(b.passed)).map(row)}
    </ul>
  );
}
