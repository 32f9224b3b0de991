import { formatCount } from "../../../reporters/format.ts";
import { clip, count } from "../../../values/text.ts";
import { Mark } from "../ui/mark.tsx";
import { ratingName } from "./choices.ts";
import { isSecondClick } from "./double-click.ts";
import { focusField } from "./question.tsx";
import type { Change, RatingSession } from "./rating-session.ts";

/** Stays in sight at the foot of the window, and says what was last saved, or what couldn't be. */
export function SaveBar({ session }: { session: RatingSession }) {
  const { failure, hint, history, unsaved } = session;
  const last = history.at(-1);
  if (failure) {
    return (
      <div class="save-bar failed" role="alert">
        <Mark tone="bad" />
        <p>
          <strong>{count(unsaved.length, "change was", "changes were")} not saved.</strong> {failure}
        </p>
        <button type="button" class="button" onClick={() => session.retry()}>
          Try again
        </button>
      </div>
    );
  }
  const addNote = ({ at, metric }: Change): void => {
    session.open(at, metric);
    // The question is drawn by then.
    requestAnimationFrame(() => focusField("note"));
  };
  const report = last && `${unsaved.length > 0 ? "Saving" : "Saved"} ${describe(session, last)}`;
  return (
    <div class="save-bar" role="log" aria-label="Last change">
      {hint ? <Mark tone="warning" /> : last && <Mark tone={unsaved.length > 0 ? "neutral" : "good"} />}
      <p>{hint ?? report ?? <span class="quiet">Each rating is saved to {session.sheet.file} at once.</span>}</p>
      {last && (
        <>
          <button type="button" class="button" onClick={() => addNote(last)}>
            Add a note
          </button>
          <button type="button" class="button" onClick={(event) => !isSecondClick(event) && session.undo()}>
            Undo
          </button>
        </>
      )}
    </div>
  );
}

function describe({ sheet, items }: RatingSession, { at, metric, after: { rating } }: Change): string {
  const given = rating == null ? "no rating" : ratingName(sheet.metrics[metric] ?? {}, rating);
  const what = rating === undefined ? `a note on ${metric}` : `${metric}: ${given}`;
  return `${what} for output ${formatCount(at + 1)} (${clip(items[at]?.id ?? "", 40)})`;
}
