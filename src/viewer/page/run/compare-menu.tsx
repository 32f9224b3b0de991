import { useState } from "preact/hooks";
import { formatPartial } from "../../../reporters/format.ts";
import { hasVerdict, type RunView } from "../../shared/source.ts";
import { useCompareLink } from "../compare/use-compare-link.ts";
import { useBackend, useLoaded } from "../data/use-data.ts";
import { formatMoment, variantOrId } from "../figures.ts";

const RUNS_OFFERED = 30;

/** The evaluation's other runs. A server reads every log to list them, so it is asked only once the menu is opened. */
export function CompareMenu({ run: { id, summary } }: { run: RunView }) {
  const { runs, isLive } = useBackend();
  const compareLink = useCompareLink();
  const [isOpen, setOpen] = useState(false);
  const { data, error } = useLoaded(async () => (isOpen || !isLive ? runs.runs({}) : undefined), isOpen);
  const newestFirst = data?.runs ?? [];
  const own = newestFirst.findIndex((run) => run.id === id);
  const others = newestFirst.flatMap((other, at) => {
    const href = at > own ? compareLink(other.id, id) : compareLink(id, other.id);
    return href && other.evaluation === summary.evaluation && hasVerdict(other) ? { ...other, href } : [];
  });
  if (!isLive && others.length === 0) return null;
  return (
    <details class="menu" onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary class="button">Compare with</summary>
      <div>
        {others.slice(0, RUNS_OFFERED).map((other) => (
          <a key={other.id} href={other.href}>
            {variantOrId(other)}
            <span class="quiet small">
              {formatMoment(other.startedAt)} · {other.state}
              {other.partial && ` · only ${formatPartial(other.partial)}`}
            </span>
          </a>
        ))}
        {others.length === 0 && (
          <p class="quiet">{error ?? (data ? "This evaluation has no other valid run." : "Loading…")}</p>
        )}
      </div>
    </details>
  );
}
