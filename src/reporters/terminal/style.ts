import picocolors from "picocolors";

/** How text is drawn on one stream. */
export interface Style {
  readonly colors: ReturnType<typeof picocolors.createColors>;
  /** In columns. */
  readonly width: number;
}

/** What is needed of standard output or standard error. */
export interface Output {
  readonly isTTY?: boolean;
  readonly columns?: number;
  write(text: string): unknown;
}

const DEFAULT_WIDTH = 80;
const MIN_WIDTH = 40;
/** Longer lines are hard to follow, however wide the window. */
const MAX_WIDTH = 120;

/** Colour on a terminal, unless `NO_COLOR` or `FORCE_COLOR` says otherwise. */
export function styleFor(stream: Omit<Output, "write">): Style {
  const { NO_COLOR, FORCE_COLOR } = process.env;
  const isForced = FORCE_COLOR === undefined ? undefined : !/^(0|false)$/.test(FORCE_COLOR);
  return {
    colors: picocolors.createColors(!NO_COLOR && (isForced ?? isInteractive(stream))),
    width: Math.max(MIN_WIDTH, Math.min(MAX_WIDTH, stream.columns || DEFAULT_WIDTH)),
  };
}

export function isInteractive(stream: Omit<Output, "write">): boolean {
  return stream.isTTY === true && process.env.TERM !== "dumb";
}
