import { isPlainObject } from "../values/json.ts";
import { preview, suggest } from "../values/text.ts";
import { RefusalError } from "./errors.ts";
import { CALLED_STATISTICS, type Gate, PLAIN_STATISTICS, type SliceFilter, type Statistic } from "./gate.ts";

/** What has been written after `m` so far. */
interface Chain {
  readonly path: readonly string[];
  readonly slice?: SliceFilter;
  readonly argument?: number | string;
}

const STATISTICS: readonly string[] = [...PLAIN_STATISTICS, ...CALLED_STATISTICS];
const WITH_INTERVAL: readonly string[] = [
  "mean",
  "median",
  "percentile",
  "value",
  "share",
  "passAll",
  "passAny",
  "kappa",
  "linearKappa",
  "quadraticKappa",
];
const METHODS = ["atLeast", "atMost", "noSignificantRegression", "regressionAtMost", "slice", ...CALLED_STATISTICS];

const unfinished = new WeakMap<object, Chain>();
const finished = new WeakSet<object>();

/** Calls the user's `(m) => [...]` and returns the gates that it describes. */
export function buildGates(describe: (m: never) => unknown): Gate[] {
  if (typeof describe !== "function")
    throw invalidGate(".gates() takes a function: .gates((m) => [m.correct.mean.atLeast(0.8)]).");
  const gates = describe(handle({ path: [] }) as never);
  if (!Array.isArray(gates))
    throw invalidGate(
      "The function given to .gates() must return an array: .gates((m) => [m.correct.mean.atLeast(0.8)]).",
    );
  for (const gate of gates) {
    const chain = unfinished.get(gate);
    if (chain) throw refusal(chain, "sets no condition. End it with .atLeast(n) or .atMost(n)");
    if (!finished.has(gate))
      throw invalidGate(`${preview(gate)} is not a gate. Write one like m.correct.mean.atLeast(0.8).`);
  }
  return gates;
}

/** Metric names aren't all known before the run, so a chain is recorded as written and read from its end. */
function handle(chain: Chain): unknown {
  const proxy = new Proxy(() => {}, {
    get(_target, key): unknown {
      if (key === Symbol.toPrimitive)
        throw refusal(chain, "is not a number yet. Use .atLeast(n) or .atMost(n), not an operator");
      return typeof key === "string" ? handle({ ...chain, path: [...chain.path, key] }) : undefined;
    },
    apply: (_target, _this, [argument]) => call(chain, argument),
  });
  unfinished.set(proxy, chain);
  return proxy;
}

function call(chain: Chain, argument: unknown): unknown {
  const method = chain.path.at(-1) ?? "";
  const before = { ...chain, path: chain.path.slice(0, -1) };
  switch (method) {
    case "slice":
      return handle({ ...before, slice: { ...chain.slice, ...sliceFilter(chain, argument) } });
    case "percentile":
      return handle({ ...chain, argument: percent(chain, argument) });
    case "passAll":
    case "passAny":
      if (!Number.isInteger(argument) || (argument as number) < 1)
        throw refusal(chain, "takes a whole number of repeats, 1 or more");
      return handle({ ...chain, argument: argument as number });
    case "share":
      if (typeof argument !== "string") throw refusal(chain, "takes the name of a category");
      return handle({ ...chain, argument });
    case "atLeast":
    case "atMost":
      return finish({ kind: method, ...figure(before), threshold: finite(chain, argument) });
    case "noSignificantRegression":
      return finish({ kind: method, ...target(before) });
    case "regressionAtMost":
      if (finite(chain, argument) <= 0)
        throw refusal(chain, "takes a margin above 0: no dataset can rule out a drop of nothing");
      return finish({ kind: method, ...target(before), margin: argument as number });
    default:
      throw refusal(chain, `is not a function. ${suggest(method, METHODS)}`);
  }
}

function finish(gate: Gate): Gate {
  finished.add(gate);
  return gate;
}

function target({ path, slice }: Chain): { metric: string; slice?: SliceFilter } {
  return { metric: path.join("."), ...(slice && { slice }) };
}

function figure(chain: Chain): { metric: string; statistic: Statistic } {
  const path = [...chain.path];
  const bound = path.length > 2 && /^(lower|upper)$/.test(path.at(-1) ?? "") ? path.pop() : undefined;
  if (path.length < 2) throw refusal(chain, `names no aggregate. Write m.${path.join(".")}.mean, for example`);
  const statistic = path[0] === "aggregates" ? "value" : (path.pop() as string);
  if (statistic !== "value" && !STATISTICS.includes(statistic))
    throw refusal(chain, `doesn't end in an aggregate such as .mean. ${suggest(statistic, STATISTICS)}`);
  if (CALLED_STATISTICS.some((name) => name === statistic) && chain.argument === undefined)
    throw refusal(chain, `needs an argument: ${statistic}(…)`);
  if (bound && !WITH_INTERVAL.includes(statistic)) throw refusal(chain, `doesn't exist: ${statistic} has no interval`);
  return {
    ...target({ ...chain, path }),
    statistic: statistic as Statistic,
    ...(chain.argument !== undefined && { argument: chain.argument }),
    ...(bound && { bound }),
  };
}

function finite(chain: Chain, argument: unknown): number {
  if (!Number.isFinite(argument)) throw refusal(chain, `takes a finite number, and was given ${preview(argument)}`);
  return argument as number;
}

function percent(chain: Chain, argument: unknown): number {
  const p = finite(chain, argument);
  if (p > 0 && p < 1)
    throw refusal(chain, `takes a number from 0 to 100. For the ${p * 100}th percentile write percentile(${p * 100})`);
  if (p < 0 || p > 100) throw refusal(chain, "takes a number from 0 to 100");
  return p;
}

function sliceFilter(chain: Chain, argument: unknown): SliceFilter {
  const values = isPlainObject(argument) ? Object.values(argument) : [];
  if (values.length === 0 || values.some((value) => value !== null && !/string|number|boolean/.test(typeof value))) {
    throw refusal(chain, 'takes metadata values to match, like { genre: "horror" }');
  }
  return argument as SliceFilter;
}

function refusal({ path }: Chain, problem: string): RefusalError {
  return invalidGate(`The gate ${["m", ...path].join(".")} ${problem}${/[.?]$/.test(problem) ? "" : "."}`);
}

function invalidGate(message: string): RefusalError {
  return new RefusalError(message, { code: "invalid-gate" });
}
