import type { OptimizationListing } from "../../shared/optimization-view.ts";
import { formatMoment } from "../figures.ts";
import { linkTo } from "../route.ts";
import { Section } from "../ui/frame.tsx";
import { LongTable } from "../ui/long-table.tsx";
import { Status } from "../ui/mark.tsx";

export function OptimizationList({ optimizations }: { optimizations: readonly OptimizationListing[] }) {
  if (optimizations.length === 0) return null;
  const row = ({ id, title, state, startedAt }: OptimizationListing) => (
    <tr key={id}>
      <td>
        <a href={linkTo(["optimization", id])}>{title}</a>
      </td>
      <td>
        <Status of={state} />
      </td>
      <td>{formatMoment(startedAt)}</td>
    </tr>
  );
  return (
    <Section title="Optimisations">
      <LongTable items={optimizations} first={5} row={row}>
        <th>Search</th>
        <th>Verdict</th>
        <th>Started</th>
      </LongTable>
    </Section>
  );
}
