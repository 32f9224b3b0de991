import { useLayoutEffect, useRef } from "preact/hooks";
import { allowedRatings, isBlank, onScale, storedRating } from "../../../calibration/labels/ratings.ts";
import type { MetricSpec } from "../../../evaluation/metric.ts";
import type { Rating } from "../../../evaluation/sample.ts";
import { Mark } from "../ui/mark.tsx";
import { Text } from "../ui/text.tsx";
import { choicesOf, isTyped, ratingName } from "./choices.ts";
import { isSecondClick } from "./double-click.ts";
import type { Position, RatingSession } from "./rating-session.ts";

interface QuestionProps {
  session: RatingSession;
  position: Position;
  spec: MetricSpec;
}

/** Puts the cursor in a field of the question that keys answer. */
export function focusField(name: "rating" | "note"): void {
  const field = document.querySelector<HTMLInputElement>(`.question[aria-current=true] [name=${name}]`);
  field?.focus();
  if (name === "rating") field?.select();
}

export function Question({ session, position, spec }: QuestionProps) {
  const { metric } = position;
  const { rating, note } = session.answerAt(position);
  const saveNote = (text: string): void => {
    if (text.trim() !== session.answerAt(position).note) session.change(position, { note: text.trim() });
  };
  return (
    <section class="card question" aria-label={metric} aria-current={metric === session.position.metric}>
      <h3>{metric}</h3>
      {spec.description && <Text text={spec.description} />}
      {isTyped(spec) && <RatingField session={session} position={position} spec={spec} />}
      {choicesOf(spec).map((choice) => (
        <button
          key={choice.name}
          type="button"
          aria-pressed={choice.rating === rating}
          onClick={(event) => !isSecondClick(event) && session.rate(metric, choice.rating)}
        >
          {choice.key ? <kbd>{choice.key}</kbd> : <strong>{choice.name}</strong>}
          <span dir="auto">
            {choice.key && choice.name !== choice.key && <strong>{choice.name} </strong>}
            {choice.description}
          </span>
          {choice.rating === rating && <Mark tone="good" />}
        </button>
      ))}
      <Field
        name="note"
        label={`Note on ${metric}`}
        placeholder="Why? A note is optional"
        saved={note}
        isLocked={session.failure !== undefined}
        onLeave={saveNote}
      />
    </section>
  );
}

function RatingField({ session, position, spec }: QuestionProps) {
  const { metric } = position;
  const saved = ratingName(spec, session.answerAt(position).rating);
  const isWord = spec.kind === "category";
  const isCurrent = metric === session.position.metric;
  const isShown = session.output.sections !== undefined;
  // Outside the field, the letters of a name would be taken for the page's keys.
  useLayoutEffect(() => {
    if (isWord && isCurrent && isShown) focusField("rating");
  }, [isCurrent, isShown]);

  /** Null for an empty field, and undefined for one that is off the scale. */
  function read(text: string): Rating | undefined {
    if (isBlank(text)) return null;
    const value = onScale(spec, text);
    if (value !== undefined) return storedRating(spec, value);
    session.tell(`"${text}" was not saved. Give ${allowedRatings(spec)}.`);
    return undefined;
  }

  return (
    <Field
      name="rating"
      label={`Rating for ${metric}`}
      placeholder={`Type ${allowedRatings(spec)}, then Enter`}
      saved={saved}
      isLocked={session.failure !== undefined}
      onStep={(by) => session.open(position.at + by)}
      onEnter={(text) => {
        const rating = read(text);
        if (rating != null) session.rate(metric, rating);
        return rating !== undefined;
      }}
      onLeave={(text) => {
        const rating = read(text);
        if (rating !== undefined && rating !== session.answerAt(position).rating) session.change(position, { rating });
      }}
    />
  );
}

interface FieldProps {
  name: "rating" | "note";
  label: string;
  placeholder: string;
  saved: string;
  isLocked: boolean;
  /** Says whether the field may now be left. */
  onEnter?(text: string): boolean;
  onLeave(text: string): void;
  onStep?(by: number): void;
}

/** Text that is saved by Enter or by leaving the field, and put back by Escape. A note may have several lines. */
function Field({ name, label, placeholder, saved, isLocked, onEnter, onLeave, onStep }: FieldProps) {
  const field = useRef<HTMLTextAreaElement & HTMLInputElement>(null);
  const text = (): string => field.current?.value ?? "";
  const restore = (): void => {
    if (field.current) field.current.value = saved;
  };
  useLayoutEffect(restore, [saved]);

  function onKeyDown(event: KeyboardEvent): void {
    // The page's own keys don't apply in a field, unless there is nothing in it to move through.
    event.stopPropagation();
    if (text() === "" && /^Arrow(Left|Right)$/.test(event.key)) onStep?.(event.key === "ArrowLeft" ? -1 : 1);
    const isEnter = event.key === "Enter" && !event.shiftKey;
    if (event.isComposing || !(isEnter || event.key === "Escape")) return;
    event.preventDefault();
    if (!isEnter) restore();
    if (isEnter && !event.repeat && onEnter?.(text()) === false) field.current?.select();
    else field.current?.blur();
  }

  const Tag = name === "note" ? "textarea" : "input";
  const shared = { name, placeholder, "aria-label": label, readOnly: isLocked, autocomplete: "off", onKeyDown };
  return <Tag {...shared} ref={field} dir="auto" onBlur={() => field.current && onLeave(text())} />;
}
