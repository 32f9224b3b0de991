import { setTimeout as sleep } from "node:timers/promises";
import { RunTable } from "../analysis/run-table.ts";
import { LogReader } from "../runlog/reader.ts";
import type { ReadableRun } from "../runlog/store.ts";
import { LogWriter } from "../runlog/writer.ts";
import type { RunListener } from "../runner/events.ts";
import { OpenRun } from "../runner/open-run.ts";
import { count } from "../values/text.ts";
import { takeIn } from "./intake.ts";
import { type Link, type QueueOptions, RETRY_MS, withLink } from "./link.ts";
import { type Bookmark, trialKey } from "./protocol.ts";
import { Sitting } from "./sitting.ts";

type Orphan = ReadableRun & Bookmark;

/**
 * Adds to these runs' logs what workers finished after the coordinator had died, so that resuming doesn't pay for
 * it again. It refuses if Redis can't be reached, even when given no runs.
 *
 * @example
 * await takeUpResults("redis://localhost", store.readable(), { tell: console.error });
 */
export function takeUpResults(url: string, runs: readonly ReadableRun[], options: QueueOptions): Promise<void> {
  return withLink(url, options, async (link) => {
    const sittings = new Map<string, Orphan[]>();
    for (const run of runs) {
      if (run.running || (run.summary && run.summary.status !== "invalid")) continue;
      const bookmark = await Sitting.bookmark(link, run.id);
      if (bookmark)
        sittings.set(bookmark.sitting, [...(sittings.get(bookmark.sitting) ?? []), { ...run, ...bookmark }]);
    }
    for (const [id, orphans] of sittings) await takeUp(link, id, orphans, options);
  });
}

async function takeUp(link: Link, id: string, orphans: readonly Orphan[], { tell }: QueueOptions): Promise<void> {
  const sitting = new Sitting(link, id);
  const runs: OpenRun[] = [];
  const logged = new Set<string>();
  let taken = 0;
  try {
    for (const orphan of orphans) {
      const run = reopen(orphan, () => taken++);
      runs[orphan.run] = run;
      for (const { record } of run.table.log.entries(orphan.offset))
        if (record.type === "trial") logged.add(trialKey(orphan.run, record));
    }
    await dismiss(sitting, tell);
    const tally = {
      wants: (key: string) => !logged.has(key),
      kept: (key: string, { type }: { type: string }) => void (type === "trial" && logged.add(key)),
    };
    while (await sitting.read((report) => takeIn(report, runs, tally)));
  } finally {
    for (const run of runs) run?.release();
  }
  await sitting.remove(orphans.map((orphan) => orphan.id));
  if (taken > 0) tell(`Took up ${count(taken, "trial")} that workers had finished meanwhile.`);
}

async function dismiss(sitting: Sitting, tell: QueueOptions["tell"]): Promise<void> {
  for (let round = 0; (await sitting.liveShifts()).size > 0; round++) {
    if (round === 0) tell("Waiting for the workers to finish the trials that they had begun.");
    await sitting.order({ halted: [], ending: "drain" });
    await sleep(RETRY_MS);
  }
}

/** Opens a log only to add to it. The resume that follows reads it whole. */
function reopen({ header, path }: ReadableRun, onTrial: () => void): OpenRun {
  const onEvent: RunListener = ({ type }) => void (type === "trial-ended" && onTrial());
  const resumes = { writer: new LogWriter(path), table: new RunTable(new LogReader(path)) };
  return new OpenRun({ header, resumes, jobCount: 0, subjectCalls: 0, jobs: () => [] }, path, { onEvent });
}
