import { evaluatorOf } from "../../evaluation/declaration.ts";
import type { MetricSpec } from "../../evaluation/metric.ts";
import type { PickedMaterial } from "../../evaluators/judge/picked-material.ts";
import { isPlainObject, type Json } from "../../values/json.ts";
import type { Drawn } from "./drawn.ts";
import type { LabelRow } from "./labels-file.ts";

export const SECTION_KINDS = ["input", "reference", "output", "rival", "expected", "metadata", "transcript"] as const;

/** One part of what a rater reads, encoded. */
export interface Section {
  readonly kind: (typeof SECTION_KINDS)[number];
  /** Starts with the kind, as in "reference: Rubric". Unique in its row. */
  readonly title: string;
  readonly json: Json;
  /** On the first output of a conversation, for a page that shows it turn by turn. */
  readonly conversation?: Drawn["conversation"] & { readonly messages: Json | undefined };
}

/** What a rater reads of a row in order to answer these questions: for a judge's, just what the judge read. */
export function sectionsOf(row: LabelRow, metrics: Readonly<Record<string, MetricSpec>>): Section[] {
  const sections: Section[] = [];
  const seen = new Set<string>();
  for (const [metric, spec] of Object.entries(metrics)) {
    const evaluator = evaluatorOf(metric);
    const material = row.drawn?.material?.[evaluator];
    for (const { kind, title, json } of material ? judgeSections(row, material) : trialSections(row, spec)) {
      const content = JSON.stringify([title, json]);
      if (seen.has(content)) continue;
      seen.add(content);
      const isTaken = sections.some((other) => other.title === title);
      sections.push({ kind, title: isTaken ? `${title} (for ${evaluator})` : title, json });
    }
  }
  const conversation = row.drawn?.conversation;
  const output = conversation && sections.find(({ kind }) => kind === "output");
  if (output) Object.assign(output, { conversation: { ...conversation, messages: row.values.messages } });
  return sections.sort(byKind);
}

export function byKind(a: Pick<Section, "kind">, b: Pick<Section, "kind">): number {
  return SECTION_KINDS.indexOf(a.kind) - SECTION_KINDS.indexOf(b.kind);
}

function section(kind: Section["kind"], json: Json | undefined, label?: string): Section[] {
  return json === undefined ? [] : [{ kind, title: label === undefined ? kind : `${kind}: ${label}`, json }];
}

function judgeSections({ values }: LabelRow, material: PickedMaterial): Section[] {
  const { input = values.input, output = values.output, reference, rival } = material;
  const references =
    isPlainObject(reference) && !("$type" in reference)
      ? Object.entries(reference).flatMap(([label, json]) => section("reference", json as Json, label))
      : section("reference", reference);
  return [...section("input", input), ...references, ...section("output", output), ...section("rival", rival)];
}

/** For a metric that code gives, or a judge whose material isn't known. */
function trialSections({ values, drawn }: LabelRow, { judge }: MetricSpec): Section[] {
  // Metadata can give scores away, but with no material on record it is where a pairwise judge's rival may lie.
  const mayHoldRival = judge?.pairwise && !drawn?.material;
  return [
    ...section("input", values.input),
    ...section("output", values.output),
    ...section("expected", values.expected),
    ...section("metadata", mayHoldRival ? values.metadata : undefined),
    // A row that was written by hand may hold its messages in any SDK's form.
    ...section("transcript", drawn && values.messages),
  ];
}
