import type { GateResult, MetricSummary, RunSummary } from "../runlog/summary.ts";
import { formatPartial, formatRunName } from "./format.ts";
import { gateFailure, VALID_RUN } from "./gate-failure.ts";
import type { Report } from "./report.ts";
import { PLAIN_STYLE, renderText } from "./text.ts";
import { failedFirst } from "./what-to-show.ts";
import { element, xmlText } from "./xml.ts";

interface TestCase {
  readonly name: string;
  /** Left out for a pass. */
  readonly result?: { readonly tag: "failure" | "error" | "skipped"; readonly message: string; readonly body?: string };
}

interface Suite {
  readonly name: string;
  readonly cases: readonly TestCase[];
  readonly run?: RunSummary;
}

/** A suite for each run and a test for each gate, failed ones first. A failed gate is a failure; an invalid run or a refusal is an error. */
export function renderJunit(report: Report): string {
  const suites: Suite[] = report.runs.map((run) => ({ name: formatRunName(run), cases: casesOf(run), run }));
  if (report.error) suites.push({ name: "plumbline", cases: [errored("every evaluation ran", report.error)] });
  const { skipped: _notAllowedHere, ...totals } = tally(suites);
  const content = lines(suites.map((suite) => suiteElement(suite, report)));
  return `<?xml version="1.0" encoding="UTF-8"?>\n${element("testsuites", { name: "plumbline", ...totals }, content)}\n`;
}

function casesOf(run: RunSummary): TestCase[] {
  if (run.status === "invalid") {
    const names = run.gates.length > 0 ? run.gates.map(({ description }) => description) : [VALID_RUN];
    const causes = run.problems.map(({ message }) => message).join("\n");
    return names.map((name) => errored(name, `The run is invalid: ${causes}`));
  }
  if (run.gates.length > 0) return failedFirst(run.gates).map((gate) => gateCase(run, gate));
  const shard = run.notes.find(({ code }) => code === "shard");
  const unjudged: TestCase[] = shard ? [{ name: "gates", result: { tag: "skipped", message: shard.message } }] : [];
  return [{ name: VALID_RUN }, ...unjudged];
}

function gateCase(run: RunSummary, gate: GateResult): TestCase {
  if (gate.passed) return { name: gate.description };
  const { headline, evidence } = gateFailure(run, gate);
  return { name: gate.description, result: { tag: "failure", message: headline, body: `${headline}\n${evidence}` } };
}

function errored(name: string, why: string): TestCase {
  return { name, result: { tag: "error", message: why.split("\n", 1).join(), body: why } };
}

function tally(suites: readonly Suite[]): Record<"tests" | "failures" | "errors" | "skipped" | "time", number> {
  const cases = suites.flatMap((suite) => suite.cases);
  const tagged = (tag: string): number => cases.filter(({ result }) => result?.tag === tag).length;
  return {
    tests: cases.length,
    failures: tagged("failure"),
    errors: tagged("error"),
    skipped: tagged("skipped"),
    time: Math.round(suites.reduce((sum, { run }) => sum + (run?.durationMs ?? 0), 0)) / 1000,
  };
}

function suiteElement(suite: Suite, report: Report): string {
  const { name, cases, run } = suite;
  const attributes = { name, ...tally([suite]) };
  const tests = cases.map((test) => caseElement(test, name));
  if (!run) return element("testsuite", attributes, lines(tests));
  const comparisons = report.comparisons.filter(({ after }) => after.id === run.id);
  const output = element("system-out", {}, body(renderText({ runs: [run], comparisons }, PLAIN_STYLE)));
  // The schema's timestamp has no fraction and no zone.
  const timestamp = run.startedAt.slice(0, 19);
  return element("testsuite", { ...attributes, timestamp }, lines([propertiesElement(run), ...tests, output]));
}

function caseElement({ name, result }: TestCase, classname: string): string {
  const content = result && element(result.tag, { message: result.message }, body(result.body ?? ""));
  return element("testcase", { name, classname, time: 0 }, content);
}

function propertiesElement({ id, status, samples, trials, errored, partial, metrics }: RunSummary): string {
  const facts = { run: id, status, samples, trials, errored, partial: partial && formatPartial(partial) };
  const figures = Object.entries(metrics).flatMap(([name, metric]) =>
    Object.entries(figuresOf(metric)).map(([figure, value]) => [`${name}.${figure}`, value] as const),
  );
  const properties = [...Object.entries(facts), ...figures].flatMap(([name, value]) =>
    value === undefined || value === null ? [] : element("property", { name, value }),
  );
  return element("properties", {}, lines(properties));
}

function figuresOf({ mean, interval, scored, ignored, errored }: MetricSummary) {
  return { mean, lower: interval?.[0], upper: interval?.[1], scored, ignored, errored };
}

/** Jenkins and GitLab publish the file that "[[ATTACHMENT|path]]" names. */
function body(text: string): string {
  return xmlText(text.replaceAll("[[ATTACHMENT|", "[[ATTACHMENT\\|"));
}

function lines(elements: readonly string[]): string {
  return `\n${elements.join("\n")}\n`;
}
