const BASELINE_SUFFIX = ".baseline";

/** The id under which the page asks for a run's baseline, which may lie in a file or in git. */
export const baselineIdOf = (run: string): string => run + BASELINE_SUFFIX;

/** The run whose baseline `id` stands for, if it stands for one. */
export function runOfBaseline(id: string): string | undefined {
  return id.endsWith(BASELINE_SUFFIX) ? id.slice(0, -BASELINE_SUFFIX.length) : undefined;
}

/** The id that is `name`, or else all that start with it. */
export function idsMatching(name: string, ids: readonly string[]): string[] {
  return ids.includes(name) ? [name] : ids.filter((id) => id.startsWith(name));
}
