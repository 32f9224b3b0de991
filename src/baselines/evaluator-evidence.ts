import { differ } from "../analysis/compare/changed-keys.ts";
import { changeOfEvaluator } from "../analysis/compare/why-incomparable.ts";
import type { MeasuredRun } from "../analysis/measured-run.ts";
import type { Metric } from "../analysis/metric.ts";
import { evaluatorOf } from "../evaluation/declaration.ts";
import { isThresholdGate } from "../evaluation/gate.ts";
import type { TrialRecord } from "../runlog/format.ts";
import { ofEvaluators } from "../runlog/remeasured.ts";
import { differenceOf } from "../stats/compare-paired.ts";

type Measurements = TrialRecord["measurements"];
type Values = Record<string, boolean | number | string | null>;

/** Code that reads differently counts as the same once it has reproduced this many scores, not all alike. */
const MIN_AGREEMENTS = 10;

/** What is known of whether one of today's evaluators is the one that measured the baseline. */
export class EvaluatorEvidence {
  readonly name: string;
  /** The baseline doesn't have it. */
  readonly isNew: boolean;
  readonly isJudge: boolean;
  /** Its fingerprint is the baseline's. That covers its own code, and not its helpers or constants. */
  readonly hasSameCode: boolean;
  readonly isCostly: boolean;
  /** Both runs kept its verdicts, so measuring again costs only the requests that have changed. */
  readonly reusesVerdicts: boolean;
  readonly hasRegressionGate: boolean;
  readonly #hasOtherModel: boolean;
  readonly #mayBeNoisy: boolean;
  readonly #metrics: readonly Metric[];
  readonly #agreedValues = new Set<string>();
  #agreed = 0;
  #raised = 0;
  #lowered = 0;

  constructor(name: string, baseline: MeasuredRun, run: MeasuredRun) {
    const [before, after] = [baseline.table, run.table];
    const own = ({ metrics }: MeasuredRun) => [...metrics.values()].filter((one) => evaluatorOf(one.name) === name);
    const [[earlier], [metric]] = [own(baseline), own(run)];
    const [servedThen, servedNow] = [before, after].map(({ usage }) => usage.evaluators.total().models);
    this.name = name;
    this.#metrics = own(run);
    this.isNew = !earlier;
    this.isJudge = Boolean(metric?.spec.judge);
    this.hasSameCode = earlier !== undefined && metric !== undefined && !changeOfEvaluator(earlier, metric);
    this.isCostly = after.evaluators.isCostly(name);
    this.reusesVerdicts = [before, after].every(({ evaluators }) => evaluators.withVerdicts.has(name));
    this.hasRegressionGate = after.header.gates.some(
      (gate) => !isThresholdGate(gate) && evaluatorOf(gate.metric) === name,
    );
    this.#mayBeNoisy = this.isJudge || (this.isCostly && after.usage.evaluators.total().calls > 0);
    this.#hasOtherModel =
      this.#mayBeNoisy &&
      Boolean(servedThen && servedNow) &&
      servedThen?.some((id) => !servedNow?.includes(id)) === true;
  }

  /** Whether there is a reason to pay for measuring every output again. */
  get givesCause(): boolean {
    return !this.hasSameCode || this.#hasOtherModel || this.hasDisagreed;
  }

  get hasDisagreed(): boolean {
    return this.#raised + this.#lowered > 0;
  }

  /** Every score that it didn't reproduce came out worse. */
  get onlyLowers(): boolean {
    return this.#lowered > 0 && this.#raised === 0;
  }

  /** Whether a stored value may stand for an output that wasn't measured again. */
  get isUnchanged(): boolean {
    if (this.isNew || this.#hasOtherModel) return false;
    if (this.hasSameCode) return this.#mayBeNoisy || !this.hasDisagreed;
    return this.hasReproduced;
  }

  /** Whether it has given enough of the baseline's scores again to show that its helpers are the same too. */
  get hasReproduced(): boolean {
    return !this.hasDisagreed && this.#agreed >= MIN_AGREEMENTS && this.#agreedValues.size > 1;
  }

  /** Its values in a trial. Undefined if it errored, or didn't run. */
  valuesIn(measurements: Measurements): Values | undefined {
    const values: Values = {};
    for (const [metric, stored] of Object.entries(ofEvaluators(measurements, [this.name]))) {
      if (typeof stored === "object" && stored.error) return undefined;
      values[metric] = typeof stored === "object" ? stored.value : stored;
    }
    return Object.keys(values).length > 0 ? values : undefined;
  }

  /** Notes what it gives today for an output that has a stored value, and says whether the two agree. */
  observe(stored: Values | undefined, today: Values): boolean {
    if (!stored) return false;
    if (areEqual(stored, today)) {
      this.#agreed++;
      if (this.#agreedValues.size < 2) this.#agreedValues.add(JSON.stringify(today));
      return true;
    }
    const isRaised = this.#metrics.some(({ name, spec }) => {
      const rise = Number(today[name] ?? Number.NaN) - Number(stored[name] ?? Number.NaN);
      return spec.better === "lower" ? rise < 0 : spec.better === "higher" && rise > 0;
    });
    if (isRaised) this.#raised++;
    else this.#lowered++;
    return false;
  }
}

export function areEqual(a: Values, b: Values): boolean {
  const isSame = (x: Values[string] | undefined, y: Values[string] | undefined): boolean =>
    typeof x === "number" && typeof y === "number" ? differenceOf(x, y) === 0 : x === y;
  return (
    !differ(Object.keys(a).sort(), Object.keys(b).sort()) && Object.keys(a).every((name) => isSame(a[name], b[name]))
  );
}
