import fc from "fast-check";
import { expect, test } from "vitest";
import { definitionOf } from "../../src/evaluation/define-evaluation.ts";
import { defineEvaluation } from "../../src/index.ts";
import { takeIn } from "../../src/queue/intake.ts";
import { Ledger } from "../../src/queue/ledger.ts";
import { RunStore } from "../../src/runlog/store.ts";
import { withPlans } from "../../src/runner/prepare.ts";
import { runPlans } from "../../src/runner/run-plans.ts";
import { scratchFolder } from "../support/project.ts";
import { trialsIn } from "./support.ts";

const SAMPLES = 20;
const PAID = { calls: 1, inputTokens: 10, outputTokens: 1, cost: 0.5 };

/** Runs an evaluation whose workers `play` acts out. */
async function played(play) {
  const evaluation = defineEvaluation({
    name: "played",
    dataset: Array.from({ length: SAMPLES }, (_, n) => ({ id: `s${n}`, input: n })),
    subject: (n) => n,
  }).evaluators({ fine: () => true });
  const store = new RunStore(scratchFolder());
  const { runs } = await withPlans([{ definition: definitionOf(evaluation) }], store, {}, (plans) =>
    runPlans(plans, store, {}, async (execution) => {
      const ledger = new Ledger(execution);
      const report = ({ finished = [] as any[], ...news }) => {
        const lines = finished.map(({ run, ...trial }) => [
          run,
          JSON.stringify({ type: "trial", ...trial, input: 0, usage: PAID, measurements: { fine: true } }),
        ]);
        const whole: any = { shift: "worker", took: [], metrics: [], files: [], lines, ...news };
        takeIn(whole, execution.runs, ledger);
        ledger.follow(whole);
      };
      const vanish = () => {
        for (let audit = 0; audit < 10; audit++) ledger.audit(new Set());
      };
      play({ ledger, report, vanish });
      ledger.close();
    }),
  );
  return runs[0] as any;
}

function act(script, { ledger, report, vanish }) {
  let late = [];
  for (let step = 0; !ledger.settled; step++) {
    const [size, what] = script[step] ?? [3, "done"];
    const { id, assignments } = ledger.batch(size);
    report({ finished: late });
    late = what === "late" ? assignments : [];
    if (what === "handed back") report({ took: [id], finished: assignments.slice(1), holding: [] });
    else if (what === "late" || what === "batch lost") vanish();
    else report({ took: [id], finished: assignments });
    if (what === "twice") report({ shift: "other", finished: assignments });
  }
}

test("each trial is logged once, whatever is lost, handed back, repeated or late", async () => {
  const fate = fc.constantFrom("done", "twice", "late", "batch lost", "handed back");
  await fc.assert(
    fc.asyncProperty(fc.array(fc.tuple(fc.integer({ min: 1, max: 6 }), fate)), async (script) => {
      const run = await played((cast) => act(script, cast));
      expect(run).toMatchObject({ status: "passed", trials: SAMPLES });
      expect(trialsIn(run.path)).toHaveLength(SAMPLES);
    }),
    { seed: 1, numRuns: 60 },
  );
});

test("a trial that kills every worker that takes it ends the run, by name", async () => {
  const run = await played(({ ledger, report, vanish }) => {
    while (!ledger.settled) {
      report({ took: [ledger.batch(1).id] });
      vanish();
    }
  });
  expect(run.status).toBe("invalid");
  expect(run.problems[0].message).toMatch(/5 workers in a row died while they held the sample s0/);
});

test.each<[string, any, number | null]>([
  ["hands a trial back", ({ report }, id) => report({ took: [id], holding: [] }), 10],
  ["never gets its batch", ({ vanish }) => vanish(), 10],
  ["dies with a trial", ({ report, vanish }, id) => [report({ took: [id] }), vanish()], null],
  [
    "may have run a trial whose report was lost",
    ({ ledger, report }, id) => {
      ledger.reportsWereLost = true;
      report({ took: [id], holding: [] });
    },
    null,
  ],
])("the total cost is known only if nothing can be missing, when a worker %s", async (_, mishap, cost) => {
  const run = await played((cast) => {
    mishap(cast, cast.ledger.batch(1).id);
    act([], cast);
  });
  expect(run).toMatchObject({ status: "passed", usage: { subject: { calls: SAMPLES, cost } } });
  expect(run.usageMetrics.cost.mean).toBe(PAID.cost);
});

test("the total cost is unknown when the run ends while a silent worker holds a trial", async () => {
  const run = await played(({ ledger, report }) => report({ took: [ledger.batch(1).id] }));
  expect(run.usage.subject.cost).toBeNull();
});
