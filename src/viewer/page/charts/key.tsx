import type { ComponentChildren } from "preact";

/** A chart's mark, and what it stands for. */
export function Key({ mark, children }: { mark: ComponentChildren; children: ComponentChildren }) {
  return (
    <span class="key">
      <svg viewBox="-6 -6 12 12" aria-hidden="true">
        {mark}
      </svg>
      {children}
    </span>
  );
}
