import { likelyTwin } from "../../dataset/likely-columns.ts";
import { checkOptions, type Rule, rules } from "../../evaluation/check-options.ts";
import { type DatasetCheck, declareEvaluator } from "../../evaluation/declaration.ts";
import { PlumblineError } from "../../evaluation/errors.ts";
import { type Measurement, measure } from "../../evaluation/measurement.ts";
import type { MetricSpec } from "../../evaluation/metric.ts";
import type { ToolCall } from "../../evaluation/transcript.ts";
import type { AnyTrial } from "../../evaluation/trial.ts";
import { checkModel, type Model } from "../../models/model.ts";
import { isPlainObject } from "../../values/json.ts";
import { align } from "./align.ts";
import type { Alignment } from "./alignment.ts";
import { ArgumentJudge, needsJudge } from "./argument-judge.ts";
import { type Available, checkExpectation, expectationProblem } from "./check-expectation.ts";
import { describeTools, type Tools } from "./describe-tools.ts";
import type { TrajectoryExpectation } from "./expectation.ts";
import { explain } from "./explain.ts";
import { fits } from "./fit.ts";

export interface TrajectoryOptions<T> {
  /** One expectation for every trial, or a function that gives each its own. Default: the sample's `trajectory`. */
  readonly expect?: TrajectoryExpectation | ((trial: T) => TrajectoryExpectation | null | undefined);
  /** The agent's tools. With them, an expectation that names an unknown tool or argument is refused. */
  readonly tools?: Tools;
  /** Decides `naturalLanguage` matchers. */
  readonly model?: Model;
}

/** Both are ignored for a sample with no expectation. */
export type TrajectoryReadings = {
  readonly allPass: Measurement<boolean | null>;
  readonly percentagePass: Measurement<number | null>;
};

type Specs = Record<keyof TrajectoryReadings, MetricSpec>;

const OPTIONS: Record<string, Rule> = {
  expect: [
    "an expectation, or a function that gives one",
    (value) => isPlainObject(value) || typeof value === "function",
  ],
  tools: ["the agent's tools, by name or in an array", (value) => isPlainObject(value) || Array.isArray(value)],
  model: rules.anything,
};

/**
 * Checks the tool calls in a trial's transcript against an expectation.
 *
 * `allPass` holds when nothing is missing, out of order, banned or extra. `percentagePass` is the share of
 * expectations met, from 0 to 1; extra calls join the denominator when they aren't allowed. A sample with no
 * expectation is ignored. A trial with no transcript is an error, never a path with no calls.
 *
 * @example
 * const dataset = [{ input: "Find Dracula", trajectory: { ordered: [{ tool: "search" }, { tool: "details" }] } }];
 * defineEvaluation({ name: "search", dataset, subject })
 *   .evaluators({ path: trajectory({ tools }) })
 *   .gates((m) => [m.path.allPass.mean.atLeast(0.9)]);
 */
export function trajectory<T extends Pick<AnyTrial, "transcript" | "trajectory"> = AnyTrial>(
  options: TrajectoryOptions<T> = {},
): (trial: T) => TrajectoryReadings | Promise<TrajectoryReadings> {
  checkOptions("trajectory()", options, OPTIONS);
  const { expect, tools, model } = options;
  if (model !== undefined) checkModel(model, "trajectory()");
  const judge = model && new ArgumentJudge(model);
  const available = { tools: tools && describeTools(tools), hasModel: judge !== undefined };
  if (typeof expect === "object") checkExpectation(expect, available);
  const specs = metricSpecs(judge);

  const evaluate = (trial: T) => {
    const expectation = typeof expect === "function" ? expect(trial) : (expect ?? trial.trajectory);
    if (isAbsent(expectation)) return ignored(specs);
    const plan = checkExpectation(expectation, available);
    const calls = callsOf(trial);
    if (!tools) for (const { tool } of plan.banned) refuseMisspeltBan(tool, calls);
    const wanted = judge ? plan.required.concat(plan.banned).filter(({ checks }) => checks.some(needsJudge)) : [];
    if (!judge || wanted.length === 0) return readings(align(plan, calls), calls, specs);
    return judge
      .verdictsOn(wanted, (one) => calls.filter((call) => fits(one, call)))
      .then((verdicts) => readings(align(plan, calls, verdicts), calls, specs));
  };

  return declareEvaluator(evaluate, {
    metrics: specs,
    recipe: ["trajectory", { expect }],
    checkDataset() {
      judge?.forget();
      return expect ? {} : checkSamples(available);
    },
  });
}

function metricSpecs(judge: ArgumentJudge | undefined): Specs {
  const shared = { better: "higher", range: [0, 1] } as const;
  // One stamp shows a change of model. With two, the metrics would be taken for a judge's redundant dimensions.
  const stamp = judge && { judge: judge.identity };
  return {
    allPass: { ...shared, ...stamp, kind: "passFail", description: "Did the agent make the expected tool calls?" },
    percentagePass: { ...shared, kind: "score", description: "What share of the expected tool calls did it make?" },
  };
}

/** An empty cell, or `{}`, states nothing that a trial could fail. */
function isAbsent(expectation: unknown): boolean {
  return isPlainObject(expectation) ? Object.keys(expectation).length === 0 : (expectation ?? "") === "";
}

function checkSamples(available: Available): DatasetCheck {
  let anyExpectation = false;
  return {
    sample(sample) {
      if (isAbsent(sample.trajectory)) return undefined;
      anyExpectation = true;
      return expectationProblem(sample.trajectory, available);
    },
    end: () =>
      anyExpectation
        ? undefined
        : 'no sample has a "trajectory", so there is nothing to check. Add one to the samples, or give trajectory({ expect }).',
  };
}

function callsOf({ transcript }: Pick<AnyTrial, "transcript">): readonly ToolCall[] {
  if (transcript) return transcript.toolCalls;
  throw new PlumblineError(
    "trajectory() has no transcript to read. Wrap the subject's model in track(), call record({ messages }) " +
      'in the subject, or give each recorded sample its "messages".',
    { code: "no-transcript" },
  );
}

/** Without `tools` nothing checks a banned name, and one that is misspelt would always be met. */
function refuseMisspeltBan(banned: string, calls: readonly ToolCall[]): void {
  const called = [...new Set(calls.map(({ name }) => name))];
  const near = called.includes(banned) ? undefined : likelyTwin(banned, called);
  if (near)
    throw new PlumblineError(
      `The expectation bans "${banned}", and the agent called "${near}". Spell the ban as the tool is named, or give trajectory({ tools }) if both exist.`,
      { code: "bad-trajectory" },
    );
}

function readings(alignment: Alignment, calls: readonly ToolCall[], specs: Specs): TrajectoryReadings {
  const met = alignment.expected.filter(({ status }) => status === "met").length;
  const total = alignment.expected.length + alignment.extra.length;
  const rationale = explain(alignment, calls);
  return {
    allPass: measure(met === total, rationale, { alignment }, specs.allPass),
    percentagePass: measure(total === 0 ? 1 : met / total, rationale, undefined, specs.percentagePass),
  };
}

function ignored(specs: Specs): TrajectoryReadings {
  const ignore = (spec: MetricSpec) => measure(null, "The sample has no expected trajectory.", undefined, spec);
  return { allPass: ignore(specs.allPass), percentagePass: ignore(specs.percentagePass) };
}
