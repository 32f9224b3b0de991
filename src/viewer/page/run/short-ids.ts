/** What two lines of the table's first column hold. */
const MAX_LENGTH = 36;

/** Gives the function that shortens a long id to what tells it from `others`: it loses their shared start, then its middle. */
export function idShortener(others: readonly string[]): (id: string) => string {
  const sorted = others.toSorted();
  const [first = "", last = ""] = [sorted[0], sorted.at(-1)];
  const parting = Math.max(
    0,
    first.split("").findIndex((character, at) => character !== last[at]),
  );
  // Up to a separator, so that a number stays whole.
  const shared = first.slice(0, parting).replace(/[\p{L}\p{N}\p{Cs}]{0,12}$/u, "");
  return (id) => {
    if (id.length <= MAX_LENGTH) return id;
    const rest = [...(shared && id.startsWith(shared) ? `…${id.slice(shared.length)}` : id)];
    if (rest.length > MAX_LENGTH) rest.splice(MAX_LENGTH / 2, rest.length - MAX_LENGTH + 1, "…");
    return rest.join("");
  };
}
