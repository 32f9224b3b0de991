import type { Comparison } from "../../../runlog/comparison.ts";
import { USAGE_FIGURES } from "../figures.ts";
import { Facts, Section } from "../ui/frame.tsx";

/** What differs between two runs besides their scores. */
export function WhatChanged({ comparison: { changed, usage } }: { comparison: Comparison }) {
  const used = Object.entries(USAGE_FIGURES).map(([name, { title, format }]) => {
    const shift = usage[name];
    return [title, shift && `${format(shift.before)} → ${format(shift.after)} a trial`];
  });
  const setUp = changed.map(({ description }) => <div key={description}>{description}</div>);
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
