import { isPlainObject } from "../values/json.ts";
import { preview, suggest } from "../values/text.ts";
import { checkOptions, type Rule, rules } from "./check-options.ts";
import { declarationOf, evaluatorOf, metricName } from "./declaration.ts";
import type { Definition } from "./definition.ts";
import { RefusalError } from "./errors.ts";
import { describeGate, type Gate, isThresholdGate, USAGE_METRICS } from "./gate.ts";
import type { MetricSpec } from "./metric.ts";

const RESERVED_NAMES = ["aggregates", "usage", "__proto__"];

const SETTINGS: Record<string, Rule> = {
  name: rules.text,
  dataset: [
    "an array of samples, loadSamples(path), or a function that returns samples",
    (value) => Array.isArray(value) || typeof value === "function" || Symbol.asyncIterator in Object(value),
  ],
  subject: rules.function,
  variants: [
    "an object with at least one variant, like { control: { … } }",
    (value) => isPlainObject(value) && Object.keys(value).length > 0,
  ],
  setup: rules.function,
  traces: rules.record,
  repeats: rules.count,
  sliceBy: rules.texts,
  clusterBy: rules.text,
  holdout: ["a share above 0 and below 1", (value) => typeof value === "number" && value > 0 && value < 1],
  info: rules.record,
  timeoutMs: rules.milliseconds,
  concurrency: rules.count,
  retries: ["a whole number, 0 or more", (value) => Number.isSafeInteger(value) && (value as number) >= 0],
  capture: rules.flag,
  maxErrorRate: rules.share,
  maxIgnoredRate: rules.share,
};

const TRACE_OPTIONS: Record<string, Rule> = {
  port: [
    "a port, from 0 to 65535",
    (value) => Number.isInteger(value) && Number(value) >= 0 && Number(value) < 2 ** 16,
  ],
  waitMs: rules.milliseconds,
};

const METRIC_OPTIONS: Record<string, Rule> = {
  better: ['"higher" or "lower"', (value) => value === "higher" || value === "lower"],
  range: [
    "[min, max], with min below max",
    (value) => Array.isArray(value) && value.length === 2 && value.every(Number.isFinite) && value[0] < value[1],
  ],
  group: rules.text,
};

export function checkSettings(options: unknown): void {
  checkOptions("defineEvaluation", options, SETTINGS, ["name", "dataset"]);
  if (Object.hasOwn(options as object, "subject") && (options as Definition).subject === undefined) {
    throw new RefusalError(
      'defineEvaluation: "subject" is undefined. Check its import, or leave it out to evaluate recorded samples.',
      { code: "bad-definition" },
    );
  }
  const { traces, subject } = options as Definition;
  if (!traces) return;
  checkOptions('defineEvaluation: "traces"', traces, TRACE_OPTIONS, ["port"]);
  if (!subject)
    throw new RefusalError(
      'defineEvaluation: "traces" receives the spans of a subject, and there is none. For traces in files, use loadTraces().',
      { code: "bad-option" },
    );
}

export function checkVariants(variants: unknown): void {
  checkOptions(".variants()", { variants }, SETTINGS, ["variants"]);
}

/** Checks what `.evaluators()` or `.aggregates()` is about to add. */
export function checkAdditions(kind: "evaluator" | "aggregate", additions: unknown, existing: object): void {
  if (!isPlainObject(additions))
    throw new RefusalError(`.${kind}s() takes an object of functions by name, and was given ${preview(additions)}.`, {
      code: "bad-definition",
    });
  for (const [name, fn] of Object.entries(additions)) {
    if (Object.hasOwn(existing, name))
      throw new RefusalError(`Two ${kind}s are named "${name}", so their numbers would be mixed. Rename one.`, {
        code: "bad-definition",
      });
    if (name === "" || name.includes("."))
      throw new RefusalError(`The ${kind} name "${name}" is empty or holds a dot, which marks nesting. Rename it.`, {
        code: "bad-definition",
      });
    if (RESERVED_NAMES.includes(name))
      throw new RefusalError(`The ${kind} name "${name}" is reserved. Rename it.`, { code: "bad-definition" });
    if (typeof fn !== "function")
      throw new RefusalError(`The ${kind} "${name}" must be a function, and is ${preview(fn)}.`, {
        code: "bad-definition",
      });
  }
}

/** Every spec known before the run: what evaluators declare, under what `.metrics()` says. */
export function declaredMetrics({ evaluators, metrics }: Definition): Record<string, MetricSpec> {
  const specs: Record<string, MetricSpec> = {};
  for (const [name, evaluator] of Object.entries(evaluators)) {
    for (const [key, spec] of Object.entries(declarationOf(evaluator)?.metrics ?? {}))
      specs[metricName(name, key)] = { ...spec, ...metrics[name] };
  }
  for (const [name, options] of Object.entries(metrics)) specs[name] = { ...specs[name], ...options };
  return specs;
}

export function checkMetricOptions(definition: Definition, options: unknown): void {
  if (!isPlainObject(options))
    throw new RefusalError(`.metrics() takes an object by metric name, and was given ${preview(options)}.`, {
      code: "bad-definition",
    });
  for (const [name, metric] of Object.entries(options)) {
    if (!Object.hasOwn(definition.evaluators, name)) checkMetricName(definition, name, ".metrics() names");
    checkOptions(`The metric "${name}"`, metric, METRIC_OPTIONS);
  }
}

export function checkGate(definition: Definition, gate: Gate): void {
  const who = `The gate "${describeGate(gate)}" is on`;
  const [root, name = ""] = gate.metric.split(".");
  if (root === "usage") {
    if (!USAGE_METRICS.some((known) => gate.metric === `usage.${known}`))
      throw new RefusalError(`${who} an unknown figure. ${suggest(name, USAGE_METRICS)}`, { code: "unknown-metric" });
  } else if (root === "aggregates") {
    if (!Object.hasOwn(definition.aggregates, name))
      throw new RefusalError(`${who} an unknown aggregate. ${suggest(name, Object.keys(definition.aggregates))}`, {
        code: "unknown-metric",
      });
    if (!isThresholdGate(gate))
      throw new RefusalError(
        `${who} a custom aggregate, which has no value for each sample to pair with the baseline's. Use atLeast or atMost.`,
        { code: "bad-definition" },
      );
  } else {
    checkMetricName(definition, gate.metric, who);
  }
}

/** The keys of a plain evaluator's record are known only once it has run, so the runner checks those. */
function checkMetricName({ evaluators }: Definition, metric: string, who: string): void {
  const name = evaluatorOf(metric);
  const evaluator = Object.hasOwn(evaluators, name) ? evaluators[name] : undefined;
  if (!evaluator)
    throw new RefusalError(`${who} the unknown metric "${name}". ${suggest(name, Object.keys(evaluators))}`, {
      code: "unknown-metric",
    });
  const declared = Object.keys(declarationOf(evaluator)?.metrics ?? {}).map((key) => metricName(name, key));
  if (declared.length > 0 && !declared.includes(metric))
    throw new RefusalError(`${who} the unknown metric "${metric}". ${suggest(metric, declared)}`, {
      code: "unknown-metric",
    });
}
