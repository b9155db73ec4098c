export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

const UNITS = [
  { length: 7 * DAY, short: 'w', spelled: /^(w|weeks?)$/ },
  { length: DAY, short: 'd', spelled: /^(d|days?)$/ },
  { length: HOUR, short: 'h', spelled: /^(h|hrs?|hours?)$/ },
  { length: MINUTE, short: 'm', spelled: /^(m|mins?|minutes?)$/ },
  { length: SECOND, short: 's', spelled: /^(s|secs?|seconds?)$/ },
] as const;

/** The moment meant by `5m`, `2 hours ago`, `1d-ago` or an ISO date; null for anything else. */
export function parseMoment(text: string, now: number): number | null {
  if (/^\d{4}-\d\d-\d\d/.test(text)) {
    // JavaScript reads a bare date as UTC, and people mean their own midnight.
    const moment = Date.parse(text.length === 10 ? `${text}T00:00` : text);
    return Number.isNaN(moment) ? null : moment;
  }
  const [, amount, name = ''] = /^(\d{1,9}(?:\.\d{1,9})?)[ .-]?([a-z]+)(?:[ .-]ago)?$/.exec(text.toLowerCase()) ?? [];
  const unit = UNITS.find(({ spelled }) => spelled.test(name));
  return unit ? now - Number(amount) * unit.length : null;
}

/** `now`, `5m`, `3h`, `2d`: an age in at most four columns. */
export function formatAge(milliseconds: number): string {
  const unit = UNITS.find(({ length }) => length > SECOND && milliseconds >= length);
  return unit ? `${Math.floor(milliseconds / unit.length)}${unit.short}` : 'now';
}

export function formatAgo(milliseconds: number): string {
  return milliseconds < MINUTE ? 'just now' : `${formatAge(milliseconds)} ago`;
}
