// What the model and the user are told after a rewind.
import { expect, test } from 'vitest';
import { Stage, writeEach } from '../../support/stage.ts';

test('after a code-only rewind the model is told once, with the files and the reason', async () => {
  const stage = new Stage();
  stage.write('old', 'secret content');
  const session = await stage.begin();
  await session.turn('work', () => session.write('old', 'changed').then(() => session.write('new', 'new')));
  stage.ok('back', '--code', '-m', 'Keep the old API', '--yes');
  await session.turn('next');
  expect(stage.told.model).toMatch(/Keep the old API[\s\S]*deleted: new\nchanged: old/);
  expect(stage.told.model).not.toContain('secret');
  expect(stage.told.user).toBeUndefined();
  await session.turn('and next');
  expect(stage.told).toEqual({});
});

test('an operation that was undone is no news, and nor is a rewind of both halves', async () => {
  const stage = new Stage();
  const session = await stage.begin();
  await writeEach(session, 'a', 'b');
  stage.ok('revert', stage.idOf('a'), '--yes');
  stage.ok('undo', '--yes');
  await writeEach(session, 'c');
  expect(stage.told).toEqual({});
  const fork = await stage.begin(stage.json('back', '--yes').conversation.session);
  await fork.prompt('again');
  expect(stage.told).toEqual({});
});

test('when only the conversation goes back, the model hears of the files that stay', async () => {
  const stage = new Stage();
  await writeEach(await stage.begin(), 'a', 'b');
  const fork = await stage.begin(stage.json('back', '--conversation', '--yes').conversation.session);
  await fork.prompt('again');
  expect(stage.told.model).toMatch(/rewound this conversation.*\nadded: b\n/);
});

test('a note has at most 1,500 characters, and says how many files it leaves out', async () => {
  const stage = new Stage();
  const session = await stage.begin();
  const files = Object.fromEntries(Array.from({ length: 200 }, (_, index) => [`generated/file-${index}.ts`, 'x']));
  await session.turn('generate', () => session.shell('make', () => stage.writeAll(files)));
  stage.ok('revert', 'HEAD', '-m', 'why '.repeat(1000), '--yes');
  await session.prompt('next');
  const note = stage.told.model ?? '';
  expect(note.length).toBeLessThanOrEqual(1500);
  expect(note).toContain(`and ${200 - (note.match(/^deleted: /gm)?.length ?? 0)} more`);
});

test('a user who reopens a rewound session is given the command that switches', async () => {
  const stage = new Stage();
  const session = await stage.begin();
  await writeEach(session, 'a', 'b');
  const { conversation } = stage.json('back', '--yes');
  await stage.begin(session.id);
  expect(stage.told.user).toContain(`/resume ${conversation.session}`);
  stage.ok('undo', '--yes');
  await stage.begin(session.id);
  expect(stage.told).toEqual({});
});

test('notes.enabled turns both off', async () => {
  const stage = new Stage();
  stage.configure({ notes: { enabled: false } });
  const session = await stage.begin();
  await writeEach(session, 'a', 'b');
  stage.ok('back', '--yes');
  await session.prompt('in the old session');
  expect(stage.told).toEqual({});
});

test('a note says how a file is now, if the user has changed it again since the rewind', async () => {
  const stage = new Stage();
  stage.writeAll({ a: 'old', b: 'old' });
  const session = await stage.begin();
  await session.turn('Remove', () => session.shell('rm', () => ['a', 'b'].map((path) => stage.remove(path))));
  stage.ok('back', '--code', '--yes');
  stage.remove('a');
  await session.turn('Go on');
  expect(stage.told.model?.match(/^added.*/gm)).toEqual(['added: b']);
});

test("a note names the other session's rewinds that changed its files, also from before an undo", async () => {
  const stage = new Stage();
  const [a, b] = [await stage.begin('aaaa'), await stage.begin('bbbb')];
  const run = (...args: string[]) => stage.json(...args, '--yes').conversation.session;
  await writeEach(a, 'alpha');
  await b.turn('First');
  await b.turn('Second');
  run('back', '--session', 'bbbb');
  const later = await stage.begin(run('back', '--session', 'aaaa'));
  run('undo', '--session', 'bbbb');
  await writeEach(later, 'scratch');
  run('back', '--session', 'aaaa');
  await (await stage.begin('bbbb')).turn('Third');
  expect(stage.told.model?.match(/^(-|deleted:) .*/gm)).toEqual(['- Rewound to before "alpha"', 'deleted: alpha']);
});
