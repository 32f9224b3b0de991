/** No language puts more marks on one letter (Unicode's stream-safe format, UAX #15). */
const MOST_MARKS = /[\p{M}\uff9e\uff9f]{30}(?=[\p{M}\uff9e\uff9f])/gu;

/** `text.normalize(form)` in linear time. That sorts each run of marks by insertion, so a longer run is taken in parts. */
export function normalForm(text: string, form: "NFC" | "NFKC"): string {
  let normal = "";
  let start = 0;
  for (let run = MOST_MARKS.exec(text); run; run = MOST_MARKS.exec(text)) {
    normal += text.slice(start, MOST_MARKS.lastIndex).normalize(form);
    start = MOST_MARKS.lastIndex;
  }
  return normal + text.slice(start).normalize(form);
}
