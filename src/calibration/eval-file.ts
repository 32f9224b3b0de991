import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, relative, sep } from "node:path";
import { evaluatorOf } from "../evaluation/declaration.ts";
import { definitionOf, isEvaluation } from "../evaluation/define-evaluation.ts";
import { DEFAULT_VARIANT, type Definition } from "../evaluation/definition.ts";
import { RefusalError } from "../evaluation/errors.ts";
import type { MetricSpec } from "../evaluation/metric.ts";
import { GOOD_KAPPA } from "../runlog/agreement.ts";
import { projectPath } from "../values/project-path.ts";
import { asFileName } from "./labels/labels-file.ts";

export interface CalibrationSource {
  /** The evaluation whose evaluators are calibrated, and the eval file that exports it. */
  readonly definition: Definition;
  readonly file: string;
  readonly exports: object;
  readonly variant: string;
  readonly metrics: Readonly<Record<string, MetricSpec>>;
}

const IDENTIFIER = /^[a-z_$][\w$]*$/i;
const stemOf = (labels: string): string => labels.replace(/(\.labels)?\.\w+$/, "");

/** The eval files that read this labels file, whoever wrote them. */
export function findCalibrationFiles(labels: string, evalFiles: readonly string[]): string[] {
  const beside = ["ts", "mjs"].map((extension) => `${stemOf(labels)}.calibration.eval.${extension}`).filter(existsSync);
  const mentions = (file: string): boolean => {
    const text = readFileSync(file, "utf8");
    return [
      `./${pathFrom(file, labels)}`,
      pathFrom(file, labels),
      projectPath(labels),
      `./${projectPath(labels)}`,
    ].some((path) => [...`"'\``].some((quote) => text.includes(quote + path + quote)));
  };
  return [...new Set([...beside, ...evalFiles.filter(mentions)])];
}

/** Writes an eval file beside the labels file that calibrates the evaluation's own evaluators on it. Gives its path. */
export function writeCalibrationFile(labels: string, source: CalibrationSource, evalFiles: readonly string[]): string {
  const { definition, file, variant, metrics } = source;
  const evaluators = [...new Set(Object.keys(metrics).map(evaluatorOf))];
  const ending = `.calibration.eval.${/\.m?js$/.test(file) ? "mjs" : "ts"}`;
  // Evaluators that are rated later get a file of their own, since the first may have been edited.
  const suffix = existsSync(stemOf(labels) + ending) ? `.${asFileName(evaluators.join("-"))}` : "";
  const path = stemOf(labels) + suffix + ending;
  const specifier = (target: string): string =>
    pathFrom(path, target)
      .replace(/^(?!\.\.\/)/, "./")
      .replace(/[%#?]/g, encodeURIComponent);
  const [binding, evaluation] = importOf(source);
  const text = `import { calibrationOf, loadSamples } from "plumbline";
import ${binding} from ${JSON.stringify(specifier(file))};

// Do these evaluators agree with the ratings in ${basename(labels)}?
// Before you tune a judge's prompt, add holdout: 0.4 and gate on .slice({ holdout: true }).
export default calibrationOf(${evaluation}, {
  name: ${JSON.stringify(unusedName(`${definition.name}-calibration`, evalFiles))},
  dataset: loadSamples(new URL(${JSON.stringify(specifier(labels))}, import.meta.url)),
  evaluators: [${evaluators.map((name) => JSON.stringify(name)).join(", ")}],${variant === DEFAULT_VARIANT ? "" : `\n  variant: ${JSON.stringify(variant)},`}
}).gates((m) => [
${Object.entries(metrics).map(gateLine).join("\n")}
]);
`;
  writeFileSync(path, text, { flag: "wx" });
  return path;
}

function pathFrom(file: string, target: string): string {
  return relative(dirname(file), target).replaceAll(sep, "/");
}

function unusedName(wanted: string, evalFiles: readonly string[]): string {
  const texts = evalFiles.map((file) => readFileSync(file, "utf8"));
  let name = wanted;
  for (let n = 2; texts.some((text) => text.includes(name)); n++) name = `${wanted}-${n}`;
  return name;
}

/** What to import, and the expression that then gives the evaluation. */
function importOf({ file, exports, definition }: CalibrationSource): [binding: string, evaluation: string] {
  const isIt = (value: unknown): boolean => isEvaluation(value) && definitionOf(value) === definition;
  for (const [name, value] of Object.entries(exports)) {
    if (![value].flat().some(isIt)) continue;
    const local = Array.isArray(value) ? "evaluations" : "evaluation";
    const binding = name === "default" ? local : `{ ${name === local ? name : `${name} as ${local}`} }`;
    return [binding, Array.isArray(value) ? `${local}[${value.findIndex(isIt)}]` : local];
  }
  throw new RefusalError(`${projectPath(file)} doesn't export "${definition.name}".`, {
    code: "not-exported",
    data: { path: file },
  });
}

function gateLine([name, { continuous }]: [string, MetricSpec]): string {
  const evaluator = evaluatorOf(name);
  const keys = name === evaluator ? [name] : [evaluator, name.slice(evaluator.length + 1)];
  const handle = keys.map((key) => (IDENTIFIER.test(key) ? `.${key}` : `[${JSON.stringify(key)}]`)).join("");
  return `  m${handle}.${continuous ? "quadraticKappa.atLeast(0.8)" : `kappa.atLeast(${GOOD_KAPPA})`},`;
}
