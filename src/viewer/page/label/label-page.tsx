import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Section } from "../../../calibration/labels/sections.ts";
import { outputBesidesTurns } from "../../../evaluation/conversation.ts";
import { evaluatorOf } from "../../../evaluation/declaration.ts";
import { formatCount } from "../../../reporters/format.ts";
import type { LabelSheet, LabelSource } from "../../shared/label-source.ts";
import { useBackend, useLoaded } from "../data/use-data.ts";
import { adjust, type Params } from "../route.ts";
import { Conversation, turnsIn } from "../trial/conversation.tsx";
import { messagesIn, Transcript } from "../trial/transcript.tsx";
import { useKeys } from "../ui/controls.tsx";
import { Frame } from "../ui/frame.tsx";
import { Notice, Pending } from "../ui/notice.tsx";
import { Pane } from "../ui/side-by-side.tsx";
import { Text } from "../ui/text.tsx";
import { Value } from "../ui/value.tsx";
import { choicesOf, isTyped } from "./choices.ts";
import { OutputList } from "./output-list.tsx";
import { focusField, Question } from "./question.tsx";
import { RatingSession } from "./rating-session.ts";
import { SaveBar } from "./save-bar.tsx";

export function LabelPage({ params }: { params: Params }) {
  const source = useBackend().labels as LabelSource;
  const { data: sheet, error } = useLoaded(() => source.labelSheet({}), "sheet");
  return (
    <Frame trail={[{ name: "Label" }]}>
      {!sheet && <Pending error={error} />}
      {sheet?.items.length === 0 && <p class="empty">{sheet.file} has no outputs to label.</p>}
      {sheet?.items[0] && <Labelling source={source} sheet={sheet} params={params} />}
    </Frame>
  );
}

function Labelling({ source, sheet, params }: { source: LabelSource; sheet: LabelSheet; params: Params }) {
  const [, setDrawn] = useState({});
  const [session] = useState(() => new RatingSession(source, sheet, params.item, () => setDrawn({})));
  const [isListOpen, setListOpen] = useState(false);
  const { items, position, output } = session;
  const { at } = position;
  const id = items[at]?.id;
  const done = items.filter(
    (_, place) => !session.unratedIn(place) && !session.unsaved.some((it) => it.at === place),
  ).length;
  usePlace(session, params);
  useRatingKeys(session);

  return (
    <>
      <header class="verdict">
        <div>
          <h1>
            Output {formatCount(at + 1)} <span class="quiet">of {formatCount(items.length)}</span>
          </h1>
          <p class="lede">
            <code dir="auto">{id}</code> ·{" "}
            <span role="status">
              {formatCount(done)} rated by {sheet.rater}
            </span>
          </p>
        </div>
        <div class="actions">
          <button type="button" class="button" aria-expanded={isListOpen} onClick={() => setListOpen(!isListOpen)}>
            All outputs
          </button>
          <button type="button" class="button" aria-disabled={at === 0} onClick={() => session.open(at - 1)}>
            <kbd>←</kbd> Previous
          </button>
          <button
            type="button"
            class="button"
            aria-disabled={at === items.length - 1}
            onClick={() => session.open(at + 1)}
          >
            Next <kbd>→</kbd>
          </button>
        </div>
        <progress class="whole" max={items.length} value={done} aria-label="Outputs rated" />
      </header>
      {isListOpen && <OutputList session={session} onChosen={() => setListOpen(false)} />}
      {done === items.length && (
        <Notice tone="good">Every output is rated. Stop the command with Ctrl-C when you have finished.</Notice>
      )}
      <div class="labelling" key={id}>
        <div>
          <Instructions metrics={sheet.metrics} />
          {output.sections?.map((section) => <ShownSection key={section.title} section={section} />) ?? (
            <Pending {...output} />
          )}
        </div>
        <div class="questions">
          {Object.entries(sheet.metrics).map(([metric, spec]) => (
            <Question key={metric} session={session} position={{ at, metric }} spec={spec} />
          ))}
          <p class="caption">
            {session.metrics.length > 1 && (
              <>
                <kbd>j</kbd> <kbd>k</kbd> change the question.{" "}
              </>
            )}
            <kbd>w</kbd> writes a note, <kbd>backspace</kbd> undoes, and <kbd>delete</kbd> clears this rating. The
            judge's scores are hidden.
          </p>
        </div>
      </div>
      <SaveBar session={session} />
    </>
  );
}

/** What the judges were told, where a question doesn't already say it. */
function Instructions({ metrics }: Pick<LabelSheet, "metrics">) {
  const told = Object.entries(metrics).flatMap(([name, { instructions, description }]) =>
    instructions && instructions !== description ? [[evaluatorOf(name), instructions] as const] : [],
  );
  return Array.from(new Map(told), ([judge, text]) => (
    <div key={judge} class="instructions">
      <Pane title={`Instructions for ${judge}`}>
        <Text text={text} />
      </Pane>
    </div>
  ));
}

function ShownSection({ section: { kind, title, json, conversation } }: { section: Section }) {
  if (conversation) {
    const rest = outputBesidesTurns(json);
    const { turns, messages, ended } = conversation;
    return (
      <>
        <Conversation turns={turnsIn(turns)} messages={messagesIn(messages)} ended={ended} />
        {rest !== undefined && <ShownSection section={{ kind, title, json: rest }} />}
      </>
    );
  }
  if (kind === "transcript") return messagesIn(json).length > 0 && <Transcript messages={messagesIn(json)} />;
  return (
    <Pane title={title.replace(/^./, (initial) => initial.toUpperCase())}>
      <Value json={json} />
    </Pane>
  );
}

/** Keeps the address and the scroll position with the session, and asks before unsaved work is left. */
function usePlace(session: RatingSession, params: Params): void {
  const { at, metric } = session.position;
  const id = session.items[at]?.id;
  const shownId = useRef(id);
  useLayoutEffect(() => {
    const asked = session.items.findIndex((item) => item.id === params.item);
    if (params.item !== shownId.current) session.open(asked);
  }, [params.item]);

  // A new output is read from its top, and the question that the keys answer must be in sight.
  const isFirstDraw = useRef(true);
  useLayoutEffect(() => {
    if (shownId.current !== id) {
      shownId.current = id;
      adjust({ item: id });
      scrollTo(0, 0);
    } else if (!isFirstDraw.current) {
      document.querySelector(".question[aria-current=true]")?.scrollIntoView({ block: "nearest" });
    }
    isFirstDraw.current = false;
  }, [id, metric]);

  useEffect(() => {
    const guard = (event: BeforeUnloadEvent): void => {
      // Leaving a field saves what was typed in it.
      (document.activeElement as HTMLElement | null)?.blur();
      if (session.unsaved.length > 0) event.preventDefault();
    };
    addEventListener("beforeunload", guard);
    return () => removeEventListener("beforeunload", guard);
  }, []);
}

function useRatingKeys(session: RatingSession): void {
  /** The number being typed, if its first digit was taken for a whole rating. */
  const typed = useRef("");
  useKeys((key, isHeld) => {
    // A key that is held down would rate outputs that no one has read.
    if (isHeld && !key.startsWith("Arrow")) return false;
    const { position, metrics, sheet } = session;
    const { at, metric } = position;
    const spec = sheet.metrics[metric] ?? {};

    // In "3.5" on a scale of whole levels, the 3 is saved by the time the point comes. The 5 must rate nothing.
    if (/^\d[.,]\d?$/.test(typed.current + key)) {
      typed.current += key;
      session.tell("That scale has whole levels only, so the fraction was left out. Backspace undoes the rating.");
      return true;
    }
    const choice = choicesOf(spec).find((it) => it.key === key.toLowerCase());
    typed.current = choice ? key : "";
    const actions: Record<string, () => void> = {
      ArrowLeft: () => session.open(at - 1),
      ArrowRight: () => session.open(at + 1),
      j: () => session.open(at, metrics[metrics.indexOf(metric) + 1] ?? metric),
      k: () => session.open(at, metrics[metrics.indexOf(metric) - 1] ?? metric),
      w: () => focusField("note"),
      Backspace: () => session.undo(),
      Delete: () => session.change(position, { rating: null }),
    };
    if (choice) session.rate(metric, choice.rating);
    else if (actions[key]) actions[key]();
    // The key isn't taken, so the browser types it into the field.
    else if (isTyped(spec) && /^\S$/u.test(key)) focusField("rating");
    return Boolean(choice ?? actions[key]);
  });
}
