// When two texts count as the same.

/** No language puts more marks on one letter (Unicode's stream-safe format, UAX #15). */
const MAX_MARKS = /[\p{M}\uff9e\uff9f]{30}(?=[\p{M}\uff9e\uff9f])/gu;

/** `text.normalize(form)` in linear time. That sorts each run of marks by insertion, so a longer run is taken in parts. */
export function normalForm(text: string, form: "NFC" | "NFKC"): string {
  let normal = "";
  let start = 0;
  for (let run = MAX_MARKS.exec(text); run; run = MAX_MARKS.exec(text)) {
    normal += text.slice(start, MAX_MARKS.lastIndex).normalize(form);
    start = MAX_MARKS.lastIndex;
  }
  return normal + text.slice(start).normalize(form);
}

/** Characters that can't be told from a plain one on the page, by that one. Models write them freely. */
const LOOK_ALIKES = {
  " ": "\u00a0\u1680\u2000-\u200a\u202f\u205f\u3000",
  "-": "\u2010\u2011",
  "'": "\u2018\u2019",
  '"': "\u201c\u201d",
};
const REPLACEMENTS = Object.entries(LOOK_ALIKES).map(
  ([plain, alike]) => [new RegExp(`[${alike}]`, "g"), plain] as const,
);
/** Soft hyphens, zero-width spaces, marks of direction and of emoji style. Joiners stay, since they change a word. */
const INVISIBLE = /[\u00ad\u061c\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]|\ufe0e|\ufe0f/g;
const NOT_ASCII = /[\u0080-\uffff]/;

/** The same for texts that read the same: in NFC, with plain spaces, hyphens and quotes, and nothing invisible. */
export function normalise(text: string, ignoreCase = false): string {
  // By way of upper case, which makes "ß" and "ss" the same. Only sigma's lower case depends on its place in a word.
  const folded = ignoreCase ? text.toUpperCase().toLowerCase().replaceAll("ς", "σ") : text;
  if (!NOT_ASCII.test(folded)) return folded;
  const plain = REPLACEMENTS.reduce(
    (rest, [alike, plain]) => rest.replace(alike, plain),
    folded.replace(INVISIBLE, ""),
  );
  return normalForm(plain, "NFC");
}

/** The digits of any script as 0 to 9. Unicode puts each script's ten in a row, from zero. */
export function asciiDigits(text: string): string {
  return text.replace(/[^\P{Nd}0-9]/gu, (digit) => {
    const point = digit.codePointAt(0) as number;
    let zero = point;
    while (/\p{Nd}/u.test(String.fromCodePoint(zero - 1))) zero--;
    return String((point - zero) % 10);
  });
}

/** A pattern written as text. It takes the u flag only if it needs it, since that makes errors of escapes like `\-`. */
export function compilePattern(source: string, flags = ""): RegExp {
  return new RegExp(source, /\\[pPu]\{|[\u{10000}-\u{10ffff}]/u.test(source) ? `${flags}u` : flags);
}

/**
 * A test for `pattern` in which a literal space, hyphen or quote also matches its look-alikes, and accents match in
 * either form. The text keeps its look-alikes, so a pattern such as /^[ -~]*$/ still finds them.
 */
export function patternTest(pattern: RegExp): (text: string) => boolean {
  const source = pattern.source
    .normalize()
    .replace(/\\.|\[(?:\\.|[^\]\\])*\]|\(\?[a-z-]+:|[ '"-]/g, (token) =>
      token in LOOK_ALIKES ? `[${LOOK_ALIKES[token as " "]}${token === "-" ? "\\-" : token}]` : token,
    );
  const lenient = new RegExp(source, pattern.flags);
  // `search`, unlike `test`, keeps no position between texts when the pattern has the g flag.
  return (text) =>
    text.search(pattern) >= 0 ||
    (NOT_ASCII.test(text + pattern.source) && normalForm(text, "NFC").search(lenient) >= 0);
}
