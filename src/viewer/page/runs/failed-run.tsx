import { formatRunName } from "../../../reporters/format.ts";
import { useRuns } from "../data/use-data.ts";
import { linkTo } from "../route.ts";
import { Causes } from "../run/causes.tsx";
import { Decision } from "../run/verdict.tsx";
import { Section } from "../ui/frame.tsx";

/** What a report of several runs leads with: why one of them didn't pass. */
export function FailedRun({ id, withCauses }: { id: string; withCauses: boolean }) {
  const { data: run } = useRuns("run", { run: id });
  if (!run) return null;
  return (
    <>
      <Section title={formatRunName(run.summary)} aside={<a href={linkTo(["run", id])}>Open the run</a>}>
        <Decision run={run} />
      </Section>
      {withCauses && <Causes run={run} />}
    </>
  );
}
