// What summarising, comparing and each report cost on awkward shapes of run. Name shapes to time only those.
import { compareWithFirst } from "../src/analysis/compare/compare-runs.ts";
import { RunTable } from "../src/analysis/run-table.ts";
import { summarize } from "../src/analysis/summarize.ts";
import type { Readings } from "../src/evaluation/measurement.ts";
import { category, defineEvaluation, judge, run } from "../src/index.ts";
import { renderCsv } from "../src/reporters/csv.ts";
import { renderJunit } from "../src/reporters/junit.ts";
import { renderMarkdown } from "../src/reporters/markdown/render-markdown.ts";
import { PLAIN_STYLE, renderText } from "../src/reporters/text.ts";
import { LogReader } from "../src/runlog/reader.ts";
import { flip, pick, random, times } from "./simulate-support.ts";
import { report, scratchFolder } from "./support/measure.ts";

interface Shape {
  samples: number;
  evaluator: (trial: unknown) => Readings | Promise<Readings>;
  labels?: () => Record<string, number>;
  slices?: number;
  repeats?: number;
  variants?: number;
}

const keyed = <T>(amount: number, make: (n: number) => T, prefix = ""): Record<string, T> =>
  Object.fromEntries(times(amount, (n) => [`${prefix}m${n}`, make(n)]));

const rating = () => 1 + pick([0.1, 0.2, 0.3, 0.4]);
const mixed = (metrics: number) => () =>
  keyed(metrics, (n) => (n % 3 === 0 ? flip(0.8) === 1 : n % 3 === 1 ? rating() : random()));
const manyDimensions = judge({
  model: async () => JSON.stringify(keyed(20, () => ({ rationale: "So.", score: rating() }))),
  instructions: "Rate it.",
  dimensions: keyed(20, (n) => ({
    description: `Is it good in way ${n}?`,
    scale: { 4: "All.", 3: "Most.", 2: "Some.", 1: "None." },
  })),
});

const SHAPES: Record<string, Shape> = {
  metrics: { samples: 10_000, evaluator: mixed(50) },
  slices: { samples: 10_000, evaluator: mixed(50), slices: 2500 },
  categories: { samples: 20_000, evaluator: () => keyed(10, () => category(`c${Math.floor(random() ** 2 * 2000)}`)) },
  repeats: { samples: 1000, evaluator: mixed(9), repeats: 50 },
  variants: { samples: 200, evaluator: mixed(50), variants: 20 },
  small: { samples: 20, evaluator: mixed(50), variants: 20 },
  dimensions: { samples: 5000, evaluator: manyDimensions as Shape["evaluator"] },
  labels: { samples: 1000, evaluator: () => keyed(20, rating), labels: () => keyed(20, rating, "all."), slices: 20 },
};

async function tablesOf({
  samples,
  evaluator,
  labels,
  slices = 4,
  repeats = 1,
  variants = 2,
}: Shape): Promise<RunTable[]> {
  const names = times(variants, (n) => `v${n}`);
  const evaluation = defineEvaluation({
    name: "shape",
    dataset: times(samples, (n) => ({
      input: n,
      output: `answer ${n}`,
      metadata: { group: n % slices },
      labels: labels?.() ?? {},
    })),
    variants: Object.fromEntries(names.map((name) => [name, name])),
    sliceBy: ["group"],
    repeats,
  })
    .evaluators({ all: evaluator })
    .metrics({ all: { better: "higher" } });
  const dir = scratchFolder();
  const tables: RunTable[] = [];
  for (const variant of names)
    tables.push(RunTable.read(new LogReader((await run(evaluation, { dir, variant })).path)));
  return tables;
}

function timed<T>(what: string, work: () => T): T {
  const start = process.cpuUsage();
  const result = work();
  const { user, system } = process.cpuUsage(start);
  report(what, (user + system) / 1000, " ms CPU");
  return result;
}

const wanted = process.argv.slice(2);
for (const [name, shape] of Object.entries(SHAPES)) {
  if (wanted.length > 0 && !wanted.includes(name)) continue;
  const tables = await tablesOf(shape);
  const runs = timed(`${name}: summarise`, () => tables.map((table) => summarize(table, { durationMs: 0 })));
  const comparisons = timed("  compare", () => compareWithFirst(tables));
  const all = { status: "passed" as const, runs, comparisons };
  timed("  terminal", () => renderText(all, PLAIN_STYLE));
  timed("  Markdown", () => renderMarkdown(all));
  timed("  JUnit", () => renderJunit(all));
  timed("  CSV", () =>
    Array.from(
      renderCsv(all, () => {}),
      (chunk) => chunk.length,
    ),
  );
}
