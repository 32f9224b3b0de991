import type { Either } from "./parse-number.ts";

const MONTHS = "january february march april may june july august september october november december".split(" ");
const TIME =
  /(?:T|,?\s+(?:at\s+)?)(\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d+))?)?\s*([ap]m)?\s*(?:Z|UTC|GMT)?(?:([-+])(\d\d):?(\d\d)?)?$/i;
const YEAR_FIRST = /^(\d{4})[-/.年]\s?(\d\d?)[-/.月]\s?(\d\d?)日?$/;
const YEAR_LAST = /^(\d\d?)[-/.]\s?(\d\d?)(?:[-/.]\s?(\d{4})|[/.](\d\d))$/;
const DAY_THEN_NAME = /^(?<day>\d\d?)(?:st|nd|rd|th|\.)?[\s-](?<name>[a-z]{3,9})[.,]?[\s-](?<year>\d{4}|\d\d)$/i;
const NAME_THEN_DAY = /^(?<name>[a-z]{3,9})\.?\s(?<day>\d\d?)(?:st|nd|rd|th)?,?\s(?<year>\d{4})$/i;
const WEEKDAY = /^(mon|tue|wed|thu|fri|sat|sun)[a-z]*,?\s+/i;
const MAX_DATE_LENGTH = 80;

/** A date's time in milliseconds, read day first and month first. With no zone it is UTC, on every machine. */
export function parseDate(cell: string): Either<number> {
  if (cell.length > MAX_DATE_LENGTH) return both(undefined);
  const text = cell.trim();
  const time = text.includes(":") ? TIME.exec(text) : null;
  const day = time ? text.slice(0, time.index) : text;
  const offset = time ? timeOfDay(time) : 0;

  const iso = YEAR_FIRST.exec(day);
  if (iso) return both(instant(iso[1], iso[2], iso[3], offset));
  const [, first, second, long, year = long] = YEAR_LAST.exec(day) ?? [];
  if (year) return [instant(year, second, first, offset), instant(year, first, second, offset)];
  const dated = day.replace(WEEKDAY, "");
  const named = (DAY_THEN_NAME.exec(dated) ?? NAME_THEN_DAY.exec(dated))?.groups;
  if (!named) return both(undefined);
  const month = MONTHS.findIndex((name) => name.startsWith((named.name as string).toLowerCase())) + 1;
  return both(instant(named.year, month, named.day, offset));
}

const both = (time: number | undefined): Either<number> => [time, time];

function instant(year = "", month: string | number = 0, day = "", offset = 0): number | undefined {
  const century = year.length > 2 ? 0 : Number(year) < 50 ? 2000 : 1900;
  const date = new Date(0);
  date.setUTCFullYear(century + Number(year), Number(month) - 1, Number(day));
  const exists = date.getUTCMonth() === Number(month) - 1 && !Number.isNaN(offset);
  return exists ? date.getTime() + offset : undefined;
}

function timeOfDay([
  ,
  hour,
  minute,
  second = "0",
  fraction = "",
  half,
  sign,
  zoneHour = "0",
  zoneMinute = "0",
]: RegExpExecArray): number {
  if (Number(hour) > (half ? 12 : 23) || Number(minute) > 59 || Number(second) > 59) return Number.NaN;
  const hours = half ? (Number(hour) % 12) + (/p/i.test(half) ? 12 : 0) : Number(hour);
  const zone = (Number(zoneHour) * 60 + Number(zoneMinute)) * (sign === "-" ? -1 : 1);
  return (
    ((hours * 60 + Number(minute) - zone) * 60 + Number(second)) * 1000 + Number(fraction.padEnd(3, "0").slice(0, 3))
  );
}

/** ISO 8601, without the time when it is midnight. */
export function dateText(date: Date): string {
  return date.toISOString().replace("T00:00:00.000Z", "");
}

const HOUR_MS = 3_600_000;

/** A time of day, or an elapsed time of any length: "09:30:00", "36:00:00", "00:01:30.250". */
export function clockText(milliseconds: number): string {
  const ms = Math.round(Math.abs(milliseconds));
  const hours = String(Math.floor(ms / HOUR_MS)).padStart(2, "0");
  const rest = new Date(ms % HOUR_MS).toISOString().slice(13, -1).replace(".000", "");
  return `${milliseconds < 0 ? "-" : ""}${hours}${rest}`;
}
