// What a long history costs, in time and in space.
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { folderBytes, listFolder } from '../../src/base/files.ts';
import { Sandbox } from '../support/sandbox.ts';
import { changeFiles, insideRecorder } from './calls.ts';
import { generateHistory, generateTree, sourcePath, sourceText } from './generate.ts';
import { medians, ms, report, timeCommand, times } from './measure.ts';

export async function benchLongHistory(): Promise<void> {
  const [short, long, talkative] = [new Sandbox(), new Sandbox(), new Sandbox()];
  const timerFor = async (sandbox: Sandbox, checkpoints: number, bytes: number) => {
    const { session, transcript } = await generateHistory(sandbox, checkpoints, bytes);
    return insideRecorder(sandbox, 48, session, transcript);
  };
  const contenders = {
    short: await timerFor(short, 100, 1e6),
    long: await timerFor(long, 100_000, 0),
    talkative: await timerFor(talkative, 10_000, 100e6),
  };
  const inside = await medians(61, contenders, 10);
  // Two runs of the same thing differ by this much.
  const NOISE = 1.15;
  for (const [name, time] of [
    ['100,000 checkpoints', inside.long],
    ['a 100 MB transcript', inside.talkative],
  ] as const) {
    report(
      `Inside the recorder, with ${name}`,
      `${ms(time)}: ${times(time / inside.short)}`,
      `no slower than with 100 checkpoints (${ms(inside.short)}), to within 15%`,
      time <= inside.short * NOISE,
    );
  }
  const run =
    (...command: string[]) =>
    () =>
      timeCommand(long, command);
  const found = await medians(15, {
    node: run('node', '-e', '0'),
    log: run('rewind-tui', 'log'),
    status: run('rewind-tui', 'status'),
  });
  for (const name of ['log', 'status'] as const) {
    report(
      `\`${name}\` with 100,000 checkpoints`,
      `${ms(found[name])}: ${times(found[name] / found.node)}`,
      `3× Node's start-up (${ms(found.node)})`,
      found[name] <= 3 * found.node,
    );
  }
  for (const sandbox of [short, long, talkative]) await sandbox.dispose();
}

export async function benchGrowth(): Promise<void> {
  const sandbox = new Sandbox();
  generateTree(sandbox, 1000);
  const session = await sandbox.session('launcher');
  await session.prompt('Edit many files');
  const size = () => sandbox.ok('stop') && sandbox.ok('gc') && folderBytes(sandbox.open().store.folder);
  const before = size() as number;
  const edits = 200;
  for (let edit = 0; edit < edits; edit++) {
    const index = (edit * 37) % 1000;
    await session.edit(sourcePath(index), sourceText(index).split('\n')[1] as string, `  const edited = ${edit};`);
  }
  // The turn's end puts its transcript in the store, which belongs to this figure and not to the next.
  await session.reply('Done.');
  const each = ((size() as number) - before) / edits;
  report('Store growth for a one-line edit (both its checkpoints), after `gc`', `${Math.round(each)} bytes`);
  const edited = size() as number;
  for (let edit = 0; edit < 50; edit++) changeFiles(sandbox, 1000) && sandbox.save();
  const saved = ((size() as number) - edited) / 50;
  report('The same with one checkpoint, from `save`', `${Math.round(saved)} bytes`);
  await sandbox.dispose();
}

/** The lock is looked at every millisecond, from outside. */
export async function benchCleanUp(): Promise<void> {
  const sandbox = new Sandbox();
  await generateHistory(sandbox, 30_000, 0);
  sandbox.configure({ retention: { checkpoints: 25_000, days: 1, alwaysDays: 1 } });
  const lock = join(sandbox.store.folder, 'lock');
  const { child, done } = sandbox.start('rewind-tui', ['gc', '--json']);
  let [longest, lastFree] = [0, performance.now()];
  for (; child.exitCode === null; await sleep(1)) {
    if (listFolder(lock).length === 0) lastFree = performance.now();
    longest = Math.max(longest, performance.now() - lastFree);
  }
  if (!(JSON.parse((await done).stdout).removed > 0)) throw new Error('Clean-up removed nothing.');
  report('Longest hold of the lock by a `gc` of 30,000 checkpoints', ms(longest), 'at most 100 ms', longest <= 100);
}

export async function benchBlame(): Promise<void> {
  const sandbox = new Sandbox();
  await generateHistory(sandbox, 30_000, 0);
  const path = sourcePath(7);
  const versions = sandbox.checkpoints('post-tool').filter(({ tool }) => tool?.detail === path).length;
  sandbox.ok('gc');
  const found = await medians(15, {
    node: () => timeCommand(sandbox, ['node', '-e', '0']),
    blame: () => timeCommand(sandbox, ['rewind-tui', 'blame', path]),
  });
  report(
    `\`blame\` of a file with ${versions} versions among 30,000 checkpoints`,
    `${ms(found.blame)}: ${times(found.blame / found.node)}`,
    `5× Node's start-up (${ms(found.node)})`,
    found.blame <= 5 * found.node,
  );
}
