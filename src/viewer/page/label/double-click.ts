const DOUBLE_CLICK_MS = 400;
const MAX_DRIFT_PX = 4;

let last = { at: Number.NEGATIVE_INFINITY, x: 0, y: 0 };

/**
 * Whether this is the second click of a double click, which would land on the next output. Not every input device
 * counts its clicks, so one that comes at once and at the same spot is taken for it too.
 */
export function isSecondClick({ detail: clicks, clientX: x, clientY: y }: MouseEvent): boolean {
  const isByKeyboard = clicks === 0;
  if (isByKeyboard) return false;
  const before = last;
  last = { at: performance.now(), x, y };
  const isRepeat = last.at - before.at < DOUBLE_CLICK_MS && Math.hypot(x - before.x, y - before.y) <= MAX_DRIFT_PX;
  return clicks > 1 || isRepeat;
}
