import { existsSync, readFileSync } from "node:fs";
import { RefusalError } from "../evaluation/errors.ts";
import type { Calibrated } from "../runlog/agreement.ts";
import { updateFile } from "../runlog/update-file.ts";

/** In the working folder, beside `.plumbline`, and meant to be committed. */
export const CALIBRATIONS_FILE = "plumbline.calibrations.json";
const FORMAT = 1;

/** One judged metric of one calibration. It holds no time or run id, so that it changes only when a figure does. */
export interface Calibration extends Calibrated {
  readonly evaluation: string;
  readonly variant: string;
  readonly metric: string;
  readonly fingerprint: string;
  /** Hashes of the metric's question and of its scale. A judge of this name that keeps either is this one, changed. */
  readonly question: string;
  readonly scale: string;
  readonly models: readonly string[];
  /** The verdict of the calibration, which holds for as long as `calibrationHash` gives `hash`. */
  readonly verdict?: "passed" | "failed";
  readonly hash?: string;
}

/** Throws when the file is there and can't be read. */
export function readCalibrations(): Calibration[] {
  return existsSync(CALIBRATIONS_FILE) ? parse(readFileSync(CALIBRATIONS_FILE)) : [];
}

/** A damaged file only costs a warning, since the calibrations can write it again. A newer one must be kept. */
export function refuseNewerCalibrations(): void {
  try {
    readCalibrations();
  } catch (error) {
    if (error instanceof RefusalError) throw error;
  }
}

/** Puts `found`, all of one evaluation and variant, in place of what that found before. Says whether the file changed. */
export function recordCalibrations(found: readonly Calibration[]): boolean {
  const [{ evaluation, variant }] = found as [Calibration];
  let changed = false;
  updateFile(CALIBRATIONS_FILE, (bytes) => {
    const before = bytes ? parse(bytes) : [];
    const others = before.filter((entry) => entry.evaluation !== evaluation || entry.variant !== variant);
    const text = render([...others, ...found]);
    changed = text !== render(before);
    return changed ? text : undefined;
  });
  return changed;
}

function render(entries: readonly Calibration[]): string {
  const order = ({ evaluation, variant, metric }: Calibration): string => `${evaluation}\n${variant}\n${metric}`;
  const calibrations = entries.toSorted((a, b) => (order(a) < order(b) ? -1 : 1));
  return `${JSON.stringify({ format: FORMAT, calibrations }, null, 2)}\n`;
}

function parse(bytes: Buffer): Calibration[] {
  const { format, calibrations } = Object(JSON.parse(new TextDecoder().decode(bytes)));
  if (format > FORMAT)
    throw new RefusalError(
      `${CALIBRATIONS_FILE} has the format ${format}, and this plumbline reads up to ${FORMAT}. Upgrade plumbline.`,
      { code: "newer-format", data: { path: CALIBRATIONS_FILE, format } },
    );
  if (!Array.isArray(calibrations) || !calibrations.every(isEntry)) throw new Error("it isn't as plumbline wrote it");
  return calibrations;
}

function isEntry(entry: Partial<Calibration> | null): boolean {
  const { metric, fingerprint, n, kappa, interval } = entry ?? {};
  const hasFigures = kappa === null || (typeof kappa === "number" && Array.isArray(interval));
  return typeof metric === "string" && typeof fingerprint === "string" && typeof n === "number" && hasFigures;
}
