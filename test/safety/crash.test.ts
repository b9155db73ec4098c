// SIGKILL at random moments, and a disk that fills up.

import fs from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { isTemporaryName } from '../../src/base/files.ts';
import { appendEntries } from '../../src/operations/core/transaction.ts';
import type { Checkpoint } from '../../src/operations/index.ts';
import { IntegrityCheck } from '../../src/store/integrity.ts';
import { effort, PATIENCE, seededRandom } from '../support/effort.ts';
import { describeIf } from '../support/needs.ts';
import { gitState, richProject } from '../support/rich-project.ts';
import { Sandbox, until } from '../support/sandbox.ts';
import { agentRuns, sh } from '../support/shell.ts';

const KILLS = effort(10, 250);
const random = seededRandom();

function version(name: string, size = 100): Record<string, string> {
  const files = Array.from({ length: 60 }, (_, index) => [
    `d${index % 6}/f${index}`,
    `${name} ${index}\n`.repeat(size),
  ]);
  return Object.fromEntries([...files, [`only-${name}`, name]]);
}

function put(sandbox: Sandbox, files: Record<string, string>): void {
  for (const name of fs.readdirSync(sandbox.project)) if (name.startsWith('only-')) sandbox.remove(name);
  sandbox.writeAll(files);
}

function expectSoundStore(sandbox: Sandbox): void {
  const check = new IntegrityCheck(sandbox.store);
  expect(sandbox.store.summary().damagedLines).toBe(0);
  expect(sandbox.checkpoints().flatMap((checkpoint) => check.damageIn(checkpoint) ?? [])).toEqual([]);
}

function expectWholeFiles(sandbox: Sandbox, ...versions: Record<string, string>[]): void {
  const now = sandbox.files();
  const paths = new Set([now, ...versions].flatMap(Object.keys));
  for (const path of [...paths].filter((one) => !isTemporaryName(one.split('/').at(-1) as string)))
    expect(
      versions.map((files) => files[path]),
      path,
    ).toContain(now[path]);
}

/** Plays rounds until enough of them were cut short. Each kill falls between Node's start and the command's usual end. */
async function killRepeatedly(
  sandbox: Sandbox,
  round: (run: (...args: string[]) => Promise<void>, index: number) => Promise<void>,
) {
  let [kills, usual] = [0, 0];
  const run = async (...args: string[]) => {
    const started = performance.now();
    const { child, done } = sandbox.start('rewind-tui', args);
    if (usual > 0) void sleep(usual * (0.35 + 0.7 * random())).then(() => child.kill('SIGKILL'));
    const { status, stderr } = await done;
    if (status === null) kills++;
    else usual = performance.now() - started;
    if (status) throw new Error(stderr);
    expectSoundStore(sandbox);
  };
  for (let index = 0; kills < KILLS; index++) await round(run, index);
  sandbox.ok('gc');
  sandbox.fsck();
}

test('killed during a snapshot', { timeout: PATIENCE }, async () => {
  const sandbox = new Sandbox();
  await killRepeatedly(sandbox, async (run, index) => {
    put(sandbox, version(`v${index}`));
    await run('save');
    sandbox.save();
    expect(sandbox.captured()).toEqual(version(`v${index}`));
  });
});

test('killed during a restore, which is then finished or undone', { timeout: PATIENCE }, async () => {
  const sandbox = new Sandbox();
  const old = version('old');
  put(sandbox, old);
  const target = sandbox.save();
  let halfway = 0;
  await killRepeatedly(sandbox, async (run, index) => {
    const unsaved = version(`v${index}`);
    put(sandbox, unsaved);
    const rewinds = sandbox.checkpoints('safety').length;
    await run('restore', target, '--yes');
    expectWholeFiles(sandbox, old, unsaved);
    if (sandbox.store.summary().unfinished)
      expect(++halfway && sandbox.ok('status')).toContain('A restore was cut short');
    const undoes = index % 2 === 0;
    if (!undoes) sandbox.ok('restore', target, '--yes');
    else if (sandbox.checkpoints('safety').length > rewinds) sandbox.ok('undo', '--yes');
    expect(sandbox.files()).toEqual(undoes ? unsaved : old);
    expect(sandbox.store.summary().unfinished).toBeNull();
  });
  process.stdout.write(`${halfway} of ${KILLS} kills left a restore half-way\n`);
});

test('the command that finishes a restore quotes its paths', () => {
  const sandbox = new Sandbox();
  sandbox.write('my notes.txt', 'old');
  const target = sandbox.save();
  sandbox.write('my notes.txt', 'new');
  sandbox.ok('restore', target, '--yes', '--', 'my notes.txt');
  // The journal is put back as a kill just before the operation's last entry would leave it.
  const { file } = sandbox.store.journal;
  const lines = fs.readFileSync(file, 'utf8').split(/(?<=\n)/);
  const completion = lines.findIndex((line) => line.includes('"completes"'));
  fs.writeFileSync(file, lines.slice(0, completion).join(''));
  expect(sandbox.ok('status')).toMatch(/--code\s+--\s+'my\s+notes\.txt'`/);
});

test('killed while private files and a deleted .git come back, which is then finished', {
  timeout: PATIENCE,
}, async () => {
  const sandbox = richProject();
  sandbox.writeAll(Object.fromEntries(Object.entries(version('old')).map(([path, text]) => [`notes/${path}`, text])));
  const [before, files] = [gitState(sandbox), sandbox.files()];
  const session = await sandbox.session();
  await killRepeatedly(sandbox, async (run, index) => {
    const harm = index % 2 === 0 ? 'git commit -qam mine; git stash clear; git branch -qD feature/x' : 'rm -rf .git';
    await agentRuns(sandbox, session, `git clean -qfdx; ${harm}`);
    const restore = ['restore', sandbox.checkpoints('prompt').at(-1)?.id as string, '--code', '--git', '--yes'];
    await run(...restore);
    expectWholeFiles(sandbox, files, {});
    // A git that had been started goes on to its end.
    await until(() => !sh(sandbox, "find . -name '*.lock'"), "git's locks to go");
    sandbox.ok(...restore);
    expect([sandbox.files(), gitState(sandbox), sandbox.store.summary().unfinished]).toEqual([files, before, null]);
  });
});

test('what a killed restore left half-written is swept, also where the undo has nothing to do', async () => {
  const sandbox = new Sandbox();
  sandbox.write('quiet/file', 'x');
  const target = sandbox.save();
  const begins = { kind: 'restore', target, code: true, conversation: false } as const;
  const safety = {
    ...(sandbox.checkpoints()[0] as Checkpoint),
    id: '01ARZ3NDEKTSV4RRFFQ69G5FAV',
    parent: target,
    trigger: 'safety',
    begins,
  } as const;
  await appendEntries(sandbox.open(), [safety]);
  const before = sandbox.state();
  sandbox.writeAll({ 'quiet/.rewind-tui-1-a.tmp': 'half', 'made/.rewind-tui-1-b.tmp': 'half' });
  sandbox.ok('undo', '--yes');
  expect(sandbox.state()).toEqual(before);
});

test('killed while a transcript is cut in place', { timeout: PATIENCE }, async () => {
  const sandbox = new Sandbox();
  const session = await sandbox.session();
  await session.turn('One', async () => session.say('x'.repeat(2e6)));
  const cut = sandbox.read(session.transcript);
  await session.turn('Two', () => session.write('a', 'a'));
  const whole = sandbox.read(session.transcript);
  const target = sandbox.checkpoints('prompt')[1]?.id as string;
  await killRepeatedly(sandbox, async (run) => {
    const rewinds = sandbox.checkpoints('safety').length;
    await run('restore', target, '--in-place', '--yes');
    expect([cut, whole].includes(sandbox.read(session.transcript))).toBe(true);
    if (sandbox.checkpoints('safety').length > rewinds) sandbox.ok('undo', '--yes');
    expect([sandbox.read(session.transcript) === whole, sandbox.read('a')]).toEqual([true, 'a']);
  });
});

test('killed during clean-up', { timeout: PATIENCE }, async () => {
  const sandbox = new Sandbox();
  sandbox.configure({ retention: { checkpoints: 3, days: 0, alwaysDays: 0 } });
  put(sandbox, version('pinned'));
  sandbox.save('--pin', 'keep');
  await killRepeatedly(sandbox, async (run, index) => {
    put(sandbox, version(`v${index}`));
    sandbox.save();
    await run('gc');
    expect(sandbox.captured()).toEqual(version(`v${index}`));
    expect(sandbox.captured(sandbox.checkpoints()[0])).toEqual(version('pinned'));
  });
});

const canMount = new Sandbox().exec('/bin/sh', ['-c', 'mount -t tmpfs none "$HOME" && umount "$HOME"']).status === 0;

describeIf(canMount, 'the right to mount a tmpfs', 'on a small file system', () => {
  test('whenever the disk fills, nothing is lost, and the work goes on once there is room', {
    timeout: PATIENCE,
  }, async () => {
    const sandbox = new Sandbox({ git: false });
    sandbox.exec('mount', ['-t', 'tmpfs', '-o', 'size=6m', 'none', sandbox.home]);
    sandbox.onDispose(() => sandbox.exec('umount', ['--lazy', sandbox.home], { cwd: '/' }));
    fs.mkdirSync(sandbox.project);
    const filler = join(sandbox.home, 'filler');
    const withRoom = (blocks: number, ...args: string[]) => {
      const { bavail } = fs.statfsSync(sandbox.home);
      fs.writeFileSync(filler, Buffer.alloc(Math.max(0, bavail - blocks) * 4096));
      const { status, stderr } = sandbox.run(...args);
      fs.rmSync(filler);
      if (status !== 0) expect(stderr).toMatch(/disk is full|No space left/);
      return status === 0;
    };
    const old = version('old', 1000);
    put(sandbox, old);
    const target = sandbox.save();
    const outcomes = new Set<string>();
    for (let round = 0; round < effort(8, 60); round++) {
      const unsaved = version(`v${round}`);
      const room = () => Math.floor(random() ** 2 * 260);
      put(sandbox, unsaved);
      outcomes.add(`save ${withRoom(room(), 'save')}`);
      const rewinds = sandbox.checkpoints('safety').length;
      outcomes.add(`restore ${withRoom(room(), 'restore', target, '--yes')}`);
      expectWholeFiles(sandbox, old, unsaved);
      outcomes.add(`gc ${withRoom(room() >> 4, 'gc')}`);
      if (sandbox.checkpoints('safety').length > rewinds) sandbox.ok('undo', '--yes');
      expect(sandbox.files()).toEqual(unsaved);
      expectSoundStore(sandbox);
      sandbox.ok('gc');
    }
    expect([...outcomes]).toEqual(expect.arrayContaining(['save false', 'restore false', 'gc false']));
    sandbox.ok('restore', target, '--yes');
    expect(sandbox.files()).toEqual(old);
  });
});
