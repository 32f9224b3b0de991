import { useLayoutEffect, useRef } from "preact/hooks";
import { formatRepeat } from "../../../reporters/format.ts";
import { hasVerdict, type RunView } from "../../shared/source.ts";
import { useRuns } from "../data/use-data.ts";
import { adjust, type Params, stepBackTo } from "../route.ts";
import { queryIn } from "../run/query.ts";
import { useKeys } from "../ui/controls.tsx";
import { PartialTag, Status } from "../ui/mark.tsx";
import { Pending } from "../ui/notice.tsx";
import { TrialBody } from "./trial-body.tsx";
import { NO_TRIAL, type OpenTrial, trialParams } from "./trial-params.ts";

interface TrialDialogProps {
  run: RunView;
  open: OpenTrial;
  params: Params;
  revision: string;
}

/** A trial over its run, so that the table keeps its place. */
export function TrialDialog({ run, open: { id, repeat, at }, params, revision }: TrialDialogProps) {
  const dialog = useRef<HTMLDialogElement>(null);
  const { data: trial, error, isStale } = useRuns("trial", { run: run.id, id, repeat }, revision);
  const [previous, next] = useNeighbours(run, params, at);
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    // Only closing gives the focus back to the table, and Back would merely remove the dialog.
    return () => element?.close();
  }, []);
  useLayoutEffect(() => dialog.current?.scrollTo({ top: 0 }), [trial?.id, trial?.repeat]);
  useKeys((key) => {
    const neighbour = { k: previous, j: next }[key];
    if (neighbour) adjust(neighbour);
    return neighbour !== undefined;
  });
  const close = (): void => dialog.current?.close();
  const step = (text: string, key: string, neighbour: Params | undefined) => (
    <button type="button" class="button" aria-disabled={!neighbour} onClick={() => neighbour && adjust(neighbour)}>
      {text} <kbd>{key}</kbd>
    </button>
  );
  return (
    // biome-ignore lint/a11y/useKeyWithClickEvents: a dialog closes on Escape by itself.
    <dialog
      ref={dialog}
      class="drawer"
      aria-label={`Trial ${id}`}
      onClose={() => dialog.current && stepBackTo(NO_TRIAL)}
      onClick={(event) => event.target === dialog.current && close()}
    >
      <div tabIndex={-1} autofocus>
        <header>
          <h2>
            <code>{trial?.id ?? id}</code>
            {run.repeats > 1 && <span class="quiet small">{formatRepeat(trial?.repeat ?? repeat, run.repeats)}</span>}
            {trial && <Status of={trial.outcome} />}
            {!hasVerdict(run) && <span class="tag warning">{run.state} run</span>}
            {run.state !== "running" && <PartialTag partial={run.summary.partial} />}
          </h2>
          <div class="actions">
            {step("Previous", "k", previous)}
            {step("Next", "j", next)}
            <button type="button" class="button" onClick={close}>
              Close <kbd>esc</kbd>
            </button>
          </div>
        </header>
        <div class="drawer-body" aria-busy={isStale}>
          {trial ? (
            <TrialBody key={`${trial.repeat} ${trial.id}`} run={run} trial={trial} diff={params.diff !== undefined} />
          ) : (
            <Pending error={error} />
          )}
        </div>
      </div>
    </dialog>
  );
}

/** The parameters of the trials before and after this one in the table. */
function useNeighbours(run: RunView, params: Params, at: number | undefined): (Params | undefined)[] {
  const offset = Math.max(0, (at ?? 0) - 1);
  const { data, isStale } = useRuns("trials", {
    run: run.id,
    query: queryIn(params),
    offset,
    limit: at === undefined ? 0 : 3,
  });
  if (at === undefined || isStale) return [];
  return [at - 1, at + 1].map((place) => {
    const row = data?.items[place - offset];
    return row && trialParams(row, place);
  });
}
