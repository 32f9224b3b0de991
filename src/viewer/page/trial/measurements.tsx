import type { MeasurementResult } from "../../../analysis/measurement-result.ts";
import { answersIn, UNNAMED_RATER } from "../../../calibration/labels/ratings.ts";
import type { ErrorRecord } from "../../../evaluation/errors.ts";
import { gatedFirst } from "../../../evaluation/gate-order.ts";
import type { MetricSpec } from "../../../evaluation/metric.ts";
import type { Labels } from "../../../evaluation/sample.ts";
import type { RunView, TrialView } from "../../shared/source.ts";
import { formatMeasurement, formatValue, toneOf } from "../figures.ts";
import { Section } from "../ui/frame.tsx";
import { Mark, type Tone } from "../ui/mark.tsx";
import { Notice } from "../ui/notice.tsx";
import { Text } from "../ui/text.tsx";
import { Folded, Value } from "../ui/value.tsx";

export function Measurements({ run, trial }: { run: RunView; trial: TrialView }) {
  const all = Object.entries(gatedFirst(trial.measurements, run.summary.gates));
  return (
    <Section title="Measurements">
      <div class="sheet">
        {all.map(([name, it], at) => {
          // One evaluator often gives all of its metrics the same reason.
          const isRepeated = it.rationale && it.rationale === all[at - 1]?.[1].rationale;
          return (
            <Measurement
              key={name}
              name={name}
              spec={run.summary.metrics[name] ?? {}}
              result={isRepeated ? { ...it, rationale: "As above." } : it}
              tone={toneOf(run, trial, name)}
              label={trial.labels?.[name]}
            />
          );
        })}
      </div>
    </Section>
  );
}

interface MeasurementProps {
  name: string;
  spec: MetricSpec;
  result: MeasurementResult;
  tone: Tone;
  label: Labels[string] | undefined;
}

function Measurement({ name, spec, result, tone, label }: MeasurementProps) {
  const { prompt, votes, alignment: _alignment, material: _material, ...details } = result.details ?? {};
  const level = result.value === null ? undefined : spec.levels?.find(({ value }) => value === Number(result.value));
  const answers = [...answersIn(label)];
  const opinions = [
    ...(Array.isArray(votes) ? votes.map(({ model, value }) => [model, value]) : []),
    ...answers.map(([rater, { rating }]) => [rater === UNNAMED_RATER ? "label" : `label by ${rater}`, rating]),
  ].filter(([, value]) => value !== undefined && value !== null);
  return (
    <article class="measurement" aria-label={name}>
      <Mark tone={tone} />
      <h3>{name}</h3>
      <div>
        <p>
          <strong class={tone === "neutral" ? undefined : tone}>{formatMeasurement(spec, result)}</strong>
          {level && <span class="quiet"> {level.description}</span>}
        </p>
        {opinions.length > 0 && (
          <p class="tags">
            {opinions.map(([who, value]) => (
              <span key={who} class="tag">
                {who}: {formatValue(spec, value)}
              </span>
            ))}
          </p>
        )}
        {answers.map(([rater, { note }]) => note && <Text key={rater} text={`Note by ${rater}: ${note}`} />)}
        {result.rationale && <Text text={result.rationale} />}
        {result.error && <ErrorNotice error={result.error} />}
        {typeof prompt === "string" && <Folded summary="The judge's prompt">{() => <Code text={prompt} />}</Folded>}
        {Object.keys(details).length > 0 && <Folded summary="Details">{() => <Value json={details} />}</Folded>}
      </div>
    </article>
  );
}

function Code({ text }: { text: string }) {
  return (
    <div class="pane-body code">
      <Text text={text} />
    </div>
  );
}

export function ErrorNotice({ error: { name, message, at, reply }, title }: { error: ErrorRecord; title?: string }) {
  return (
    <Notice tone="warning">
      {title && <strong>{title}</strong>}
      <Text text={name === "Error" ? message : `${name}: ${message}`} />
      {at && <code class="small">{at}</code>}
      {reply !== undefined && <Folded summary="The model's reply">{() => <Code text={reply} />}</Folded>}
    </Notice>
  );
}
