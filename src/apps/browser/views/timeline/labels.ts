// What a row is marked with: its pins, its session and its day.

import { DAY } from '../../../../base/durations.ts';
import {
  type ConversationId,
  type Followed,
  type Row,
  SHORT_NAME_LENGTH,
  shortNameOf,
} from '../../../../operations/index.ts';
import { type Segment, text } from '../../text/line.ts';

export function pinsOn(row: Row, pins: Followed['pins']): string[] {
  return pins.filter(({ checkpoint }) => row.holds.includes(checkpoint)).map(({ name }) => name);
}

/** The pins on a row itself, without those that are on one of its steps. */
export function ownPins(row: Row, pins: Followed['pins']): string[] {
  const onSteps = row.steps.flatMap((step) => (step.end?.id === row.end?.id ? [] : pinsOn(step, pins)));
  return pinsOn(row, pins).filter((name) => !onSteps.includes(name));
}

export const isAgentsRow = ({ kind }: Row): boolean => ['turn', 'step', 'tip', 'compaction', 'session'].includes(kind);

export function sessionMark(conversation: ConversationId): Segment {
  const mark = shortNameOf(conversation);
  return text(
    mark.padEnd(SHORT_NAME_LENGTH),
    `session${((mark.charCodeAt(0) + mark.charCodeAt(mark.length - 1)) % 4) + 1}`,
  );
}

/** The time at which a moment's day began, in the user's time zone. */
export const dayOf = (time: string | number): number => new Date(time).setHours(0, 0, 0, 0);

export const clockTime = (time: string): string => new Date(time).toTimeString().slice(0, 5);

export function dayLabel(day: number, now: number): string {
  const daysAgo = Math.round((dayOf(now) - day) / DAY);
  if (daysAgo === 0) return 'Today';
  if (daysAgo === 1) return 'Yesterday';
  const [weekday, month, date, year] = new Date(day).toDateString().split(' ');
  return `${weekday} ${Number(date)} ${month}${Math.abs(daysAgo) > 180 ? ` ${year}` : ''}`;
}

/** The time of day, with the day unless that is today. */
export function momentLabel(time: number, now: number): string {
  const clock = clockTime(new Date(time).toISOString());
  return dayOf(time) === dayOf(now)
    ? clock
    : `${dayLabel(dayOf(time), now).replace('Yesterday', 'yesterday')} ${clock}`;
}
