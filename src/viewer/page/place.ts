// Where the reader is within a view. It is kept with the history entry, so that Back and a reload return to it.

/** Safari refuses more than 100 changes to the history in 10 seconds. */
const SAVE_PAUSE_MS = 120;
const MAX_LOAD_MS = 3000;

export interface TablePlace {
  /** The filters and order that `top` and `row` hold for. */
  query: string;
  top: number;
  row: number | undefined;
}

interface Place {
  top?: number;
  table?: TablePlace;
  /** The entry before this one is of the same view. */
  followsSameView?: boolean;
}

let place: Place = history.state ?? {};
let saving: ReturnType<typeof setTimeout> | undefined;

export const currentPlace = (): Readonly<Place> => place;

export function keepPlace(changes: Place): void {
  place = { ...place, ...changes };
  clearTimeout(saving);
  saving = setTimeout(() => savePlace(), SAVE_PAUSE_MS);
}

/** Like `keepPlace`, but at once, since the entry may be about to be left. */
export function savePlace(changes?: Place): void {
  place = { ...place, ...changes };
  clearTimeout(saving);
  history.replaceState(place, "");
}

/** Takes up the place of the entry that has just become current. A new entry of the same view starts where that was. */
export function enterPlace(isSameView: boolean): void {
  place = history.state ?? (isSameView ? { ...place, followsSameView: true } : {});
  savePlace();
}

/** The browser tries too early, while the view is still loading and short. Gives the function that stops trying. */
export function restoreScroll(): () => void {
  const { top = 0 } = place;
  const growth = new ResizeObserver(() => {
    scrollTo(0, top);
    if (scrollY + 1 >= top) stop();
  });
  const stop = (): void => growth.disconnect();
  growth.observe(document.body);
  setTimeout(stop, MAX_LOAD_MS);
  return stop;
}
