import type { Interval } from "../../../evaluation/aggregate.ts";
import { formatCount, formatInterval, formatNumber, formatPercent } from "../../../reporters/format.ts";
import { formatKappa } from "../../../reporters/format-kappa.ts";
import type { Agreement } from "../../../runlog/agreement.ts";
import type { MetricSummary } from "../../../runlog/summary.ts";
import { count } from "../../../values/text.ts";
import type { ShownSummary } from "../../shared/source.ts";
import { CountGrid } from "../charts/count-grid.tsx";
import { formatValue } from "../figures.ts";
import { Facts, Section } from "../ui/frame.tsx";
import { filterLink } from "./query.ts";

export function Calibration({ summary }: { summary: ShownSummary }) {
  const labelled = Object.entries(summary.metrics).filter(([, metric]) => metric.agreement);
  if (labelled.length === 0) return null;
  return (
    <Section title="Calibration" aside="A cell opens its trials">
      {labelled.map(([name, metric]) => {
        const heldOut = summary.slices.find(({ slice }) => slice.holdout === true)?.metrics[name]?.agreement;
        return <AgreementCard key={name} name={name} metric={metric} heldOut={heldOut} />;
      })}
    </Section>
  );
}

const estimate = (value: number | null, interval: Interval | null) =>
  value !== null && (
    <>
      {formatKappa(value)}{" "}
      <span class="quiet">{interval && `(${formatInterval(interval, (end) => formatNumber(end, 2))})`}</span>
    </>
  );

/** The plain kappa, or for continuous scores the weighted one. */
export function kappaOf({ kappa, quadraticKappa }: { kappa: number | null; quadraticKappa?: number | null }): string {
  return kappa === null && typeof quadraticKappa === "number"
    ? `${formatKappa(quadraticKappa)} quadratic`
    : formatKappa(kappa);
}

function AgreementCard({
  name,
  metric,
  heldOut,
}: {
  name: string;
  metric: MetricSummary;
  heldOut: Agreement | undefined;
}) {
  const agreement = metric.agreement as Agreement;
  const { n, unrated, unscored, levels, bias, raters, sensitivity, specificity } = agreement;
  // Continuous scores have no levels and no plain kappa, so the quadratic one leads.
  const isContinuous = agreement.kappa === null && agreement.quadraticKappa !== null;
  const leading = (of: Agreement): [number | null, Interval | null] =>
    isContinuous ? [of.quadraticKappa, of.quadraticInterval] : [of.kappa, of.interval];
  const [kappa, interval] = leading(agreement);
  const isOrdinal = levels.length !== 2;
  const facts = {
    "Exact agreement": agreement.accuracy !== null && (
      <>
        {formatPercent(agreement.accuracy)} <span class="quiet">(chance {formatPercent(agreement.chance)})</span>
      </>
    ),
    "Linear kappa": isOrdinal && estimate(agreement.linearKappa, agreement.linearInterval),
    "Quadratic kappa": isOrdinal && !isContinuous && estimate(agreement.quadraticKappa, agreement.quadraticInterval),
    "Held-out kappa": heldOut && estimate(...leading(heldOut)),
    Bias: bias !== null && (
      <>
        {bias > 0 && "+"}
        {formatNumber(bias, 2)} <span class="quiet">(score minus label)</span>
      </>
    ),
    Sensitivity: sensitivity !== undefined && formatPercent(sensitivity),
    Specificity: specificity !== undefined && formatPercent(specificity),
    "Kappa among raters": raters && `${kappaOf(raters)} (${count(raters.names.length, "rater")})`,
    Labels: [
      formatCount(n),
      unrated > 0 && `${formatCount(unrated)} unrated`,
      unscored && `${formatCount(unscored)} not scored`,
      agreement.weighted && "drawn by level, weighted back",
    ]
      .filter(Boolean)
      .join(" · "),
  };
  const cellLink = (row: number, column: number) =>
    filterLink({
      where: { metric: name, label: levels[row] as number | string, score: levels[column] as number | string },
    });
  return (
    <article class="card agreement">
      <div>
        <h3>
          {name} <span class="quiet small">{isContinuous && "quadratic "}kappa against the labels</span>
        </h3>
        <p class="headline">
          <strong>{formatKappa(kappa)}</strong>
          {kappa === null ? agreement.undefinedBecause : formatInterval(interval, (end) => formatNumber(end, 2))}
        </p>
        <Facts facts={facts} />
      </div>
      {levels.length > 0 && (
        <CountGrid
          rowTitle="Label"
          columnTitle="Score"
          labels={levels.map((level) => formatValue(metric, level))}
          counts={agreement.confusion}
          linkTo={cellLink}
        />
      )}
    </article>
  );
}
