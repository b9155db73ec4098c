export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

export const UNITS = [
  { length: 7 * DAY, short: 'w', spelled: /^(w|weeks?)$/ },
  { length: DAY, short: 'd', spelled: /^(d|days?)$/ },
  { length: HOUR, short: 'h', spelled: /^(h|hrs?|hours?)$/ },
  { length: MINUTE, short: 'm', spelled: /^(m|mins?|minutes?)$/ },
  { length: SECOND, short: 's', spelled: /^(s|secs?|seconds?)$/ },
] as const;

/** `now`, `5m`, `3h`, `2d`: an age in at most four columns. */
export function formatAge(milliseconds: number): string {
  const unit = UNITS.find(({ length }) => length > SECOND && milliseconds >= length);
  return unit ? `${Math.floor(milliseconds / unit.length)}${unit.short}` : 'now';
}

export function formatAgo(milliseconds: number): string {
  return milliseconds < MINUTE ? 'just now' : `${formatAge(milliseconds)} ago`;
}

/** `0.4 s`, `12 s`, `3 min`. */
export function formatDuration(milliseconds: number): string {
  if (milliseconds < SECOND) return `${(milliseconds / SECOND).toFixed(1)} s`;
  return milliseconds < 2 * MINUTE
    ? `${Math.round(milliseconds / SECOND)} s`
    : `${Math.round(milliseconds / MINUTE)} min`;
}
