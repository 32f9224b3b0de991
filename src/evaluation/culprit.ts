const CULPRITS: ReadonlyMap<string | undefined, string> = new Map([
  ["cleanup-failed", "clean-up"],
  ["simulator-failed", "simulated user"],
  ["trace-missing", "trace"],
  ["trace-incomplete", "trace"],
]);

/** Which part of a trial the error that ended it came from. */
export const culpritOf = ({ code }: { readonly code?: string }): string => CULPRITS.get(code) ?? "subject";
