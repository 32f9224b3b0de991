const MAX_BACK_OFF_MS = 2000;

/** The wait after this many earlier waits, doubling each time. */
export const backOff = (firstMs: number, waits: number): number => Math.min(MAX_BACK_OFF_MS, firstMs * 2 ** waits);
