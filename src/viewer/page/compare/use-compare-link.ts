import { useBackend } from "../data/use-data.ts";
import { linkTo } from "../route.ts";

/** Gives the link to a comparison of two runs, if there is one. A report may hold it only the other way round. */
export function useCompareLink(): (older: string, newer: string) => string | undefined {
  const { canCompare } = useBackend();
  return (older, newer) => {
    if (canCompare(older, newer)) return linkTo(["compare", older, newer]);
    return canCompare(newer, older) ? linkTo(["compare", newer, older]) : undefined;
  };
}
