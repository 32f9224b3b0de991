import type { ComponentChildren } from "preact";
import { useErrorBoundary } from "preact/hooks";
import type { Remark } from "../../../runlog/summary.ts";
import { NO_SERVER } from "../data/server-backend.ts";
import type { Loaded, Watched } from "../data/use-data.ts";
import { Some } from "./controls.tsx";
import { Frame } from "./frame.tsx";
import { Mark, type Tone } from "./mark.tsx";

export function Notice({ tone, children }: { tone: Tone; children: ComponentChildren }) {
  return (
    <div class={`notice ${tone}`} role={tone === "bad" ? "alert" : "note"}>
      {tone !== "neutral" && <Mark tone={tone} />}
      <div>{children}</div>
    </div>
  );
}

export function Remarks({ tone, remarks }: { tone: Tone; remarks: readonly Remark[] }) {
  return (
    <Some items={remarks} first={4}>
      {(shown) =>
        shown.map(({ message }) => (
          <Notice key={message} tone={tone}>
            {message}
          </Notice>
        ))
      }
    </Some>
  );
}

export function CutOff({ isCutOff }: Pick<Watched, "isCutOff">) {
  return isCutOff ? <Notice tone="bad">{NO_SERVER} This page no longer updates.</Notice> : null;
}

/** Stands in for data that hasn't come. */
export function Pending({ error }: Pick<Loaded<unknown>, "error">) {
  return error === undefined ? <p class="loading">Loading…</p> : <Notice tone="bad">{error}</Notice>;
}

/** A log can be valid JSON and still lack what a view needs. That spoils the one view. */
export function Boundary({ children }: { children: ComponentChildren }) {
  const [error] = useErrorBoundary();
  if (!error) return children;
  return (
    <Frame trail={[]}>
      <Notice tone="bad">This view can't be drawn, so its log may be damaged. ({String(error)})</Notice>
    </Frame>
  );
}
