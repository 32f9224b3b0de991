import { REDACTED } from "./credentials.ts";

/** A credential is looked up by its last four characters, since tokens of one vendor start alike. */
const ENDING = 4;

const roll = (ending: number, code: number): number => ((ending << 7) | (code & 127)) & (2 ** (7 * ENDING) - 1);

/** Makes a function that replaces each of `secrets` in one pass over a text, however many there are. */
export function replacerOf(secrets: Iterable<string>): (text: string) => string {
  const byEnding = new Map<number, string[]>();
  for (const secret of new Set(secrets)) {
    let ending = 0;
    for (let at = secret.length - ENDING; at < secret.length; at++) ending = roll(ending, secret.charCodeAt(at));
    const alike = byEnding.get(ending) ?? [];
    byEnding.set(ending, alike);
    alike.push(secret);
  }
  if (byEnding.size === 0) return (text) => text;
  return (text) => {
    const spans: { start: number; end: number }[] = [];
    for (let end = 1, ending = 0; end <= text.length; end++) {
      ending = roll(ending, text.charCodeAt(end - 1));
      const alike = byEnding.get(ending);
      if (!alike) continue;
      for (const secret of alike) {
        if (!text.endsWith(secret, end)) continue;
        // One credential may hold or overlap another.
        let start = end - secret.length;
        while ((spans.at(-1)?.end ?? 0) > start) start = Math.min(start, spans.pop()?.start ?? start);
        spans.push({ start, end });
      }
    }
    const kept = spans.map(({ start }, at) => text.slice(spans[at - 1]?.end, start));
    return [...kept, text.slice(spans.at(-1)?.end)].join(REDACTED);
  };
}
