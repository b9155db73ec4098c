// What every agent that can be cut at any step has to get right.
import { expect, test } from 'vitest';
import type { Checkpoint } from '../../src/operations/index.ts';
import { type AgentProfile, DrivenAgent, turns } from './driven-agent.ts';

export const LONG = { timeout: 300_000 };

export function rewindStories(profile: AgentProfile): void {
  test('is rewound to a prompt and to its start, with an undo between', LONG, async () => {
    const agent = await DrivenAgent.start(profile);
    const { sandbox } = agent;
    for (const name of ['one', 'two', 'three']) await agent.turn(name);
    expect(sandbox.checkpoints('stop').at(-1)?.usage).toBe(10);
    expect(sandbox.ok('show', 'HEAD', '--level', 'full')).toContain('finished three');
    await agent.rewind('back', '2');
    expect(agent.files()).toBe('one.txt');
    expect(await agent.turn('four')).toEqual(turns('one'));

    await agent.rewind('undo');
    expect(agent.files()).toBe('one.txt three.txt two.txt');
    expect(await agent.turn('five')).toEqual(turns('one', 'two', 'three'));
    await agent.rewind('back', '4');
    expect([agent.files(), await agent.turn('six')]).toEqual(['', []]);
    expect(sandbox.json('status').problems).toEqual([]);
    expect(sandbox.ok('doctor')).toMatch(/hooks.*a trial run took a checkpoint/);
  });

  test('is rewound to a step, and while a command runs', LONG, async () => {
    const agent = await DrivenAgent.start(profile);
    const { sandbox } = agent;
    await agent.turn('steps', [agent.write('a')], [profile.shell('echo b > b.txt; exit 3')], [agent.write('c')]);
    expect(sandbox.checkpoints('post-tool').map(({ exit }) => exit)).toEqual([undefined, 3, undefined]);
    await agent.rewind('restore', (sandbox.checkpoints('pre-tool')[2] as Checkpoint).id);
    expect(agent.files()).toBe('a.txt b.txt');
    const twoSteps = ['[steps]', 'call', 'result', 'call', 'result'];
    expect(await agent.turn('next')).toEqual(twoSteps);

    await agent.send('slow', [profile.shell('echo $$ > ../pid; touch begun.txt; exec sleep 600')]);
    await agent.until(() => sandbox.read('begun.txt') !== null, 'the command to begin');
    expect(await agent.rewind('back')).toContain('in mid-turn');
    await agent.until(() => !sandbox.read(`/proc/${sandbox.read('../pid')?.trim()}/cmdline`), 'the command to end');
    expect(agent.files()).toBe('a.txt b.txt next.txt');
    expect(await agent.turn('last')).toEqual([...twoSteps, ...turns('next')]);
  });

  test('owns what a command writes while a call beside it ends', LONG, async () => {
    const agent = await DrivenAgent.start(profile);
    await agent.turn('both', [profile.shell('touch early.txt; sleep 1; touch late.txt'), agent.write('beside')]);
    const authors = agent.sandbox.checkpoints().flatMap(({ authors }) => authors ?? []);
    expect(agent.files()).toBe('beside.txt early.txt late.txt');
    expect([...new Set(authors.map(({ by }) => by))]).toEqual(['agent']);
  });

  test('is rewound after its own undo, whose turn no longer counts', LONG, async () => {
    const agent = await DrivenAgent.start(profile);
    for (const name of ['one', 'two']) await agent.turn(name);
    await profile.ownUndo(agent);
    expect(await agent.turn('three')).toEqual(turns('one'));
    const rows = agent.sandbox
      .ok('log')
      .split('\n')
      .filter((row) => / prompt /.test(row));
    expect(rows.map((row) => row.includes('(rewound)'))).toEqual([false, true, false]);
    await agent.turn('four');
    await agent.rewind('back');
    expect(agent.files()).toMatch(/^one.txt three.txt/);
    expect(await agent.turn('five')).toEqual(turns('one', 'three'));
    await agent.rewind('back', '2');
    expect(agent.files()).not.toMatch(/three|five/);
    expect(await agent.turn('six')).toEqual(turns('one'));
  });

  test(
    'under `run` it is rewound twice in a row, and its model is told when only the code goes back',
    LONG,
    async () => {
      const agent = await DrivenAgent.start(profile, 'env -u TMUX -u TMUX_PANE rewind-tui run ');
      for (const name of ['one', 'two', 'three']) await agent.turn(name);
      await agent.rewind('back');
      await agent.rewind('back');
      expect(await agent.turn('four')).toEqual(turns('one'));
      expect(agent.sentWith('four')).not.toContain('rewind-tui');

      agent.sandbox.ok('back', '--code', '--yes');
      expect(await agent.turn('five')).toEqual(turns('one', 'four'));
      expect(agent.sentWith('five')).toContain('deleted: four.txt');
      expect(agent.files()).toBe('five.txt one.txt');
    },
  );
}
