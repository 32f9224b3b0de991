import type { Sample } from "../evaluation/sample.ts";
import type { TrajectoryExpectation } from "../evaluators/trajectory/expectation.ts";
import type { Remark } from "../runlog/summary.ts";
import { count } from "../values/text.ts";
import type { GeneratorOptions } from "./define-generator.ts";
import type { Audit, ExpectedSpread, Rejection, RejectionCode } from "./generation.ts";
import { commonest, ENOUGH_SAMPLES, expectedOf, lengthsOf, tally, varietyOf } from "./spread.ts";

const MAX_REJECTED_SHARE = 1 / 3;
const DOMINANT = 0.9;
/** The least ratio of a long input's length to a short one's. */
const LENGTH_RATIO = 1.2;
/** Shorter inputs, such as dates or sums, may rightly all be one length. */
const MIN_PROSE_LENGTH = 40;

export interface Evidence extends Pick<Audit, "wanted" | "batches" | "usage" | "notes"> {
  readonly settings: GeneratorOptions;
  readonly seeds: readonly Sample[];
  readonly seedsShown: number;
  readonly earlier: readonly Sample[];
  readonly samples: readonly Sample[];
  readonly rejected: readonly Rejection[];
}

type Figures = Omit<Audit, "warnings" | "notes">;

export function auditOf(evidence: Evidence): Audit {
  const { settings, seeds, earlier, samples, rejected, wanted, batches, usage } = evidence;
  const generated = [...earlier, ...samples];
  const figures: Figures = {
    wanted,
    added: samples.length,
    total: seeds.length + generated.length,
    rejected: tally(rejected.map(({ code }) => code)).map(({ value, count }) => ({
      code: value as RejectionCode,
      count,
      reasons: value.match(/duplicate|paraphrase/)
        ? []
        : commonest(tally(rejected.filter(({ code }) => code === value).map(({ reason }) => reason))),
    })),
    lengths: lengthsOf(generated),
    expected: expectedOf(generated),
    variety: varietyOf(generated),
    seeds: { count: seeds.length, shown: evidence.seedsShown, strategy: settings.strategy ?? "random" },
    batches,
    usage,
  };
  const warnings = [
    manyRejects(evidence),
    ...(generated.length >= ENOUGH_SAMPLES ? narrowness(figures, generated, evidence) : []),
  ];
  return { ...figures, warnings: present(warnings), notes: present([...evidence.notes, idleValidator(evidence)]) };
}

type Finding = Remark | false | undefined | null;

const present = (findings: readonly Finding[]): Remark[] => findings.filter((it): it is Remark => Boolean(it));
const remark = (code: string, message: string): Remark => ({ code, message });

function manyRejects({ samples, rejected }: Evidence): Finding {
  const written = samples.length + rejected.length;
  return (
    written >= ENOUGH_SAMPLES &&
    rejected.length > written * MAX_REJECTED_SHARE &&
    remark(
      "many-rejects",
      `Of ${count(written, "sample")} that the model wrote, over a third were rejected. Read the rejects, and put the rules that they break in the instructions.`,
    )
  );
}

function idleValidator({ settings, samples, rejected }: Evidence): Finding {
  return (
    settings.validate &&
    samples.length >= ENOUGH_SAMPLES &&
    !rejected.some(({ code }) => code === "validator") &&
    remark("idle-validator", '"validate" rejected nothing. A rule about the whole set needs its second argument.')
  );
}

function narrowness(
  { lengths, expected, variety }: Figures,
  generated: readonly Sample[],
  evidence: Evidence,
): Finding[] {
  const ofSeeds = expectedOf(evidence.seeds);
  const seedsOf = ({ field }: ExpectedSpread) => ofSeeds.find((spread) => spread.field === field);
  return [
    lengths &&
      lengths.median >= MIN_PROSE_LENGTH &&
      lengths.p90 < lengths.p10 * LENGTH_RATIO &&
      remark("one-length", `Most inputs have ${lengths.p10} to ${lengths.p90} characters. Add a length to "cover".`),
    ...expected.map((spread) => dominantValue(spread, seedsOf(spread)) || uniqueValues(spread, seedsOf(spread))),
    variety?.declined &&
      remark(
        "less-varied",
        'The later samples are less varied than the earlier. Add keys to "cover", or more varied seeds, before asking for more.',
      ),
    evidence.settings.tools &&
      !generated.some(forbidsACall) &&
      remark(
        "no-bans",
        "No trajectory forbids a call, so an agent that calls every tool could pass. Ask for requests where a tool is the wrong choice.",
      ),
  ];
}

/** A value that every seed has too is taken to be meant. */
function dominantValue({ field, values, commonest: [top] }: ExpectedSpread, seeds?: ExpectedSpread): Finding {
  return (
    top &&
    top.count >= Math.max(ENOUGH_SAMPLES, values) * DOMINANT &&
    !(seeds && seeds.values > 1 && seeds.distinct === 1) &&
    remark(
      "dominant-value",
      `"${field}" is ${JSON.stringify(top.value)} in ${top.count} of ${values}, so a constant answer would score well. Spread it with "cover".`,
    )
  );
}

/** Free-text answers are all different, and rightly so. It is the seeds that show a field to be a label. */
function uniqueValues({ field, values, distinct }: ExpectedSpread, seeds?: ExpectedSpread): Finding {
  return (
    seeds &&
    seeds.distinct <= seeds.values / 2 &&
    distinct >= Math.max(ENOUGH_SAMPLES, values) * DOMINANT &&
    remark(
      "unique-values",
      `"${field}" has ${count(distinct, "different value")}, while the seeds share a few. If it is a label, list the labels in the schema.`,
    )
  );
}

function forbidsACall({ trajectory }: Sample): boolean {
  const { disallowed = [], allowExtraCalls = true } = (trajectory ?? {}) as TrajectoryExpectation;
  return disallowed.length > 0 || !allowExtraCalls;
}
