import { formatCount, formatRepeat } from "../../../reporters/format.ts";
import { commonOutputLead, formatRegressed, leadsWithRegressions } from "../../../reporters/what-to-show.ts";
import type { RegressedTrial, Regressions } from "../../../runlog/comparison.ts";
import { formatReason } from "../../../runlog/format-figures.ts";
import type { RunView } from "../../shared/source.ts";
import { WhatChanged } from "../compare/what-changed.tsx";
import { revealAfterLink } from "../place.ts";
import { linkTo } from "../route.ts";
import { trialParams } from "../trial/trial-params.ts";
import { Section } from "../ui/frame.tsx";
import { Excerpt } from "../ui/text.tsx";
import { useBaselineLink } from "./gates.tsx";

const MAX_EXAMPLES = 3;

/** When regressions may explain a run's result: the examples that the terminal shows, and what changed since the baseline. */
export function Causes({ run }: { run: RunView }) {
  const { baseline } = run.summary;
  if (!baseline?.regressions || !leadsWithRegressions(run.summary, baseline)) return null;
  return (
    <>
      <Regressed run={run} regressions={baseline.regressions} />
      <WhatChanged comparison={baseline} />
    </>
  );
}

function Regressed({ run, regressions }: { run: RunView; regressions: Regressions }) {
  const { examples, commonOutput, count, heldOut } = regressions;
  const href = useBaselineLink(run)?.();
  const all = href && count > heldOut && (
    <a href={href} onClick={() => revealAfterLink("moves")}>
      See all {formatCount(count - heldOut)}
    </a>
  );
  return (
    <Section title={formatRegressed(regressions)} aside={all}>
      <div class="sheet">
        {commonOutput && (
          <p class="common-output">
            <span class="quiet">{commonOutputLead(regressions)}:</span>{" "}
            <strong>
              <Excerpt text={commonOutput.text || "(empty)"} />
            </strong>
          </p>
        )}
        {examples.slice(0, MAX_EXAMPLES).map((trial) => (
          <Example key={trial.id} run={run} trial={trial} />
        ))}
      </div>
    </Section>
  );
}

function Example({ run, trial }: { run: RunView; trial: RegressedTrial }) {
  const { id, repeat, input, before, output, reasons } = trial;
  const side = (title: string, text: string | undefined) => (
    <div>
      <div class="quiet small">{title}</div>
      {text ? <Excerpt text={text} /> : <span class="quiet">{text === undefined ? "no output" : "empty text"}</span>}
    </div>
  );
  return (
    <article class="regressed" aria-label={id}>
      <div>
        <div class="quiet small">
          <a href={linkTo(["run", run.id], trialParams(trial))}>
            <code>{id}</code>
          </a>{" "}
          {run.repeats > 1 && formatRepeat(repeat, run.repeats)}
        </div>
        <Excerpt text={input} />
      </div>
      {side("Before", before)}
      <div>
        {side("After", output)}
        <p class="bad small">{reasons.map(formatReason).join(" · ")}</p>
      </div>
    </article>
  );
}
