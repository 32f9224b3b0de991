// A header holds a variant's settings and a run's info without their credentials, and a digest of each apart.

import { scryptSync } from "node:crypto";
import { canonicalText } from "../values/hash.ts";
import { isPlainObject, type Json, mapEntries } from "../values/json.ts";
import { kindOfName, looksGenerated, REDACTED } from "../values/secrets/credentials.ts";
import { type IsSecretField, Redactor, rememberSecret } from "../values/secrets/redactor.ts";
import type { RunHeader } from "./format.ts";

export type StoredSettings = Pick<RunHeader, "settings" | "info" | "secretDigests">;

/** One change in 65,536 goes unseen. As many wrong guesses match, so a digest can't confirm one. */
const DIGEST_BYTES = 2;
const digests = new Map<string, string>();

/** Settings aren't measured, so here a credential's name is enough. */
const isSecretSetting: IsSecretField = (value, name, parentName) => {
  const kinds = [name, parentName, `${parentName}_${name}`].map(kindOfName);
  const isSuspectHeader = kinds[0] === "suspect" && /headers$/i.test(parentName);
  return kinds.includes("secret") || isSuspectHeader || (kinds.includes("suspect") && looksGenerated(String(value)));
};

/** Whether it is taken out of outputs too. Words under `secret` or `credentials.region` may be ordinary data there. */
const isRepeatable: IsSecretField = (value, name, parentName) => {
  if (!isSecretSetting(value, name, parentName)) return false;
  if (looksGenerated(String(value)) || /(?:key|token|password)$/i.test(name)) return true;
  return kindOfName(name) !== "ordinary" && /\d/.test(String(value));
};

/**
 * Redacts encoded settings and info, and has their credentials redacted from all that this process goes on to write.
 * Those that have digests have been redacted already.
 */
export function redactSettings({ settings, info, secretDigests }: StoredSettings): StoredSettings {
  if (secretDigests) return { settings, info, secretDigests };
  new Redactor([], rememberSecret).value([settings, info], isRepeatable);
  const redactor = new Redactor();
  return withDigests(
    { settings, info },
    { settings: redactor.value(settings, isSecretSetting), info: redactor.value(info, isSecretSetting) },
  );
}

function withDigests(whole: StoredSettings, clean: StoredSettings): StoredSettings {
  const parts = (["settings", "info"] as const).flatMap((name) => redactedParts(name, whole[name], clean[name]));
  const added = Object.fromEntries(parts.map(([path, part]) => [path, digestOf(canonicalText(part), path)]));
  return { ...clean, secretDigests: { ...added, ...whole.secretDigests } };
}

/** Each part of `whole` that was redacted, with its path. One that had been redacted before is unknown. */
function redactedParts(path: string, whole: Json, clean: Json | undefined): [string, Json][] {
  if (canonicalText(whole ?? null) === canonicalText(clean ?? null)) return [];
  if (
    !isPlainObject(whole) ||
    !isPlainObject(clean) ||
    "$type" in whole ||
    Object.keys(whole).some((key) => !(key in clean))
  )
    return canonicalText(whole).includes(REDACTED) ? [] : [[path, whole]];
  return Object.entries(whole).flatMap(([key, part]) =>
    redactedParts(`${path}.${key}`, part as Json, clean[key] as Json),
  );
}

function digestOf(text: string, salt: string): string {
  const key = `${salt} ${text}`;
  const digest = digests.get(key) ?? scryptSync(text, salt, DIGEST_BYTES, { cost: 2 ** 12 }).toString("hex");
  digests.set(key, digest);
  return digest;
}

/**
 * Two runs' settings, fit to compare and to show. What is redacted depends on the version and on the environment, so
 * a part that either run redacted is redacted in both.
 */
export function comparableSettings(a: StoredSettings, b: StoredSettings): [StoredSettings, StoredSettings] {
  const [from, to] = [redactSettings(a), redactSettings(b)];
  const hiddenLike = (own: StoredSettings, other: StoredSettings): StoredSettings =>
    withDigests(own, {
      settings: redactLike(own.settings, other.settings),
      info: redactLike(own.info, other.info) as StoredSettings["info"],
    });
  const before = hiddenLike(from, to);
  return [before, hiddenLike(to, before)];
}

/** `own`, with each part replaced by the other's if that is the same but for what the other has redacted. */
function redactLike(own: Json, other: Json | undefined): Json {
  if (typeof other === "string" && other.includes(REDACTED)) return fits(own, other) ? other : own;
  if (Array.isArray(own) && Array.isArray(other)) return own.map((item, at) => redactLike(item, other[at]));
  if (!isPlainObject(own) || !isPlainObject(other)) return own;
  return mapEntries(own, (part, key) => redactLike(part as Json, other[key] as Json | undefined));
}

function fits(value: Json, redacted: string): boolean {
  if (redacted === REDACTED) return true;
  const pieces = redacted.split(REDACTED).map((piece) => piece.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  return typeof value === "string" && new RegExp(`^${pieces.join("\\S+")}$`).test(value);
}

/** The paths, such as "settings.apiKey", of the credentials that both runs had, with another value in each. */
export function changedSecrets(a: StoredSettings, b: StoredSettings): string[] {
  return Object.entries(b.secretDigests ?? {}).flatMap(([path, digest]) =>
    (a.secretDigests?.[path] ?? digest) === digest ? [] : path,
  );
}

/** Whether the setting at this path is only suspected of being a credential, as `promptKey` is. It may shape outputs. */
export function isOnlySuspect(path: string): boolean {
  return kindOfName(path.slice(path.lastIndexOf(".") + 1)) === "suspect";
}

/** Whether two runs' variants had the same settings, credentials included. */
export function haveSameSettings(a: StoredSettings, b: StoredSettings): boolean {
  const [from, to] = comparableSettings(a, b);
  const hasOtherSecret = changedSecrets(from, to).some((path) => path.startsWith("settings"));
  return !hasOtherSecret && canonicalText(from.settings ?? null) === canonicalText(to.settings ?? null);
}
