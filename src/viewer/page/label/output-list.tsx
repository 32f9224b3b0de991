import { useState } from "preact/hooks";
import { formatCount } from "../../../reporters/format.ts";
import { Some } from "../ui/controls.tsx";
import { ratingName } from "./choices.ts";
import type { RatingSession } from "./rating-session.ts";

/** Every output with its id and this rater's ratings. Choosing one goes to it. */
export function OutputList({ session, onChosen }: { session: RatingSession; onChosen(): void }) {
  const [search, setSearch] = useState("");
  const found = session.items
    .map((item, at) => ({ ...item, at }))
    .filter(({ id }) => id.toLowerCase().includes(search.trim().toLowerCase()));
  const choose = (at: number | undefined): void => {
    if (at === undefined) return;
    session.open(at);
    onChosen();
  };
  return (
    <nav class="card output-list" aria-label="Outputs">
      <input
        type="search"
        aria-label="Find an output by its id"
        placeholder="Find an id"
        onInput={(event) => setSearch(event.currentTarget.value)}
        onKeyDown={({ key }) => key === "Enter" && choose((found.find(({ id }) => id === search) ?? found[0])?.at)}
      />
      {found.length === 0 && <p class="quiet">No output has such an id.</p>}
      <Some items={found} first={200}>
        {(shown) => (
          <ol>
            {shown.map(({ id, at, answers }) => (
              <li key={id}>
                <button type="button" aria-current={at === session.position.at} onClick={() => choose(at)}>
                  <span class="quiet">{formatCount(at + 1)}</span> <code dir="auto">{id}</code>{" "}
                  <span>
                    {Object.entries(session.sheet.metrics)
                      .map(([metric, spec]) => ratingName(spec, answers[metric]?.rating ?? null) || "–")
                      .join(", ")}
                    {Object.values(answers).some(({ note }) => note) && <span class="quiet"> · note</span>}
                  </span>
                </button>
              </li>
            ))}
          </ol>
        )}
      </Some>
    </nav>
  );
}
