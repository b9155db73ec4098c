// The flags, dates and references that git users type.
import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { DAY, HOUR } from '../../../src/base/durations.ts';
import { parseMoment } from '../../../src/base/moments.ts';
import { Sandbox } from '../../support/sandbox.ts';

async function threeDays() {
  const sandbox = new Sandbox();
  sandbox.writeAll({ 'src/a': 'one\n2\n3\n4\n5\n', b: 'b\n' });
  sandbox.commit('Base');
  sandbox.skew = -3 * DAY;
  const session = await sandbox.session();
  await session.turn('Add the limit (really)', async () => {
    await session.edit('src/a', 'one', 'retryLimit');
    await session.write('c', 'c\n');
  });
  sandbox.skew = -5 * HOUR;
  await session.turn('Move it', () =>
    session.shell('mv', () => fs.renameSync(sandbox.path('src/a'), sandbox.path('src/d'))),
  );
  sandbox.skew = 0;
  await session.turn('Drop the limit', () => session.edit('src/d', 'retryLimit', 'none'));
  const prompts = (...args: string[]) => sandbox.json('log', ...args).flatMap(({ prompt }) => prompt ?? []);
  return { sandbox, session, prompts, first: sandbox.checkpoints('prompt')[0]?.id as string };
}

describe('log', () => {
  test('-N, --oneline, --stat, -p, --grep, -S, --since and --until', async () => {
    const { sandbox, prompts } = await threeDays();
    expect(sandbox.ok('log', '-1', '--oneline', '--grep', 'LIMIT$')).toMatch(/^\w{7} Drop the limit\n$/);
    expect(sandbox.ok('log', '--max-count=1', '--grep', '^Drop', '-p', '--stat')).toMatch(
      /modified src\/d +\+1 -1[\s\S]*-retryLimit\n\+none/,
    );
    expect(sandbox.ok('log', '--grep', '(really', '--stat', '--', 'c')).toMatch(/added +c +\+1\n +1 file changed/);
    expect(prompts('-S', 'retryLimit')).toEqual(['Drop the limit', 'Add the limit (really)']);
    expect([prompts('-S', 'retryLimit', '--', 'b'), prompts('-S', '-5')]).toEqual([[], []]);
    expect(prompts('--since', 'yesterday', '--until', '2 hours ago')).toEqual(['Move it']);
    expect(sandbox.run('log', '--until', 'whenever').status).toBe(2);
  });

  test('it counts files, marks sessions when there are several, and leaves bookkeeping to its JSON', async () => {
    const { sandbox, session } = await threeDays();
    expect(sandbox.ok('log')).toMatch(/prompt {9}Add the limit \(really\) {2}2 files/);
    const other = await sandbox.session();
    await other.turn('Beside it', () => other.write('e', ''));
    sandbox.ok('revert', 'HEAD', '--yes');
    const text = sandbox.ok('log');
    expect(text).toContain(`${other.id.slice(-4)}  Beside it`);
    expect(text).toContain(`${session.id.slice(-4)}  Move it`);
    expect(text).not.toMatch(/session-start|safety/);
    expect(sandbox.json('log').map(({ trigger }) => trigger)).toEqual(
      expect.arrayContaining(['session-start', 'safety']),
    );
    expect(sandbox.ok('log', '--session', other.id.slice(0, 4))).not.toContain('Move it');
  });
});

test('diff takes --name-only, --name-status, --quiet, -w and --only-agent', async () => {
  const { sandbox, first } = await threeDays();
  expect(sandbox.ok('diff', first, '--name-only')).toBe('c\nsrc/a\nsrc/d\n');
  expect(sandbox.ok('diff', first, sandbox.checkpoints('stop')[0]?.id as string, '--name-status')).toBe(
    'A\tc\nM\tsrc/a\n',
  );
  expect(sandbox.ok('diff', '@{yesterday}', '@{1 hour ago}', '--name-status')).toBe('R\tsrc/a\tsrc/d\n');
  expect(sandbox.run('diff', '--quiet')).toMatchObject({ status: 0, stdout: '' });
  sandbox.write('b', '  b\r\n');
  expect([sandbox.run('diff', '--quiet').status, sandbox.run('diff', '--quiet', '-w').status]).toEqual([1, 0]);
  sandbox.write('src/d', 'none\n 2\n3\n4\nmine\n');
  expect(sandbox.json('diff', '-w')).toMatchObject([{ path: 'src/d', added: 1, removed: 1 }]);
  expect(sandbox.ok('diff', '-w').match(/^[-+][^-+].*/gm)).toEqual(['-5', '+mine']);
  sandbox.write('src/d', 'none\n2\n3\n4\nmine\n');
  const last = sandbox.checkpoints('prompt').at(-1)?.id as string;
  expect(sandbox.ok('diff', last, '--only-agent').match(/^[-+][^-+].*/gm)).toEqual(['-retryLimit', '+none']);
});

test('show takes REF:PATH and paths, and git:REV is a reference', async () => {
  const { sandbox, first } = await threeDays();
  const before = sandbox.state(sandbox.path('.git'));
  expect([sandbox.ok('show', `${first}:b`), sandbox.ok('show', 'HEAD:src')]).toEqual(['b\n', 'd\n']);
  expect(sandbox.ok('show', '-C', 'src', '@{yesterday 0:00}:./a')).toMatch(/^retryLimit/);
  expect(sandbox.refusal('show', 'HEAD:src/a')).toContain('There is no src/a at');
  expect(sandbox.json('show', first, '--', 'c').changes).toMatchObject([{ path: 'c' }]);
  expect(sandbox.ok('show', 'git:main:src/a')).toMatch(/^one/);
  expect(sandbox.ok('diff', 'git:HEAD', '--name-only')).toBe('c\nsrc/a\nsrc/d\n');
  sandbox.ok('restore', 'git:HEAD', '--yes', '--', 'src/a');
  expect(sandbox.read('src/a')).toMatch(/^one/);
  for (const revision of ['nothing', '--all'])
    expect(sandbox.refusal('diff', `git:${revision}`)).toContain('has no commit');
  expect(sandbox.state(sandbox.path('.git'))).toEqual(before);
  expect(sandbox.ok('log', '--yes')).not.toContain('import');
});

test('search covers the whole of a command and of a reply', async () => {
  const sandbox = new Sandbox();
  const session = await sandbox.session();
  const padding = 'word '.repeat(200);
  await session.turn('First', () => session.run(`echo ${padding} --frobnicate`, 0), `${padding} a quokka`);
  await session.turn('Second');
  for (const word of ['frobnicate', 'quokka'])
    expect(sandbox.json('search', word)).toMatchObject([{ prompt: 'First' }]);
});

test('completion knows the new words', async () => {
  const { sandbox, session } = await threeDays();
  const offered = (...words: string[]) => sandbox.run('completion', 'words', '--', ...words).stdout.match(/^\S+/gm);
  expect([offered('bl'), offered('bisect', '--good', 'gi'), offered('log', '--one')]).toEqual([
    ['blame'],
    ['git:HEAD'],
    ['--oneline'],
  ]);
  expect(offered('export', '--session', '')).toEqual([session.id]);
});

describe('times', () => {
  const at = (text: string) => Date.parse(text);
  // A Tuesday.
  const now = at('2026-12-29T15:30');
  test.each([
    ['90m', '2026-12-29T14:00'],
    ['2.hours.ago', '2026-12-29T13:30'],
    ['an hour ago', '2026-12-29T14:30'],
    ['last week', '2026-12-22T15:30'],
    ['2 months ago', '2026-10-29T15:30'],
    ['Yesterday', '2026-12-28T15:30'],
    ['yesterday 9am', '2026-12-28T09:00'],
    ['today', '2026-12-29T00:00'],
    ['noon', '2026-12-29T12:00'],
    ['last friday', '2026-12-25T00:00'],
    ['2026-12-24', '2026-12-24T00:00'],
    ['2026-12-24 10:05', '2026-12-24T10:05'],
    ['2026-12-24T10:05:00+02:00', '2026-12-24T08:05Z'],
    ['Dec 30', '2025-12-30T00:00'],
    ['24 December 2026 5:15pm', '2026-12-24T17:15'],
  ])('%s', (text, moment) => expect(parseMoment(text, now)).toBe(at(moment)));

  test('a day can mean its end, and nonsense is no time', () => {
    expect(parseMoment('2026-12-24', now, 'end')).toBe(at('2026-12-25T00:00') - 1);
    for (const text of ['', 'soon', '2026-02-30', 'dec', '25:00', '5', '999999999 years ago'])
      expect(parseMoment(text, now), text).toBeNull();
  });
});
