// Every view lies in the URL's fragment, so that a link works in a static file too.

import { useLayoutEffect, useState } from "preact/hooks";
import { currentPlace, enterPlace, keepPlace, restoreScroll, savePlace } from "./place.ts";

export type Params = Readonly<Record<string, string | undefined>>;

export interface Route {
  readonly path: readonly string[];
  readonly params: Params;
}

function currentRoute(): Route {
  const [, path = "", query = ""] = /^#?([^?]*)\??(.*)$/s.exec(location.hash) ?? [];
  // Unlike `decodeURIComponent`, this reads an address that was cut off inside an escape.
  const decode = (part: string): string => new URLSearchParams(`part=${part}`).get("part") ?? "";
  return { path: path.split("/").filter(Boolean).map(decode), params: Object.fromEntries(new URLSearchParams(query)) };
}

const viewOf = ({ path }: Route): string => path.join("/");

export function useRoute(): Route {
  const [route, setRoute] = useState(currentRoute);
  useLayoutEffect(() => {
    const listening = new AbortController();
    const { signal } = listening;
    let shown = route;
    const follow = (): void => {
      const next = currentRoute();
      enterPlace(viewOf(next) === viewOf(shown));
      shown = next;
      setRoute(next);
    };
    addEventListener("hashchange", follow, { signal });
    addEventListener("scroll", () => keepPlace({ top: scrollY }), { signal });
    addEventListener("click", () => savePlace({ top: scrollY }), { signal, capture: true });
    return () => listening.abort();
  }, []);
  useLayoutEffect(restoreScroll, [viewOf(route)]);
  return route;
}

export function linkTo(path: readonly string[], params: Params = {}): string {
  const query = new URLSearchParams(Object.entries(params).filter((entry): entry is [string, string] => !!entry[1]));
  return `#/${path.map(encodeURIComponent).join("/")}${query.size > 0 ? `?${query}` : ""}`;
}

/** This view with some parameters changed. Undefined removes one. */
export function linkWith(changes: Params): string {
  const { path, params } = currentRoute();
  return linkTo(path, { ...params, ...changes });
}

/** Changes parameters without adding to the browser's history. */
export function adjust(changes: Params): void {
  replaceAddress(linkWith(changes));
}

/** Like `adjust`, but also takes back the history's step if it was made within this view, so that Back skips it. */
export function stepBackTo(changes: Params): void {
  if (!currentPlace().followsSameView) return void adjust(changes);
  const address = linkWith(changes);
  addEventListener("hashchange", () => replaceAddress(address), { once: true });
  history.back();
}

function replaceAddress(address: string): void {
  history.replaceState(currentPlace(), "", address);
  dispatchEvent(new HashChangeEvent("hashchange"));
}
