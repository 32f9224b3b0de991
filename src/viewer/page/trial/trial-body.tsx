import { outputBesidesTurns } from "../../../evaluation/conversation.ts";
import { culpritOf } from "../../../evaluation/culprit.ts";
import type { Alignment } from "../../../evaluators/trajectory/alignment.ts";
import { formatDuration, usageParts } from "../../../reporters/format.ts";
import type { RunView, TrialView } from "../../shared/source.ts";
import { Facts, Section } from "../ui/frame.tsx";
import { DiffSwitch, Pane, SideBySide } from "../ui/side-by-side.tsx";
import { Value } from "../ui/value.tsx";
import { CallAlignment } from "./call-alignment.tsx";
import { Conversation, turnsIn } from "./conversation.tsx";
import { ErrorNotice, Measurements } from "./measurements.tsx";
import { Timeline, timelineIn } from "./timeline.tsx";
import { messagesIn, Transcript } from "./transcript.tsx";

export function TrialBody({ run, trial, diff }: { run: RunView; trial: TrialView; diff: boolean }) {
  const { input, expected, error, metadata, usage, earlierErrors } = trial;
  const messages = messagesIn(trial.messages);
  const [turns, timeline] = [turnsIn(trial.turns), timelineIn(trial.timeline)];
  const output = turns.length > 0 ? outputBesidesTurns(trial.output) : trial.output;
  const durationMs = trial.usageValues["usage.durationMs"];
  const facts = {
    Latency: typeof durationMs === "number" && formatDuration(durationMs),
    Usage: usage && usageParts(usage).join(" · "),
    "Simulated user": trial.simulatorUsage && usageParts(trial.simulatorUsage).join(" · "),
    Metadata: metadata && Object.keys(metadata).length > 0 && <Value json={metadata} />,
  };
  return (
    <>
      {error && <ErrorNotice error={error} title={`The ${culpritOf(error)} failed`} />}
      <Pane title="Input">
        <Value json={input} />
      </Pane>
      {turns.length > 0 && <Conversation turns={turns} messages={messages} ended={trial.conversation?.ended} />}
      {output !== undefined && expected !== undefined ? (
        <div class="with-switch">
          <DiffSwitch isOn={diff} />
          <SideBySide
            left={{ title: "Output", json: output }}
            right={{ title: "Expected", json: expected }}
            diff={diff}
          />
        </div>
      ) : (
        Object.entries({ Output: output, Expected: expected }).map(
          ([title, json]) =>
            json !== undefined && (
              <Pane key={title} title={title}>
                <Value json={json} />
              </Pane>
            ),
        )
      )}
      {!error && <Measurements run={run} trial={trial} />}
      {Object.entries(trial.measurements).map(
        ([name, { details }]) =>
          details?.alignment && (
            <CallAlignment key={name} metric={name} alignment={details.alignment as Alignment} messages={messages} />
          ),
      )}
      {timeline.length > 0 && <Timeline entries={timeline} />}
      {messages.length > 0 && <Transcript messages={messages} />}
      {earlierErrors.length > 0 && (
        <Section title="Earlier attempts">
          {earlierErrors.map((earlier, at) => (
            <ErrorNotice key={at} error={earlier} />
          ))}
        </Section>
      )}
      {Object.values(facts).some(Boolean) && (
        <Section title="About this trial">
          <Facts facts={facts} />
        </Section>
      )}
    </>
  );
}
