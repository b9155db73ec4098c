// A long day with the real Claude Code: random events, with rewinds, reverts and undos between them.
import { expect, test } from 'vitest';
import { effort, PATIENCE, SEED } from '../support/effort.ts';
import { Day } from './day.ts';
import { WORK_EVENTS } from './day-events.ts';
import { OPERATIONS } from './day-operations.ts';
import { SESSION_EVENTS } from './day-session-events.ts';

const EVENTS = [...WORK_EVENTS, ...SESSION_EVENTS];
const OPERATION_COUNT = effort(12, 300);
/** With none, operations follow one another, and can be undone and redone. */
const EVENTS_BETWEEN = [0, 0, 0, 1, 2, 3, 3, 4];

function weighted<T extends { weight?: number }>(choices: readonly T[]): T[] {
  return choices.flatMap((choice) => Array<T>(choice.weight ?? 1).fill(choice));
}

async function playEvent(day: Day): Promise<string> {
  const { cwd, pid } = await day.user.terminal.running();
  const event = day.pick(weighted(EVENTS.filter(({ isPossible }) => isPossible?.(day, cwd, pid) ?? true)));
  day.trace.push(`  ${event.name}`);
  day.oracle.forgetOperations();
  await event.happen(day);
  day.checkFiles();
  return event.name;
}

test.each(['on', 'off'])('a long day ends as the oracle says, with the mod %s', { timeout: PATIENCE }, async (mod) => {
  const day = await Day.start(mod === 'on');
  const counts: Record<string, number> = {};
  const count = (name: string) => Object.assign(counts, { [name]: (counts[name] ?? 0) + 1 });
  const started = Date.now();
  let done = 0;
  try {
    while (done < OPERATION_COUNT) {
      for (let left = day.pick(EVENTS_BETWEEN); left > 0; left--) count(await playEvent(day));
      const operation = day.pick(weighted(OPERATIONS.filter(({ isPossible }) => isPossible?.(day) ?? true)));
      if (!(await operation.attempt(day))) continue;
      count(operation.name);
      day.trace.push(`operation ${++done} held`);
    }
    expect((await day.look()).note, 'a note that was given before').toBe('');
    expect(day.user.sandbox.json('status').problems).toEqual([]);
  } catch (error) {
    const replay = `REWIND_TEST_SOAK=${SEED} npm run test:agents -- --project agents claude-day`;
    process.stdout.write(`${day.trace.join('\n')}\nFailed after ${done} operations. To repeat: ${replay}\n`);
    throw error;
  }
  const seconds = Math.round((Date.now() - started) / 1000);
  process.stdout.write(`${done} operations held in ${seconds} s, from seed ${SEED}: ${JSON.stringify(counts)}\n`);
});
