import { formatCount, formatInterval, formatPercent } from "../../../reporters/format.ts";
import { count } from "../../../values/text.ts";
import type { ShownKinds } from "../../shared/source.ts";
import { scaleOver } from "../charts/scale.ts";
import { WhiskerRow } from "../charts/whisker.tsx";
import { Section } from "../ui/frame.tsx";
import { LongTable } from "../ui/long-table.tsx";
import { filterLink } from "./query.ts";

/** The run's failures as `plumbline explain` groups them. A kind leads to its trials. */
export function Kinds({ kinds, failures, read, model }: ShownKinds) {
  if (kinds.length === 0) return null;
  const x = scaleOver([0, 1]);
  const row = ({ key, name, description, count: trials, share, interval }: ShownKinds["kinds"][number]) => (
    <tr key={key}>
      <th scope="row" class="kind">
        <a {...filterLink({ kind: key })}>{name}</a>
        {description && <div class="quiet small">{description}</div>}
      </th>
      <td class="number">{formatCount(trials)}</td>
      <td class="number">{formatPercent(share)}</td>
      <td class="number quiet roomy">{formatInterval(interval, formatPercent)}</td>
      <td class="plot narrow roomy">
        <WhiskerRow value={share} interval={interval} x={x} rule={0} />
      </td>
    </tr>
  );
  const scope =
    read < failures ? `a random ${formatCount(read)} of ${count(failures, "failure")}` : count(failures, "failure");
  return (
    <Section
      title="Kinds of failure"
      aside={`${scope}, ${model === undefined ? "by check and reason" : `named and sorted by a model: ${model}`}`}
    >
      <LongTable items={kinds} first={5} row={row}>
        <th>Kind</th>
        <th class="number">Trials</th>
        <th class="number">Share</th>
        <th class="number roomy">95% interval</th>
        <td class="plot narrow roomy" />
      </LongTable>
    </Section>
  );
}
