import type { ComponentChildren } from "preact";
import { formatCount, formatPartial } from "../../../reporters/format.ts";
import type { RunListing } from "../../shared/source.ts";

export type Tone = "good" | "bad" | "warning" | "neutral" | "busy" | "moved";

/** Each tone has its own shape, so that colour is never the only sign. */
const STROKES: Record<Tone, string> = {
  good: "M3 8.5l3.4 3.4L13 4.6",
  bad: "M4 4l8 8M12 4l-8 8",
  warning: "M8 2.2L14.4 13.4H1.6zM8 6.8v2.6M8 11.4v.1",
  neutral: "M4 8h8",
  moved: "M2.5 8h11M5.5 5l-3 3 3 3M10.5 5l3 3-3 3",
  busy: "M8 2.5A5.5 5.5 0 1 1 2.5 8",
};

export const TONES = {
  measured: "neutral",
  passed: "good",
  failed: "bad",
  errored: "warning",
  invalid: "warning",
  interrupted: "warning",
  unknown: "warning",
  running: "busy",
  better: "good",
  worse: "bad",
  mixed: "bad",
  unchanged: "neutral",
  changed: "moved",
  inconclusive: "neutral",
  "no verdict": "neutral",
  "breaks-gate": "bad",
} as const satisfies Record<string, Tone>;

/** Without a label, it only decorates the words beside it. */
export function Mark({ tone, label }: { tone: Tone; label?: string }) {
  return (
    <svg class={`mark ${tone}`} viewBox="0 0 16 16" role="img" aria-label={label} aria-hidden={!label}>
      <path d={STROKES[tone]} />
    </svg>
  );
}

export function Status({ of }: { of: keyof typeof TONES }) {
  return (
    <span class={`status ${TONES[of]}`}>
      <Mark tone={TONES[of]} />
      {of}
    </span>
  );
}

/** Goes wherever a run on part of its dataset is shown. */
export function PartialTag({ partial }: Pick<RunListing, "partial">) {
  return partial ? <span class="tag warning">only {formatPartial(partial)}</span> : null;
}

/** Goes beside every mean, which leaves errored trials out. */
export function Errored({ count }: { count: number | undefined }) {
  return count ? <span class="tag warning">{formatCount(count)} errored</span> : null;
}

/** The answer that a view leads with. */
export function Ruling(props: { tone: Tone; word: string; grounds: string; children?: ComponentChildren }) {
  return (
    <p class={`ruling ${props.tone}`} role="status">
      <Mark tone={props.tone} />
      <strong>{props.word}</strong>
      <span>{props.grounds}</span>
      {props.children}
    </p>
  );
}
