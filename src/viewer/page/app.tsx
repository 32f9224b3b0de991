import type { PageHead, ReportHead } from "../shared/report-data.ts";
import { ComparePage } from "./compare/compare-page.tsx";
import { listedRuns } from "./data/report-backend.ts";
import { LabelPage } from "./label/label-page.tsx";
import { OptimizationPage } from "./optimization/optimization-page.tsx";
import { type Route, useRoute } from "./route.ts";
import { RunPage } from "./run/run-page.tsx";
import { RunsPage } from "./runs/runs-page.tsx";
import { Frame } from "./ui/frame.tsx";
import { Boundary, Notice } from "./ui/notice.tsx";

export function App({ head }: { head: PageHead }) {
  const route = useRoute();
  return <Boundary key={route.path.join("/")}>{pageAt(route, head)}</Boundary>;
}

function pageAt({ path, params }: Route, head: PageHead) {
  if (head.mode === "label") return <LabelPage params={params} />;
  const [view, first, second] = path.length === 0 && head.mode === "report" ? startOf(head) : path;
  if (view === undefined || view === "runs") return <RunsPage evaluation={first} params={params} />;
  if (view === "run" && first) return <RunPage id={first} params={params} />;
  if (view === "optimization" && first) return <OptimizationPage id={first} />;
  if (view === "compare" && first && second) return <ComparePage before={first} after={second} params={params} />;
  return (
    <Frame trail={[{ name: "Not found" }]}>
      <Notice tone="warning">There is nothing at this address.</Notice>
    </Frame>
  );
}

/** A report opens on what it was written to show, or on what most needs reading. */
function startOf(head: ReportHead): string[] {
  const runs = listedRuns(head).map(({ listing }) => listing);
  const [comparison] = head.comparisons;
  if (head.isComparison && runs.length === 2 && comparison)
    return ["compare", comparison.before.id, comparison.after.id];
  return runs.length === 1 && runs[0] ? ["run", runs[0].id] : [];
}
