import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { project } from "../support/project.ts";

const PROMPT =
  "You answer questions about refunds.\nBe polite.\nAlways give the date.\nNever promise more than the policy allows.\n";

const support = (options = "") => `import { defineEvaluation, fail, record } from "plumbline";
import prompt from "./prompt.md";
const dataset = Array.from({ length: 200 }, (_, n) => ({
  id: "order-" + n, input: "When is order " + n + " refunded?", expected: 2 + (n % 5) + " days", metadata: { channel: n % 2 ? "email" : "chat" },
}));
export default defineEvaluation({
  name: "support", dataset, sliceBy: ["channel"], ${options}
  subject(input, { variant }) {
    const n = Number(/\\d+/.exec(input)[0]);
    record({ usage: { inputTokens: 1000, outputTokens: 200 }, model: variant?.model ?? "gpt-4o-mini" });
    if ((variant?.prompt ?? prompt).includes("brief") && n % 6 === 0 && n > 0) return "Soon.";
    if (n % 14 === 1 && variant?.model !== "gpt-4o") return "It arrives in " + (20 + n) + " days.";
    return (n % 42 === 3 ? "Ugh. " : "") + "It arrives in " + (2 + (n % 5)) + " days.";
  },
}).evaluators({
  short: ({ output }) => output.length < 200,
  polite: ({ output }) => !output.startsWith("Ugh") || fail('starts with "Ugh"'),
  correct: ({ output, expected }) =>
    output.includes(" " + expected) || fail(/\\d/.test(output) ? "expected " + expected + ", got " + /\\d+/.exec(output) : "gives no date"),
}).gates((m) => [m.polite.mean.atLeast(0.9), m.correct.mean.atLeast(0.85), ${options ? "" : "m.correct.noSignificantRegression()"}]);`;

const git = (app, ...args) =>
  execFileSync("git", ["-c", "user.name=test", "-c", "user.email=test@example.com", ...args], {
    cwd: app.root,
    stdio: "pipe",
  });

/** Without what differs from run to run: ids and times. */
const steady = (text) =>
  text
    .replace(/\b[0-9a-f]{12}\b/g, "0123456789ab")
    .replace(/^ +Per trial .*\n/gm, "")
    .replace(/ +<?[\d.]+ m?s\b/g, " 1 ms")
    .replace(/ +latency +p95/, " latency p95")
    .replace(/ time(stamp)?="[^"]*"/g, "");

test("a change that breaks 33 samples explains itself in every format", async () => {
  const app = project({
    "support.eval.ts": support(),
    "prompt.md": PROMPT,
    ".gitignore": "node_modules\n.plumbline\n",
  });
  git(app, "init", "--initial-branch=main");
  await app.cli("run");
  await app.cli("baseline");
  git(app, "add", "-A");
  git(app, "commit", "-m", "Keep a baseline");
  await expect(steady((await app.cli("run")).stdout)).toMatchFileSnapshot("snapshots/unchanged.txt");

  git(app, "switch", "-c", "brief");
  app.write({ "prompt.md": PROMPT.replace("Always give the date.", "Be as brief as you can.") });
  const { code, stdout } = await app.cli("run", "--baseline", "main", "--report", "r.md", "--report", "r.xml");
  const written = (name) => steady(readFileSync(join(app.root, name), "utf8"));
  expect(code).toBe(1);
  expect(stdout.split("\n").length).toBeLessThan(50);
  await expect(steady(stdout)).toMatchFileSnapshot("snapshots/regressed.txt");
  await expect(written("r.md")).toMatchFileSnapshot("snapshots/regressed.md");
  await expect(written("r.xml").replace(/(value="0\.\d{4})\d+/g, "$1")).toMatchFileSnapshot("snapshots/regressed.xml");
  await expect(steady((await app.cli("explain", "latest")).stdout)).toMatchFileSnapshot("snapshots/explain.txt");
  await expect(steady((await app.cli("show", "brief", "--regressed", "--limit", "2")).stdout)).toMatchFileSnapshot(
    "snapshots/show.txt",
  );

  // The report is stored, so it outlasts the working tree.
  app.write({ "prompt.md": "Something else." });
  expect((await app.cli("report", "latest")).stdout).toBe(stdout);
  const [byBranch, byOrder] = [
    await app.json("compare", "main", "brief"),
    await app.json("compare", "previous", "latest"),
  ];
  expect(byBranch).toEqual(byOrder);
  expect(byBranch.regressions).toMatchObject({ count: 33, commonOutput: { text: "Soon.", count: 33 } });
  expect(byBranch.changed).toMatchObject([
    { description: "source: prompt.md", diffs: [{ lines: expect.arrayContaining(["+Be as brief as you can."]) }] },
  ]);

  await app.cli("compare", "main", "brief", "--out", "both.html");
  for (const { id } of [byBranch.before, byBranch.after])
    expect(readFileSync(join(app.root, "both.html"), "utf8")).toContain(id);
  expect((await app.json("report", "previous", "latest")).runs.map(({ status }) => status)).toEqual([
    "passed",
    "failed",
  ]);
}, 60_000);

test("three variants get one table of quality, cost and latency", async () => {
  const variants = `variants: {
    mini: { model: "gpt-4o-mini", prompt: "You answer questions about refunds.\\nAlways give the date." },
    large: { model: "gpt-4o", prompt: "You answer questions about refunds.\\nAlways give the date." },
    brief: { model: "gpt-4o-mini", prompt: "You answer questions about refunds.\\nBe brief." } },`;
  const app = project({ "support.eval.ts": support(variants), "prompt.md": PROMPT });
  const { stdout } = await app.cli("run", "--report", "r.md");
  await expect(steady(stdout)).toMatchFileSnapshot("snapshots/variants.txt");
  await expect(steady(readFileSync(join(app.root, "r.md"), "utf8"))).toMatchFileSnapshot("snapshots/variants.md");
});

test("judges that are variants are set side by side by their kappa, and not by how leniently they score", async () => {
  const app = project({
    "judges.eval.ts": `import { defineEvaluation } from "plumbline";
export default defineEvaluation({
  name: "judges",
  dataset: [0, 1, 2, 3].map((n) => ({ input: n, output: n, labels: { good: n < 2 } })),
  variants: { lenient: { under: 3 }, exact: { under: 2 } },
}).evaluators({ good: ({ output, variant }) => output < variant.under });`,
  });
  const { stdout } = await app.cli("run");
  expect(stdout).toMatch(/Variants +good kappa +95% interval\n +lenient +0\.500 .*\n +exact +1\.000 /);
}, 120_000);

test("show gives a judge's rationale without its prompt, which --json keeps", async () => {
  const app = project({
    "polite.eval.ts": `import { defineEvaluation, judge } from "plumbline";
const model = () => JSON.stringify({ rationale: "It blames the customer.", score: "fail" });
export default defineEvaluation({ name: "polite", dataset: [{ input: "It broke.", output: "Your fault." }] })
  .evaluators({ polite: judge({ model, instructions: "Mind the tone.", scale: { pass: "Kind.", fail: "Curt." } }) });`,
  });
  await app.cli("run");
  const { stdout } = await app.cli("show", "latest");
  expect(stdout).toContain("polite false: It blames the customer.\n\n");
  expect(stdout).not.toContain("Mind the tone.");
  expect((await app.cli("show", "latest", "--json")).stdout).toContain("Mind the tone.");
}, 120_000);
