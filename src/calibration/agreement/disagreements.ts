import type { Agreement } from "../../runlog/agreement.ts";
import type { Level } from "../../stats/scale.ts";
import { clip } from "../../values/text.ts";
import type { ScoredMetric, ScoredRun } from "../scored-run.ts";
import type { Pairs } from "./agreement-of.ts";
import { distance } from "./common-scale.ts";

const KEPT = 10;
const LONGEST_RATIONALE = 600;

/** The samples whose score is furthest from their label, with the judge's rationale. Never a held-out one. */
export function worstDisagreements(table: ScoredRun, metric: ScoredMetric, pairs: Pairs): Agreement["disagreements"] {
  let worst: { row: number; label: Level; score: Level; gap: number }[] = [];
  for (let at = 0; at < pairs.rows.length; at++) {
    const row = pairs.rows[at] as number;
    const label = pairs.labels[at] as Level;
    const score = pairs.scores[at] as Level;
    const gap = distance(label, score);
    if (gap <= (worst[KEPT - 1]?.gap ?? 0) || table.heldOut(row)) continue;
    worst = [...worst, { row, label, score, gap }].sort((a, b) => b.gap - a.gap).slice(0, KEPT);
  }
  return worst.flatMap(({ row, label, score }) =>
    [...table.records([row])].map((record) => {
      const stored = record.measurements[metric.name];
      const rationale = typeof stored === "object" ? stored.rationale : undefined;
      return { id: record.id, label, score, ...(rationale && { rationale: clip(rationale, LONGEST_RATIONALE) }) };
    }),
  );
}
