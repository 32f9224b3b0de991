import { formatDuration, usageParts } from "../../../reporters/format.ts";
import { endingParts } from "../../../reporters/format-conversations.ts";
import { formatGit } from "../../../reporters/format-listing.ts";
import type { Json } from "../../../values/json.ts";
import { oneLine } from "../../shared/encoded.ts";
import type { RunView } from "../../shared/source.ts";
import { Facts, Section } from "../ui/frame.tsx";
import { Remarks } from "../ui/notice.tsx";
import { Value } from "../ui/value.tsx";

export function About({ run }: { run: RunView }) {
  const { usage, usageMetrics, info, notes } = run.summary;
  const latency = usageMetrics.durationMs;
  const ifAny = (json: Json) => json !== null && oneLine(json) !== "" && <Value json={json} />;
  const facts = {
    Run: <code>{run.id}</code>,
    File: run.file,
    Commit: run.git && formatGit(run.git),
    Latency:
      latency?.scored &&
      `median ${formatDuration(latency.median)} · p95 ${formatDuration(latency.percentiles[95] ?? null)}`,
    Subject: usage.subject.calls > 0 && usageParts(usage.subject).join(" · "),
    Conversations: endingParts(run.summary.conversations).join(" · "),
    "Simulated user": usage.simulator && usageParts(usage.simulator).join(" · "),
    Judges:
      usage.evaluators.calls + (usage.evaluators.reusedVerdicts ?? 0) > 0 && usageParts(usage.evaluators).join(" · "),
    Settings: ifAny(run.settings),
    Info: ifAny(info),
  };
  return (
    <Section title="About this run">
      <Facts facts={facts} />
      <Remarks tone="neutral" remarks={notes} />
    </Section>
  );
}
