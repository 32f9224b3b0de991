import { shortHash } from "../values/hash.ts";
import { type JsonObject, mapEntries } from "../values/json.ts";
import { isDistinctive, REDACTED } from "../values/secrets/credentials.ts";
import { knownSecrets, Redactor, rememberedCount } from "../values/secrets/redactor.ts";
import { MEASURED_FIELDS, type MeasuredField, type OutputRecord, type TrialRecord } from "./format.ts";
import type { LogReader } from "./reader.ts";

type Trial = TrialRecord | OutputRecord;

/** The other fields that hold users' or models' text. Ids, names and figures are never rewritten. */
const SHOWN_FIELDS = ["turns", "timeline", "conversation", "missedNames", "error"] as const;

const hasMarker = (field: unknown): boolean => JSON.stringify(field)?.includes(REDACTED) ?? false;

/** Takes the credentials out of trials, before they are written or sent anywhere. */
export class TrialRedactor {
  readonly #known = knownSecrets();
  readonly #rememberedCount = rememberedCount();
  readonly #found = new Set<string>();
  readonly #redactor = new Redactor(this.#known, (secret) => isDistinctive(secret) && this.#found.add(secret));
  readonly #groupKeys: readonly string[];

  /** It knows the credentials that the environment and the settings have by now. */
  constructor(groupKeys: readonly string[]) {
    this.#groupKeys = groupKeys;
  }

  /** Whether no credential has been met since it was made. */
  get isCurrent(): boolean {
    return this.#rememberedCount === rememberedCount();
  }

  redact<T extends Trial>(trial: T): T {
    this.#found.clear();
    const clean = this.#redactWith(this.#redactor, trial);
    // A credential that one field gives away may stand bare in another.
    return this.#found.size === 0 ? clean : this.#redactWith(new Redactor([...this.#known, ...this.#found]), trial);
  }

  #redactWith<T extends Trial>(redactor: Redactor, trial: T): T {
    const clean = { ...trial };
    for (const field of [...MEASURED_FIELDS, ...SHOWN_FIELDS])
      if (trial[field] !== undefined) Object.assign(clean, { [field]: redactor.value(trial[field]) });
    if (trial.metadata && clean.metadata && clean.metadata !== trial.metadata)
      clean.metadata = this.#withGroupsApart(clean.metadata, trial.metadata);
    clean.measurements = mapEntries(trial.measurements, (measurement) => redactor.value(measurement));
    // A reply that quotes the output is scored by those quotes, so once redacted it can't be reused.
    clean.verdicts = trial.verdicts?.flatMap((verdict) => {
      const reply = redactor.value(verdict.reply);
      return verdict.quotes && reply !== verdict.reply ? [] : { ...verdict, reply };
    });
    const redacted = MEASURED_FIELDS.filter(
      (field) => clean[field] !== trial[field] || trial.redacted?.includes(field),
    );
    clean.redacted = redacted.length > 0 ? redacted : undefined;
    return clean;
  }

  /** Samples that are grouped by a credential, such as a session's token, must not fall into one group. */
  #withGroupsApart(clean: JsonObject, whole: JsonObject): JsonObject {
    return mapEntries(clean, (value, key) =>
      this.#groupKeys.includes(key) && value !== whole[key]
        ? `${REDACTED} ${shortHash(JSON.stringify(whole[key])).slice(0, 10)}`
        : value,
    );
  }
}

/** The fields of a stored trial that lack a part of what its evaluators saw. */
export function redactedFields(trial: Trial, { header, blobs }: LogReader): MeasuredField[] {
  if (trial.redacted || header.secretDigests) return trial.redacted ?? [];
  return MEASURED_FIELDS.filter((field) => hasMarker(blobs.json(trial[field])));
}
