// Times as people type them, and as git takes them.

import { DAY, UNITS } from './durations.ts';

const WEEKDAYS = ['sunday', 'monday', 'tuesday', 'wednesday', 'thursday', 'friday', 'saturday'];
const MONTHS = 'january february march april may june july august september october november december'.split(' ');

/** The index of the name that `word` is the start of, or -1. It takes at least three letters. */
const indexOfName = (names: readonly string[], word = ''): number =>
  word.length < 3 ? -1 : names.findIndex((name) => name.startsWith(word));

/** `5m`, `2 hours ago`, `1d-ago`, `last week`, `3.months.ago`. */
function ago(text: string, now: number): number | null {
  const [, digits = 1, name = ''] =
    /^(?:(\d{1,9}(?:\.\d{1,9})?)[ .-]?|(?:an?|one|last)[ .-])([a-z]+)(?:[ .-]ago)?$/.exec(text) ?? [];
  const amount = Number(digits);
  const unit = UNITS.find(({ spelled }) => spelled.test(name));
  if (unit) return now - amount * unit.length;
  if (!/^(mo|months?|y|years?)$/.test(name)) return null;
  const date = new Date(now);
  return date.setMonth(date.getMonth() - amount * (name.startsWith('y') ? 12 : 1));
}

function dateOf(year: number, month: number, day: number): Date | null {
  const date = new Date(year, month, day);
  return date.getMonth() === month && date.getDate() === day ? date : null;
}

/** The local midnight that begins `today`, `friday`, `2026-12-24`, `dec 24` or `24 december 2026`. */
function dayNamed(text: string, now: number): Date | null {
  const today = new Date(new Date(now).setHours(0, 0, 0, 0));
  const daysBack = (days: number) => new Date(today.setDate(today.getDate() - days));
  if (text === '' || text === 'today') return today;
  if (text === 'yesterday') return daysBack(1);
  const weekday = indexOfName(WEEKDAYS, text.replace(/^last[ .-]/, ''));
  if (weekday !== -1) return daysBack((today.getDay() - weekday + 7) % 7 || 7);
  const numbers = /^(\d{4})[-/.](\d\d?)[-/.](\d\d?)$/.exec(text);
  if (numbers) return dateOf(Number(numbers[1]), Number(numbers[2]) - 1, Number(numbers[3]));
  const [, before, name, after, year] = /^(?:(\d\d?) )?([a-z]+)(?: (\d\d?))?,?(?: (\d{4}))?$/.exec(text) ?? [];
  const inYear = (full: number) => dateOf(full, indexOfName(MONTHS, name), Number(before ?? after));
  const date = inYear(Number(year ?? today.getFullYear()));
  return date && year === undefined && date > today ? inYear(today.getFullYear() - 1) : date;
}

function onDay(text: string, now: number, end: 'start' | 'end'): number | null {
  const clock = text.replace('noon', '12:00').replace('midnight', '0:00');
  const [time, hours, minutes = 0, seconds = 0, half] =
    /(?:^|[ .])(?:at )?(\d\d?)(?=:|\s?[ap]m)(?::(\d\d))?(?::(\d\d))? ?([ap]m)?$/.exec(clock) ?? [];
  const day = dayNamed(clock.slice(0, clock.length - (time?.length ?? 0)), now);
  if (!day || Number(hours) > 23 || Number(minutes) > 59) return null;
  if (time === undefined) return end === 'start' ? day.getTime() : day.setHours(23, 59, 59, 999);
  const hour = half ? (Number(hours) % 12) + (half === 'pm' ? 12 : 0) : Number(hours);
  return day.setHours(hour, Number(minutes), Number(seconds));
}

/** Null when the text is not a time. A day with no hour means its start, or with `end` its last millisecond. */
export function parseMoment(typed: string, now: number, end: 'start' | 'end' = 'start'): number | null {
  const text = typed.trim().toLowerCase().replace(/\s+/g, ' ');
  if (text === '') return null;
  if (text === 'now') return now;
  // As in git, that is this time yesterday.
  if (text === 'yesterday') return now - DAY;
  const moment = /^\d{4}-\d\d-\d\d[t ]\d\d:\d\d(?! ?[ap]m)/.test(text)
    ? Date.parse(typed)
    : (ago(text, now) ?? onDay(text, now, end));
  return Number.isNaN(moment) ? null : moment;
}
