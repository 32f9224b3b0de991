// Where the reader is within a view. It is kept with the history entry, so that Back and a reload return to it.

/** Safari refuses more than 100 changes to the history in 10 seconds. */
const SAVE_PAUSE_MS = 120;
const MAX_LOAD_MS = 3000;
const SECTION_MARGIN = 16;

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
let scrolling = new AbortController();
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

/** The browser tries too early, while the view is still loading and short. */
export function restoreScroll(): void {
  const { top = 0 } = place;
  scrollWhileLoading(() => top);
  // Nothing that loads later can move the top of the page.
  if (top === 0) scrolling.abort();
}

/** For a link's click: once it has been followed, brings a section to the top of the window, even one that is still loading. */
export function revealAfterLink(id: string, then?: () => void): void {
  const top = (): number => {
    const section = document.getElementById(id);
    return section ? scrollY + section.getBoundingClientRect().top - SECTION_MARGIN : 0;
  };
  // The new view is drawn by the next frame, and has asked for its own scrolling.
  setTimeout(() =>
    requestAnimationFrame(() => {
      scrollWhileLoading(top);
      then?.();
    }),
  );
}

/** Scrolls to `target` now and whenever the page grows, until the reader does something. */
function scrollWhileLoading(target: () => number): void {
  scrolling.abort();
  scrolling = new AbortController();
  const { signal } = scrolling;
  const stop = scrolling.abort.bind(scrolling);
  const growth = new ResizeObserver(() => scrollTo(0, target()));
  growth.observe(document.body);
  signal.addEventListener("abort", () => growth.disconnect());
  for (const input of ["wheel", "pointerdown", "keydown"]) addEventListener(input, stop, { signal });
  setTimeout(stop, MAX_LOAD_MS);
  scrollTo(0, target());
}
