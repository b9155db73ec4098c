// The benchmark's part `agent`: the real Claude Code with the mod and without it.
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, expect, test } from 'vitest';
import { childrenOf } from '../../src/base/processes.ts';
import { cpuWhileIdle, heading, median, medians, ms, report, times } from '../bench/measure.ts';
import type { Pane } from '../support/tmux.ts';
import { ClaudeBench } from './claude-bench.ts';

async function afterThreeTurns(bench: ClaudeBench) {
  await bench.launchFromShell();
  for (const name of ['one', 'two', 'three']) await bench.turn(name, [bench.write(`${name}.txt`, name)]);
  return bench;
}

async function untilFilledIn(bench: ClaudeBench, pane: Pane): Promise<number> {
  await sleep(800);
  const started = performance.now();
  pane.press('Enter');
  // The prompt alone could be there before the session is.
  while (!/^(?![\s\S]*finished three)[\s\S]*─\n❯\s\[three\]/.test(bench.pane.screen())) await sleep(5);
  const time = performance.now() - started;
  await sleep(1000);
  await bench.turn('three', [bench.write('three.txt', 'three')]);
  return time;
}

const typed = (bench: ClaudeBench, command: string) => async () => {
  for (const text of command.split(/(?<=^!)/)) await sleep(300).then(() => bench.pane.type(text));
  return untilFilledIn(bench, bench.pane);
};

async function confirmed(bench: ClaudeBench) {
  const browser = await bench.openBrowser();
  return async () => {
    await browser.sees('claude idle');
    await browser.press('g').hasSelected('[three]');
    await sleep(500);
    await browser.press('r').sees('Drops 1 turn');
    return untilFilledIn(bench, browser);
  };
}

const family = (pid: number): number[] => [pid, ...childrenOf(pid).flatMap(family)];

async function idleTime(bench: ClaudeBench): Promise<number> {
  const each = await Promise.all(family(bench.pid as number).map((pid) => cpuWhileIdle(pid, 20_000)));
  return each.reduce((sum, time) => sum + time);
}

async function withAndWithout(): Promise<[ClaudeBench, ClaudeBench]> {
  return [await afterThreeTurns(await ClaudeBench.create()), await afterThreeTurns(await ClaudeBench.withoutMod())];
}

afterAll(() => expect(process.exitCode, 'a missed target').toBeUndefined());

test('while it is idle', { timeout: 600_000 }, async () => {
  const [on, off] = await withAndWithout();
  heading('The real Claude Code');
  await sleep(30_000);
  const idle = [];
  for (let round = 0; round < 5; round++) idle.push(await Promise.all([idleTime(on), idleTime(off)]));
  const [withMod, without] = [0, 1].map((side) => median(idle.map((pair) => pair[side])));
  report(
    'Processor time in 20 idle seconds',
    `${ms(withMod)} (no mod ${ms(without)}): ${times(withMod / without)}`,
    'at most 1.1×',
    withMod <= 1.1 * without,
  );
});

test('a rewind', { timeout: 600_000 }, async () => {
  const [on, off] = await withAndWithout();
  const ways = {
    'From Enter on `/back` to the prompt': { moved: typed(on, '/back'), restarted: typed(off, '!rewind-tui back') },
    'From Enter in the browser to the prompt': { moved: await confirmed(on), restarted: await confirmed(off) },
  };
  for (const [what, contenders] of Object.entries(ways)) {
    const { moved, restarted } = await medians(7, contenders);
    report(
      what,
      `${ms(moved)} (restart ${ms(restarted)}): ${times(moved / restarted)}`,
      'at most 0.5×',
      moved <= restarted / 2,
    );
  }
});
