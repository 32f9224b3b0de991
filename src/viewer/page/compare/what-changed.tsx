import type { Comparison, TextDiff } from "../../../runlog/comparison.ts";
import { count } from "../../../values/text.ts";
import { USAGE_FIGURES } from "../figures.ts";
import { Facts, Section } from "../ui/frame.tsx";

const LINE_CLASSES: Readonly<Record<string, string>> = { "-": "removed", "+": "added" };

/** What differs between two runs besides their scores, with a diff of each changed prompt or file. */
export function WhatChanged({ comparison: { changed, usage } }: { comparison: Comparison }) {
  const used = Object.entries(USAGE_FIGURES).map(([name, { title, format }]) => {
    const shift = usage[name];
    const [before, after] = shift ? [format(shift.before), format(shift.after)] : [];
    return [title, before !== after && `${before} → ${after} a trial`];
  });
  const setUp = changed.map(({ kind, description, diffs = [] }) => (
    <div key={description}>
      {/* A diff's name says all that the description would, unless that lists other files. */}
      {(diffs.length === 0 || kind === "source") && description}
      {diffs.map((diff) => (
        <Diff key={diff.name} {...diff} />
      ))}
    </div>
  ));
  const facts = {
    "Set-up": setUp.length > 0 ? setUp : "Nothing that a run records differs.",
    ...Object.fromEntries(used),
  };
  return (
    <Section title="What changed">
      <Facts facts={facts} />
    </Section>
  );
}

export function Diff({ name, lines, leftOut }: TextDiff) {
  return (
    <figure class="sheet text-diff">
      <figcaption>{name}</figcaption>
      {lines.map((line, at) => (
        <div key={at} class={`code ${LINE_CLASSES[line.charAt(0)] ?? "quiet"}`}>
          <span>{line.charAt(0)}</span>
          <div class="text">{line.slice(1)}</div>
        </div>
      ))}
      {leftOut > 0 && <p class="quiet small">and {count(leftOut, "more line")}</p>}
    </figure>
  );
}
