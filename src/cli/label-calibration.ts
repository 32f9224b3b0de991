import { findCalibrationFiles, writeCalibrationFile } from "../calibration/eval-file.ts";
import { evaluatorOf } from "../evaluation/declaration.ts";
import { definitionOf } from "../evaluation/define-evaluation.ts";
import type { MetricSpec } from "../evaluation/metric.ts";
import { findEvalFiles } from "../project/find.ts";
import { importModule } from "../project/load.ts";
import type { RunHeader } from "../runlog/format.ts";
import type { LabelOutcome } from "./label-outcome.ts";
import { tell } from "./output.ts";
import { loadProject, targetOfRun } from "./targets.ts";

/**
 * The eval file that calibrates these metrics on the labels. It is written for those that no file calibrates yet.
 * Rating needs none of the user's code, so an eval file that can't be loaded here stops only this step.
 */
export async function calibrationFor(
  header: RunHeader,
  labels: string,
  rated: Readonly<Record<string, MetricSpec>>,
  flags: Parameters<typeof loadProject>[1],
): Promise<LabelOutcome["calibration"]> {
  const evalFiles = await findEvalFiles([]).catch(() => []);
  const found = findCalibrationFiles(labels, evalFiles);
  const existing = (path = found[0]) => (path === undefined ? undefined : { path, isNew: false });
  try {
    const loaded = found.length > 0 ? await loadProject(found, flags) : [];
    const fileFor = (metric: string): string | undefined =>
      loaded.find(({ evaluation }) => Object.hasOwn(definitionOf(evaluation).evaluators, evaluatorOf(metric)))?.file;
    const lacking = Object.entries(rated).filter(([metric]) => !fileFor(metric));
    if (lacking.length === 0) return existing(Object.keys(rated).map(fileFor)[0]);
    const { definition, file = "" } = await targetOfRun(header, [], flags);
    const exports = await importModule(file);
    const source = { definition, file, exports, variant: header.variant, metrics: Object.fromEntries(lacking) };
    return { path: writeCalibrationFile(labels, source, evalFiles), isNew: true };
  } catch (error) {
    if (found.length === 0)
      tell(
        `No calibration eval file was written, since "${header.evaluation}" can't be loaded: ${(error as Error).message}`,
      );
    return existing();
  }
}
