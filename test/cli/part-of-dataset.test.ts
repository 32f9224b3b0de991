import { expect, test } from "vitest";
import { project } from "../support/project.ts";

const evaluation = (name, subject) => `import { defineEvaluation } from "plumbline";
export default defineEvaluation({
  name: "${name}",
  dataset: Array.from({ length: 60 }, (_, n) => ({ id: "s" + n, input: n, expected: n, metadata: { genre: ["horror", "comedy", "drama"][n % 3] } })),
  subject: ${subject},
}).evaluators({ correct: ({ output, expected }) => output === expected });`;

test("--failed runs the failures of each evaluation that has any, and they get counts and no verdict", async () => {
  const app = project({
    "a.eval.ts": evaluation("a", "(n) => (n < 30 ? -1 : n)"),
    "b.eval.ts": evaluation("b", "(n) => n"),
  });
  const [first] = (await app.json("run")).runs;
  await app.cli("baseline");
  app.write({ "a.eval.ts": evaluation("a", "(n) => (n < 2 ? -1 : n)") });
  const { runs } = await app.json("run", "--failed", "--repeats", "2");
  expect(runs).toMatchObject([
    { evaluation: "a", samples: 30, trials: 60, partial: { reason: `--failed ${first.id}` } },
  ]);
  expect(runs[0].baseline.metrics.correct).toMatchObject({ improved: 28, pValue: null, verdict: "inconclusive" });
  for (const format of ["terminal", "markdown"])
    expect((await app.cli("report", "latest", "--format", format)).stdout).toMatch(/correct.* pts.*no verdict/);
  expect((await app.json("run", "--failed")).runs).toMatchObject([{ samples: 2 }]);
  expect((await app.json("run", "--failed", first.id, "--where", "genre=horror")).runs).toMatchObject([
    { samples: 10 },
  ]);
  expect(await app.json("run", "b.eval.ts", "--failed")).toMatchObject({
    code: 2,
    error: expect.stringMatching(/nothing to run/),
  });
});

test("a run of failures that was cut short can be resumed", async () => {
  const subject = '(n) => { if (process.env.OUTAGE && n === 1) throw new Error("down"); return n < 4 ? -1 : n; }';
  const app = project({ "a.eval.ts": evaluation("a", subject) });
  await app.cli("run");
  await app.start(["run", "--failed"], { env: { OUTAGE: "1" } }).done;
  const { stderr, code } = await app.cli("run", "--failed", "--resume");
  expect([code, stderr]).toEqual([0, expect.stringContaining("1 of 4 trials to go")]);
});

test("--where takes any of a key's values, and refuses a misspelt key or no match", async () => {
  const app = project({ "a.eval.ts": evaluation("a", "(n) => n") });
  const { runs } = await app.json("run", "--where", "genre=horror", "--where", "genre=drama");
  expect(runs[0].partial).toMatchObject({ samples: 40, reason: "--where genre=drama, --where genre=horror" });
  expect((await app.json("run", "--where", "gnre=horror")).error).toMatch(/Did you mean "genre"/);
  expect((await app.json("run", "--where", "genre=epic")).error).toMatch(/no sample has genre=epic/);
});
