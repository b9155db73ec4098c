import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { until } from '../../support/sandbox.ts';
import { openScreen } from '../../support/screen.tsx';
import { Stage } from '../../support/stage.ts';

const lines = (changes: Record<number, string> = {}, ending = '\n') =>
  Array.from({ length: 60 }, (_, index) => `${changes[index + 1] ?? `line ${index + 1}`}${ending}`).join('');

/** Two turns have changed lines 10 and 30 of one committed file. */
async function twoTurns(git = true) {
  const stage = new Stage({ git });
  stage.write('a.txt', lines());
  if (git) stage.commit();
  else stage.save();
  const session = await stage.begin();
  await session.turn('Change ten', () => session.edit('a.txt', 'line 10\n', 'ten\n'));
  await session.turn('Change thirty', () => session.edit('a.txt', 'line 30\n', 'thirty\n'));
  return { stage, session, screen: await openScreen(stage) };
}

test.each([true, false])(
  'one hunk is kept and one rejected, the model is told once, and u undoes it (git: %s)',
  async (git) => {
    const { stage, session, screen } = await twoTurns(git);
    expect(screen.text).toContain('2 hunks to review (v)');
    expect(await screen.press('v')).toMatch(
      /2 hunks in 1 file since (\w{7}\b|the first)[\s\S]*"Change ten"[\s\S]*› +10 +− line 10[\s\S]*"Change thirty"/,
    );
    expect(await screen.press('axiNot in words\r')).toMatch(/1 kept · 1 rejected[\s\S]*✎ Not in words/);
    expect(await screen.press('\r')).toMatch(/change +a\.txt[\s\S]*a\.txt:30 change rejected: Not in words/);
    expect(stage.read('a.txt')).toContain('thirty');
    expect(await screen.press('\r')).toMatch(/Rejected 1 hunk in a\.txt[\s\S]*Everything has been reviewed/);
    expect(stage.read('a.txt')).toBe(lines({ 10: 'ten' }));
    expect(stage.ok('diff', 'reviewed', '--name-only')).toBe('');
    expect(await screen.press('v')).toContain('nothing to review since the last review');

    await screen.press('u\r');
    expect(stage.read('a.txt')).toBe(lines({ 10: 'ten', 30: 'thirty' }));
    expect(await screen.press('v')).toMatch(/1 hunk in 1 file[\s\S]*"Change thirty"/);
    await screen.press('qU\r');
    await session.turn('Go on');
    expect(stage.told.model).toMatch(/- a\.txt:30 change rejected: Not in words[\s\S]*changed: a\.txt/);
    await session.turn('And on');
    expect(stage.told).toEqual({});
  },
);

test('a review that was undone tells the model nothing', async () => {
  const { stage, session, screen } = await twoTurns();
  await screen.press('viWhy?\r\r\ru\r');
  await session.turn('Go on');
  expect(stage.told).toEqual({});
});

test('a review that is undone after the model was told of it is withdrawn, once', async () => {
  const { stage, session, screen } = await twoTurns();
  await screen.press('vaxiNot in words\r\r\r');
  await session.turn('Go on');
  stage.ok('undo', '--yes');
  await session.turn('And on');
  expect(stage.told.model).toMatch(/rejections are withdrawn[\s\S]*changed: a\.txt/);
  await session.turn('And further');
  expect(stage.told).toEqual({});
});

test('a review that is redone after a prompt is told then, and once', async () => {
  const { stage, session, screen } = await twoTurns();
  await screen.press('vaxiNot in words\r\r\r');
  stage.ok('undo', '--yes');
  await session.turn('Go on');
  expect(stage.told).toEqual({});
  for (const command of ['redo', 'undo', 'redo']) stage.ok(command, '--yes');
  await session.turn('And on');
  expect(stage.told.model?.match(/a\.txt:30 change rejected: Not in words/g)).toHaveLength(1);
  for (const command of ['undo', 'redo']) stage.ok(command, '--yes');
  await session.turn('And further');
  expect(stage.told).toEqual({});
});

test('marks survive quitting and edits elsewhere, and a hunk that changes keeps only its comment', async () => {
  const { stage, session, screen } = await twoTurns();
  await screen.press('vxniMind this\ra');
  await session.turn('More', () => session.edit('a.txt', 'line 1\n', 'new\nfirst\n'));
  expect(await (await openScreen(stage, { rows: 60 })).press('v')).toMatch(
    /›.*line 1\b[\s\S]*✗ rejected[\s\S]*✓ kept[\s\S]*✎ Mind this/,
  );
  await session.turn('Again', () => session.edit('a.txt', 'thirty', 'THIRTY'));
  const again = await (await openScreen(stage, { rows: 60 })).press('v');
  expect(again).toMatch(/✗ rejected[\s\S]*THIRTY[\s\S]*✎ Mind this/);
  expect(again).not.toContain('kept');
});

test('what was kept is the base of later reviews, through clean-up and a commit of other files', async () => {
  const { stage, session, screen } = await twoTurns();
  await session.turn('New file', () => session.write('b.txt', lines()));
  await screen.refresh();
  expect(await screen.press('vana\r\r')).toContain('Kept 2 hunks. 1 hunk left to review.');
  await session.turn('One line', () => session.edit('b.txt', 'line 5\n', 'five\n'));
  stage.write('other', 'other');
  stage.git('add', 'other');
  stage.git('commit', '-m', 'Other');
  stage.ok('gc');
  const later = await openScreen(stage);
  expect(await later.press('v')).toContain('2 hunks in 2 files');
  await later.press('xnx\r\r');
  expect([stage.read('a.txt'), stage.read('b.txt')]).toEqual([lines({ 10: 'ten' }), lines()]);
});

test('a verdict never covers what the agent wrote after it was given', async () => {
  const { stage, session, screen } = await twoTurns();
  await screen.press('vxnx');
  await session.turn('Meanwhile', () => session.edit('a.txt', 'ten\n', 'ten\nand more\n'));
  expect(await screen.refresh()).toContain('newer changes');
  expect(await screen.press('\r')).toContain('1 hunk changed after you had decided');
  await session.turn('Under the plan', () => session.edit('a.txt', 'line 50\n', 'fifty\n'));
  expect(await screen.press('\r')).toContain('so nothing was written');
  await screen.press('\r');
  expect(stage.read('a.txt')).toBe(lines({ 10: 'ten\nand more', 50: 'fifty' }));
});

test('added, deleted, renamed, binary and executable files are rejected whole, in a burst of keys', async () => {
  const stage = new Stage();
  stage.writeAll({
    gone: 'gone\n',
    old: lines(),
    image: Buffer.of(0),
    run: 'run\n',
    '.gitignore': '.env\n',
    '.env': 'a',
  });
  stage.commit();
  const session = await stage.begin();
  const before = stage.state();
  await session.turn('Shuffle', () =>
    session.shell('shuffle', () => {
      stage.remove('gone');
      stage.remove('old');
      stage.writeAll({ 'deep/new': 'new\n', renamed: lines({ 5: 'five' }), image: Buffer.of(0, 1), '.env': 'b' });
      fs.chmodSync(stage.path('run'), 0o755);
    }),
  );
  const screen = await openScreen(stage, { rows: 70 });
  const text = await screen.press('v');
  expect([text.match(/"Shuffle"/g)?.length, text.includes('.env')]).toEqual([6, false]);
  expect(await screen.burst('xnxnxnxnxnx')).toContain('6 rejected');
  await screen.press('\r\r');
  expect(stage.read('.env')).toBe('b');
  stage.write('.env', 'a');
  expect(stage.state()).toEqual(before);
});

test.each([
  ['CRLF that git normalises', Buffer.from(lines({}, '\r\n')), '* text eol=crlf\n'],
  ['Latin-1', Buffer.from(lines({ 3: 'caf\xe9' }), 'latin1'), ''],
  ['a BOM and no final newline', Buffer.from(`\ufeff${lines().trimEnd()}`), ''],
])('a rejection changes no other byte of a file with %s', async (_, content, attributes) => {
  const stage = new Stage();
  const replaced = (data: Buffer, from: string, to: string) =>
    Buffer.from(data.toString('latin1').replace(from, to), 'latin1');
  stage.writeAll({ 'a.txt': content, '.gitattributes': attributes });
  stage.commit();
  const session = await stage.begin();
  const kept = replaced(content, 'line 10', 'ten');
  await session.turn('Both', () =>
    session.shell('sed', () => stage.write('a.txt', replaced(kept, 'line 60', 'sixty'))),
  );
  const screen = await openScreen(stage);
  expect(await screen.press('v')).toContain('2 hunks');
  await screen.press('ax\r\r');
  expect(fs.readFileSync(stage.path('a.txt'))).toEqual(kept);
});

test('a deletion is put down to the turn that made it, and an edit by hand to the user', async () => {
  const { stage, session, screen } = await twoTurns();
  await session.turn('Drop twenty', () => session.edit('a.txt', 'line 20\n', ''));
  await session.turn('Later', () => session.edit('a.txt', 'thirty', 'THIRTY'));
  stage.write('a.txt', `${stage.read('a.txt')}mine\n`);
  await screen.press('vn');
  expect(screen.text).toMatch(/"Drop twenty"[\s\S]*line 20[\s\S]*"Later"/);
  expect(await screen.press('G')).toMatch(/\(you\)[\s\S]*mine/);
});

test('comments reach a session that starts later, and those that do not fit can be read whole', async () => {
  const { stage, screen } = await twoTurns();
  const [first, second] = ['one '.repeat(220), 'two '.repeat(220)].map((words) => words.trim());
  await screen.press('vi');
  await screen.burst(`${first}\r`);
  screen.pause(1000);
  await screen.press('ni');
  await screen.burst(`${second}\r`);
  await screen.press('\r\r');
  await (await stage.begin()).turn('A new day');
  const { model = '' } = stage.told;
  expect([model.includes(`a.txt:10: ${first}`), model.length <= 1500]).toEqual([true, true]);
  const [, id = ''] = /Read 1 more remark with `rewind-tui show (\w+) --stat`/.exec(model) ?? [];
  expect(stage.ok('show', id, '--stat')).toContain(second);
  await (await stage.begin()).turn('Another');
  expect(stage.told).toEqual({});
});

test("x in a turn's diff takes out one hunk and keeps later work, or leaves a file that has moved on", async () => {
  const { stage, session, screen } = await twoTurns();
  await screen.press('}\rx\r');
  expect(stage.read('a.txt')).toBe(lines({ 30: 'thirty' }));
  expect(screen.selected).toContain('Change ten');
  await session.turn('Later', () => session.edit('a.txt', 'thirty', 'THIRTY'));
  expect(stage.told.model).toContain('a.txt:10 change rejected');
  await screen.refresh();
  expect(await screen.press('{\rx')).toMatch(/leave +a\.txt/);
  await screen.press('\r');
  expect(stage.read('a.txt')).toBe(lines({ 30: 'THIRTY' }));
});

test('e opens the editor at the line, and the review then has the edit', async () => {
  const { stage } = await twoTurns();
  const editor = join(stage.bin, 'editor');
  stage.write(editor, '#!/bin/sh\necho "edited at $1" >>"$2"\n', 0o755);
  stage.env.EDITOR = editor;
  const screen = await openScreen(stage);
  await screen.press('vne');
  await until(() => stage.read('a.txt')?.includes('edited at +30'));
  await until(() => screen.text.includes('3 hunks'));
  expect(screen.selected).toContain('thirty');
});

test('without a terminal or a finished review, each says what to do', async () => {
  const { stage } = await twoTurns();
  expect(stage.run('review').stderr).toContain('needs a terminal');
  expect(stage.run('diff', 'reviewed').stderr).toContain('No review has been finished');
});

test('a comment that follows a rejection is on that hunk, and the plan says only what will be sent', async () => {
  const { screen } = await twoTurns();
  expect(await screen.press('vxiUse a number\r\r')).toContain('a.txt:10 change rejected: Use a number');
  expect(await screen.press('\t ')).toMatch(/leave +a\.txt[\s\S]*a\.txt:10: Use a number/);
});

test.each<[string, (stage: Stage) => unknown]>([
  [
    'a commit and another branch',
    (stage) => [stage.git('checkout', '-b', 'feat'), stage.commit(), stage.git('checkout', 'main')],
  ],
  ['a stash', (stage) => stage.git('stash')],
  ['a rewind', (stage) => stage.ok('back', '2', '--code', '--yes')],
])('kept hunks do not come back reversed after %s', async (_, takeAway) => {
  const { stage, session, screen } = await twoTurns();
  await screen.press('vaa\r\r');
  takeAway(stage);
  expect((await openScreen(stage)).text).not.toContain('to review');
  await session.turn('Other work', () => session.edit('a.txt', 'line 50\n', 'fifty\n'));
  expect(await (await openScreen(stage)).press('v')).toContain('1 hunk in 1 file');
});

test('kept hunks stay out after a commit of some of them, and are shown if the agent takes them back', async () => {
  const { stage, session, screen } = await twoTurns();
  await screen.press('vaa\r\r');
  stage.write('a.txt', lines({ 10: 'ten' }));
  stage.git('add', 'a.txt');
  stage.write('a.txt', lines({ 10: 'ten', 30: 'thirty' }));
  stage.git('commit', '-m', 'Ten');
  await session.turn('More', () => session.edit('a.txt', 'line 50\n', 'fifty\n'));
  expect(await screen.press('v')).toContain('1 hunk in 1 file');
  await screen.press('a\r\r');
  await session.turn('Take back', () => session.write('a.txt', lines({ 10: 'ten' })));
  expect(await screen.press('v')).toMatch(/2 hunks[\s\S]*"Take back"/);
});

test('nested repositories, files that are too large and bytes that are not UTF-8 are not passed over', async () => {
  const stage = new Stage();
  stage.configure({ limits: { fileMegabytes: 0.01 } });
  stage.write('a.txt', Buffer.from(lines({ 3: 'caf\xe9' }), 'latin1'));
  stage.commit();
  const session = await stage.begin();
  await session.turn('Work', () =>
    session.shell('work', () => {
      stage.git('init', 'inner');
      stage.writeAll({
        'inner/new': 'new\n',
        huge: 'x'.repeat(20_000),
        'a.txt': lines({ 3: 'caf\ufffd', 30: 'thirty' }),
      });
    }),
  );
  expect(await (await openScreen(stage, { rows: 50 })).press('v')).toMatch(
    /3 hunks[\s\S]*inner\/new[\s\S]*not shown: huge/,
  );
});

test('a comment follows its file to a new name, outlives a rewind of later code, and is never dropped unseen', async () => {
  const { stage, session, screen } = await twoTurns();
  await screen.press('viFirst\rq');
  await session.turn('Rename', () =>
    session.shell('mv', () => fs.renameSync(stage.path('a.txt'), stage.path('b.txt'))),
  );
  expect(await screen.press('v')).toContain('✎ First');
  await screen.press('\r\r');
  stage.ok('back', '--code', '--yes');
  await session.turn('Go on');
  expect(stage.told.model).toContain(':10: First');

  await screen.press('viSecond\r');
  stage.commit();
  expect(await screen.press('\r')).toContain('a.txt: Second');
  expect(await screen.press('qqv')).toMatch(/will not be sent[\s\S]*Second/);
});

test('the plan warns of your own lines and of what stays staged, and x in an old diff names the line as it is now', async () => {
  const { stage, session, screen } = await twoTurns();
  stage.write('a.txt', `top\n${lines({ 10: 'ten\nmine', 30: 'thirty' })}`);
  stage.git('add', 'a.txt');
  expect(await screen.press('vx\r')).toMatch(/Your own edits go back too[\s\S]*Stage a\.txt again/);
  await screen.press('qxq\rx\r');
  await session.turn('Go on');
  expect(stage.told.model).toContain('a.txt:32 change rejected');
});

test('the model is not scolded for a hunk that the user wrote and rejected', async () => {
  const { stage, session, screen } = await twoTurns();
  stage.write('a.txt', `top\n${stage.read('a.txt')}`);
  await screen.press('vx\r\r');
  expect(stage.read('a.txt')).not.toContain('top');
  await session.turn('Go on');
  expect(stage.told.model ?? '').not.toContain('do not make it again');
});

test('a word of known keys does not apply a review', async () => {
  const { screen } = await twoTurns();
  expect(await screen.press('vnah\r')).toContain('Enter for yes');
});
