import { inspect } from "node:util";
import { evaluatorOf } from "../../evaluation/declaration.ts";
import type { Change, Comparison, TextDiff } from "../../runlog/comparison.ts";
import type { RunHeader } from "../../runlog/format.ts";
import { changedSecrets, comparableSettings, type StoredSettings } from "../../runlog/stored-settings.ts";
import { decode } from "../../values/decode.ts";
import { formatCount } from "../../values/format-count.ts";
import { isPlainObject, type Json } from "../../values/json.ts";
import { member } from "../../values/path.ts";
import { count } from "../../values/text.ts";
import { simulatorChanges } from "../conversations.ts";
import { fromWhereTheyPart } from "../excerpt.ts";
import { sourceDiffs, valueDiffs } from "../failures/change-diffs.ts";
import type { MeasuredRun } from "../measured-run.ts";
import { listed } from "../remarks/wording.ts";
import type { RunTable } from "../run-table.ts";
import { changedFiles, changedKeys, differ } from "./changed-keys.ts";
import { changeOfEvaluator, EVALUATOR_EDITED, JUDGE_CHANGED } from "./why-incomparable.ts";

const MAX_VALUE_LENGTH = 40;
/** How settings store a function, once they are text: its name, which for a judge holds a fingerprint, and a hash. */
const STORED_FUNCTION = /(["'])\[function (?:(judge) \w{16,}|([^\]]*?)) ?\w{16}\]\1/g;
const WHOLE_ON_ONE_LINE = {
  depth: null,
  maxArrayLength: null,
  maxStringLength: null,
  compact: true,
  breakLength: Number.POSITIVE_INFINITY,
};

type Described = Omit<Change, "kind">;
type Counts = Pick<Comparison, "onlyBefore" | "onlyAfter" | "changedSamples">;

/** What differs between two runs besides their scores. */
export function changesBetween(before: MeasuredRun, after: MeasuredRun, counts: Counts): Change[] {
  const [a, b] = [before.table.header, after.table.header];
  const [from, to] = comparableSettings(a, b);
  const found: Record<Change["kind"], (string | Described)[]> = {
    variant: settingChanges({ ...a, ...from }, { ...b, ...to }),
    info: [
      ...changedKeys(from.info, to.info).map((key) => valueChange(`info ${key}`, from.info[key], to.info[key])),
      ...secretChanges("info", from, to),
    ],
    source: sourceChanges(before.table, after.table),
    dataset:
      a.dataset.fingerprint === b.dataset.fingerprint
        ? []
        : [`dataset: ${datasetChange(before.table, after.table, counts)}`],
    judge: listing("judge", metricsWhere(JUDGE_CHANGED, before, after)),
    simulator: simulatorChanges(before.table, after.table),
    evaluator: listing("evaluator", metricsWhere(EVALUATOR_EDITED, before, after).map(evaluatorOf)),
    servedModel: servedModelChanges(before.table, after.table),
  };
  return Object.entries(found).flatMap(([kind, descriptions]) =>
    descriptions.map((one) => ({
      kind: kind as Change["kind"],
      ...(typeof one === "string" ? { description: one } : one),
    })),
  );
}

function withDiffs(description: string, diffs: TextDiff[]): Described {
  return { description, ...(diffs.length > 0 && { diffs }) };
}

function valueChange(name: string, from: Json | undefined, to: Json | undefined): Described {
  return withDiffs(`${name}: ${fromTo(from, to)}`, valueDiffs(name, from, to));
}

function listing(what: string, names: readonly string[]): string[] {
  return names.length > 0 ? [`${what}: ${listed([...new Set(names)])}`] : [];
}

/** Long values, such as prompts, are shown from just before where they part. */
function fromTo(from: unknown, to: unknown): string {
  const [a = "", b = ""] = [from, to].map(asText);
  if (a === b) return a.includes("[judge]") ? "another judge" : "another function";
  return fromWhereTheyPart(a, b, MAX_VALUE_LENGTH).join(" → ");
}

/** JSON, unless that would show how a value such as a RegExp or a Date is encoded. A function is only named. */
function asText(encoded: unknown): string {
  const json = JSON.stringify(encoded) ?? "none";
  const text = json.includes('"$type":') ? inspect(decode(encoded as Json), WHOLE_ON_ONE_LINE) : json;
  return text.replace(STORED_FUNCTION, (_all, _quote, judge, name) => `[${judge ?? `function ${name}`.trim()}]`);
}

function settingChanges(a: RunHeader, b: RunHeader): (string | Described)[] {
  const [from, to] = [a.settings, b.settings];
  const secrets = secretChanges("settings", a, b);
  // Where each variant is a judge, their names say the most.
  const looksAlike = !differ(from, to) || (typeof from === "string" && asText(from) === asText(to));
  if (looksAlike && secrets.length === 0 && a.variant !== b.variant)
    return [`variant: ${fromTo(a.variant, b.variant)}`];
  if (!differ(from, to)) return secrets;
  if (!isPlainObject(from) || !isPlainObject(to) || "$type" in from || "$type" in to)
    return [valueChange("settings", from, to)];
  return [...changedKeys(from, to).map((key) => valueChange(`setting ${key}`, from[key], to[key])), ...secrets];
}

/** The credentials that were replaced where nothing else shows it. */
function secretChanges(part: "settings" | "info", a: StoredSettings, b: StoredSettings): string[] {
  return changedSecrets(a, b).flatMap((path) => {
    const [root, ...keys] = path.split(".");
    const [from, to] = [a, b].map((stored) => keys.reduce<unknown>((value, key) => member(value, key), stored[part]));
    if (root !== part || differ(from, to)) return [];
    const name = keys.length === 0 ? part : `${part === "info" ? part : "setting"} ${keys.join(".")}`;
    return `${name}: another credential`;
  });
}

/** A run from the library has no fingerprints of its imports, so its commit stands in. */
function sourceChanges(a: RunTable, b: RunTable): (string | Described)[] {
  const changed = changedFiles(a, b);
  if (changed.length > 0 || (a.header.source && b.header.source))
    return listing("source", changed).map((files) => withDiffs(files, sourceDiffs(a, b)));
  const [from, to] = [a, b].map(({ header }) => header.git?.commit.slice(0, 8));
  return from && to && from !== to ? [`source: commit ${from} → ${to}`] : [];
}

/** A sample that a partial run lacks may be in its dataset all the same, so then only the sizes are known. */
function datasetChange(before: RunTable, after: RunTable, { onlyBefore, onlyAfter, changedSamples }: Counts): string {
  const [from, to] = [before.header.dataset.samples, after.header.dataset.samples];
  const isWhole = before.samples === from && after.samples === to;
  const parts = [
    isWhole && onlyAfter > 0 && `${count(onlyAfter, "sample")} added`,
    isWhole && onlyBefore > 0 && `${count(onlyBefore, "sample")} gone`,
    !isWhole && from !== to && `${formatCount(from)} → ${count(to, "sample")}`,
    changedSamples > 0 && `${count(changedSamples, "sample")} with another input or expected value`,
  ];
  return (
    parts.filter(Boolean).join(", ") ||
    (after.header.recorded ? "recorded outputs, labels or metadata" : "metadata or unused samples")
  );
}

function metricsWhere(change: string, before: MeasuredRun, after: MeasuredRun): string[] {
  return [...after.metrics].flatMap(([name, metric]) => {
    const earlier = before.metrics.get(name);
    return earlier && changeOfEvaluator(earlier, metric) === change ? name : [];
  });
}

function servedModelChanges(before: RunTable, after: RunTable): string[] {
  return (["subject", "evaluators", "simulator"] as const).flatMap((caller) => {
    const [from, to] = [before, after].map(({ usage }) => listed(usage[caller].total().models ?? []));
    return from && to && from !== to ? [`model served to the ${caller}: ${from} → ${to}`] : [];
  });
}
