// The built trajectory evaluator on long paths, and against agentevals on real transcripts.
import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { type AnyTrial, trajectory } from "plumbline";
import { build } from "tsdown";
import type { ExpectedCall, TrajectoryExpectation } from "../src/evaluators/trajectory/expectation.ts";
import type { TrajectoryReadings } from "../src/evaluators/trajectory/trajectory.ts";
import { mapEntries } from "../src/values/json.ts";
import { installPackages, peersRoot } from "./peers/install.ts";
import { race, repoRoot, report, scratchFolder } from "./support/measure.ts";

/** The package doesn't export its reader of messages, so that is compiled here as dist/ is. */
async function builtReader(): Promise<typeof import("../test/evaluators/trajectory/support.ts")> {
  const outDir = scratchFolder();
  await build({
    config: false,
    entry: join(repoRoot, "test/evaluators/trajectory/support.ts"),
    outDir,
    target: "node20.19",
    dts: false,
    logLevel: "error",
  });
  return import(pathToFileURL(join(outDir, "support.mjs")).href);
}

const { transcriptOf } = await builtReader();
const BATCH = 50;
const evaluate = trajectory();

/** From a provider's messages to the score and its rationale. */
function score(expectation: TrajectoryExpectation, messages: unknown): TrajectoryReadings {
  const trial = { trajectory: expectation, transcript: transcriptOf(messages) };
  return evaluate(trial as AnyTrial) as TrajectoryReadings;
}

const times = <T>(length: number, make: (index: number) => T) => Array.from({ length }, (_, index) => make(index));
const chunks = <T>(items: T[], size: number) =>
  times(items.length / size, (at) => items.slice(at * size, (at + 1) * size));

/** 1,000 calls of one tool, so that every call has to be tested against every expectation. */
function longTranscript(parallel: number): unknown[] {
  const calls = times(1000, (page) => ({
    id: `call_${page}`,
    type: "function",
    function: { name: "search", arguments: JSON.stringify({ query: `gothic novels ${page}`, page }) },
  }));
  return chunks(calls, parallel).flatMap((step) => [
    { role: "assistant", content: null, tool_calls: step },
    ...step.map(({ id }) => ({ role: "tool", tool_call_id: id, content: '[{"id":"bk-1","title":"Dracula"}]' })),
  ]);
}

async function longPaths(): Promise<void> {
  const page = (page: number): ExpectedCall => ({ tool: "search", args: { query: { contains: "gothic" }, page } });
  const spread = times(200, (index) => page(index * 5));
  const anySearch = times(200, () => ({ tool: "search" }));
  const cases: [string, TrajectoryExpectation, parallel: number][] = [
    ["ordered", { ordered: spread }, 1],
    ["ordered, all reversed", { ordered: spread.toReversed() }, 1],
    ["ordered, all near misses", { ordered: times(200, (index) => page(-1 - index)) }, 1],
    ["ordered, every call fits", { ordered: anySearch, allowExtraCalls: false }, 1],
    ["ordered, every call fits, 10 in parallel", { ordered: anySearch }, 10],
    ["unordered", { unordered: spread.toReversed() }, 1],
    ["groups of 4, 4 in parallel", { ordered: chunks(spread, 4).map((anyOrder) => ({ anyOrder })) }, 4],
    ["ordered and unordered compete", { ordered: anySearch.slice(100), unordered: times(100, page) }, 1],
  ];
  for (const [name, expectation, parallel] of cases) {
    const messages = longTranscript(parallel);
    // One stringify is too short for a busy machine to interrupt, so it is timed in a batch.
    const stringify = () => times(BATCH, () => JSON.stringify(messages).length);
    const ms = await race({ ours: () => score(expectation, messages), stringify }, 15);
    const ratio = ms.ours / (ms.stringify / BATCH);
    report(`200 × 1,000, ${name}: ${ms.ours.toFixed(1)} ms; ÷ stringify`, ratio, "x", { atMost: 100 });
  }
}

interface TauRow {
  messages: unknown[];
  expected_actions: { name: string; kwargs: Record<string, never> }[];
}

async function realTranscripts(): Promise<void> {
  const data = join(repoRoot, "../shared/data/tau-bench/gpt-4o-airline.jsonl");
  if (!existsSync(data)) return void console.log(`The comparison with agentevals is skipped: there is no ${data}.`);
  installPackages("");
  const { createTrajectoryMatchEvaluator } = createRequire(join(peersRoot, "package.json"))("agentevals");
  const theirs = createTrajectoryMatchEvaluator({ trajectoryMatchMode: "superset" });
  const rows = readFileSync(data, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line) as TauRow)
    .map(({ messages, expected_actions: actions }) => ({
      messages,
      expectation: {
        unordered: actions.map(({ name, kwargs }) => ({
          tool: name,
          args: mapEntries(kwargs, (exact) => ({ exact })),
        })),
      },
      reference: actions.map(({ name, kwargs }) => ({
        role: "assistant",
        content: "",
        tool_calls: [{ function: { name, arguments: JSON.stringify(kwargs) } }],
      })),
    }));
  const all = times(50, () => rows).flat();
  const passed = { ours: 0, theirs: 0 };
  const ms = await race(
    {
      ours() {
        for (const row of all) if (score(row.expectation, row.messages).allPass.value) passed.ours++;
      },
      async theirs() {
        for (const row of all)
          if ((await theirs({ outputs: row.messages, referenceOutputs: row.reference })).score) passed.theirs++;
      },
    },
    5,
  );
  if (passed.ours !== passed.theirs) throw new Error(`The two disagree on what passes: ${JSON.stringify(passed)}`);
  const both = `${ms.ours.toFixed(0)} ms, agentevals ${ms.theirs.toFixed(0)} ms`;
  report(`10,000 tau-bench transcripts: ${both}; speed-up`, ms.theirs / ms.ours, "x", { atLeast: 2 });
}

// In this order: after the long paths, V8 allocates the same objects in old space, and short ones take 2.5x as long.
await realTranscripts();
await longPaths();
