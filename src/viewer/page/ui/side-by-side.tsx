import { type ChangeObject, diffLines, diffWordsWithSpace } from "diff";
import type { ComponentChildren } from "preact";
import { useMemo, useState } from "preact/hooks";
import { formatCount } from "../../../reporters/format.ts";
import type { Json } from "../../../values/json.ts";
import { indented } from "../../shared/encoded.ts";
import { adjust } from "../route.ts";
import { needsFixedWidth, Text } from "./text.tsx";
import { Value } from "./value.tsx";

const MAX_DIFFED_LENGTH = 200_000;
/** How many unchanged characters stay in sight at each side of a change. */
const CONTEXT = 300;
const DIFF_TIMEOUT_MS = 150;

type Titled = { title: ComponentChildren; note?: string | undefined };

export function Pane({ title, note, children }: Titled & { children: ComponentChildren }) {
  return (
    <div class="pane">
      <h3>{title}</h3>
      <div class="pane-body">{children}</div>
      {note && (
        <div class="quiet small">
          <Text text={note} />
        </div>
      )}
    </div>
  );
}

export function DiffSwitch({ isOn }: { isOn: boolean }) {
  return (
    <label class="switch">
      <input type="checkbox" checked={isOn} onChange={() => adjust({ diff: isOn ? undefined : "1" })} />
      Show differences
    </label>
  );
}

type Side = Titled & { json: Json; isError?: boolean };

/** Two values, and with `diff`, what only the left has struck out and what only the right has underlined. */
export function SideBySide({ left, right, diff }: { left: Side; right: Side; diff: boolean }) {
  const changes = useMemo(
    () => (diff ? changesBetween(left.json, right.json) : undefined),
    [left.json, right.json, diff],
  );
  const isCode = changes && [left.json, right.json].some((json) => typeof json !== "string" || needsFixedWidth(json));
  const draw = ({ title, note, json, isError }: Side, Own: "del" | "ins", other: "added" | "removed") => (
    <Pane title={title} note={note}>
      {changes ? (
        <div class={isCode ? "text code" : "text"}>
          {changes.map(
            (it) => !it[other] && (it.added || it.removed ? <Own>{it.value}</Own> : <Unchanged text={it.value} />),
          )}
        </div>
      ) : (
        <div class={isError ? "warning" : undefined}>
          <Value json={json} />
        </div>
      )}
    </Pane>
  );
  return (
    <>
      <div class="side-by-side">
        {draw(left, "del", "added")}
        {draw(right, "ins", "removed")}
      </div>
      {diff && !changes && <p class="quiet small">These are too long, or too unlike, to mark their differences.</p>}
      {changes?.every((it) => !it.added && !it.removed) && <p class="quiet small">They are the same.</p>}
    </>
  );
}

function Unchanged({ text }: { text: string }) {
  const [isOpen, setOpen] = useState(false);
  const characters = [...text];
  if (isOpen || characters.length < 3 * CONTEXT) return text;
  return (
    <>
      {characters.slice(0, CONTEXT).join("")}
      <button type="button" class="more" onClick={() => setOpen(true)}>
        Show {formatCount(characters.length - 2 * CONTEXT)} unchanged characters
      </button>
      {characters.slice(-CONTEXT).join("")}
    </>
  );
}

function changesBetween(left: Json, right: Json): ChangeObject<string>[] | undefined {
  const isText = typeof left === "string" && typeof right === "string";
  const [a, b] = isText ? [left, right] : [indented(left), indented(right)];
  if (Math.max(a.length, b.length) > MAX_DIFFED_LENGTH) return undefined;
  const options = { timeout: DIFF_TIMEOUT_MS };
  return diffWordsWithSpace(a, b, options) ?? diffLines(a, b, options);
}
