import { RefusalError } from "../evaluation/errors.ts";
import { EXIT_STATUS } from "./exit-status.ts";
import { printFailure } from "./output.ts";

const SUSPECTS = "Stopped before the end: an eval file, its dataset, setup() or an aggregate";

/** Bound before the guards around users' code replace it. */
const exit = process.exit.bind(process);
let cause = `${SUSPECTS} ended the process. Finished trials are kept.`;

/** Makes any end of the process exit 2 with its cause, since it must never read as a pass. Returns the proper way out. */
export function guardEarlyEnd(json: boolean): (status: number) => never {
  const onExit = (): void => {
    printFailure(new RefusalError(cause, { code: "ended-early" }), json);
    process.exitCode = EXIT_STATUS.invalid;
  };
  process.on("exit", onExit).on("beforeExit", () => {
    cause = `${SUSPECTS} waits for a promise that can never settle. Finished trials are kept.`;
  });
  return (status) => {
    process.off("exit", onExit);
    return exit(status);
  };
}

/** Ends the command now, as invalid. */
export function abandon(why: string): never {
  cause = why;
  return exit(EXIT_STATUS.invalid);
}
