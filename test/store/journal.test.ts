import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { encodeEntry } from '../../src/store/journal-line.ts';
import { ROOT, Sandbox } from '../support/sandbox.ts';

function threeSaves() {
  const sandbox = new Sandbox();
  const ids = ['one', 'two', 'three'].map((text) => {
    sandbox.write('a', text);
    return sandbox.save('-m', text);
  });
  const listed = () => sandbox.json('log').map(({ description }: { description: string }) => description);
  return { sandbox, ids, listed, file: sandbox.store.journal.file };
}

test.each([
  ['half a line', '{"type":"checkpoint","id":"01'],
  ['zeros', '\0'.repeat(500)],
])('a tail of %s is passed over, and cut off by the next writer', (_, tail) => {
  const { sandbox, file, listed } = threeSaves();
  fs.appendFileSync(file, tail);
  expect(listed()).toEqual(['three', 'two', 'one']);
  sandbox.save('-m', 'four');
  expect(listed()).toEqual(['four', 'three', 'two', 'one']);
  expect(sandbox.json('status').problems).toEqual([]);
});

test('a journal whose line ends have been converted is read whole', () => {
  const { sandbox, file, listed } = threeSaves();
  sandbox.write(file, sandbox.read(file)?.replaceAll('\n', '\r\n') ?? '');
  expect(listed()).toEqual(['three', 'two', 'one']);
});

test('a tail whose objects never reached the disk is taken back to the last good entry', () => {
  const { sandbox, ids, file, listed } = threeSaves();
  const last = sandbox.checkpoints().at(-1);
  const lost = { ...last, id: '01ARZ3NDEKTSV4RRFFQ69G5FAV', tree: 'a'.repeat(40), description: 'lost' };
  fs.appendFileSync(file, encodeEntry(lost as never));
  expect(sandbox.json('save', '-m', 'four').parent).toBe(ids[2]);
  expect(listed()).toEqual(['four', 'three', 'two', 'one']);
  expect(sandbox.ok('status')).toContain('had not fully reached the disk');
});

test.each([
  ['pin', 'HEAD~1', 'kept'],
  ['unpin', 'first'],
  ['branch', 'delete', 'side'],
])('`%s` repairs such a tail too, and does not mark it as sound', (...words) => {
  const { sandbox, ids, file, listed } = threeSaves();
  sandbox.ok('pin', ids[0] as string, 'first');
  for (const action of [
    ['create', 'side'],
    ['switch', 'main'],
  ])
    sandbox.ok('branch', ...action, '--yes');
  const lost = {
    ...sandbox.checkpoints()[2],
    id: '01ARZ3NDEKTSV4RRFFQ69G5FAV',
    tree: 'a'.repeat(40),
    description: 'lost',
  };
  fs.appendFileSync(file, encodeEntry(lost as never));
  sandbox.ok(...words);
  expect(listed()).not.toContain('lost');
  expect(sandbox.run('doctor').stdout).toContain('reads back whole');
  fs.appendFileSync(file, encodeEntry(lost as never));
  expect(sandbox.refusal('pin', 'HEAD', 'gone')).toContain('nothing was pinned');
});

test('a damaged line in the middle costs that line only', () => {
  const { sandbox, ids, file, listed } = threeSaves();
  sandbox.write(file, sandbox.read(file)?.replace('"two"', '"tw0"') ?? '');
  expect(listed()).toEqual(['three', 'one']);
  sandbox.ok('restore', ids[0] as string, '--yes');
  expect(sandbox.read('a')).toBe('one');
  expect(sandbox.refusal('gc')).toContain('doctor');
  expect(sandbox.run('doctor').stdout).toContain('(line 2)');
  expect(sandbox.json('doctor', '--fix').fixed).toEqual(['Journal']);
  expect(sandbox.read(sandbox.store.localPath('dropped-entries.jsonl'))).toContain('"tw0"');
  sandbox.ok('gc');
});

test('entries of an unknown kind survive clean-up, and every cache can be lost or damaged', () => {
  const { sandbox, ids, file, listed } = threeSaves();
  fs.appendFileSync(file, encodeEntry({ type: 'from-the-future' } as never));
  for (const name of fs.readdirSync(sandbox.store.cachePath('')))
    sandbox.write(sandbox.store.cachePath(name), 'rubbish');
  sandbox.ok('restore', ids[1] as string, '--yes');
  fs.rmSync(sandbox.store.cachePath(''), { recursive: true });
  sandbox.ok('undo', '--yes');
  sandbox.configure({ retention: { checkpoints: 0, days: 0, alwaysDays: 0 } });
  sandbox.ok('gc');
  expect(listed()).not.toContain('one');
  expect([sandbox.read('a'), sandbox.read(file)]).toEqual(['three', expect.stringContaining('from-the-future')]);
});

test('a store of a newer format is refused untouched', async () => {
  const { sandbox } = threeSaves();
  const { folder } = sandbox.store;
  sandbox.write(join(folder, 'store.json'), JSON.stringify({ format: 99, project: sandbox.project }));
  const before = sandbox.state(folder);
  await sandbox.session();
  for (const command of ['save', 'log', 'gc', 'status']) expect(sandbox.refusal(command)).toContain('Upgrade');
  expect(sandbox.state(folder)).toEqual(before);
});

test('plain git gets files out of a store', () => {
  const { sandbox } = threeSaves();
  sandbox.write('.gitattributes', 'a export-ignore\n');
  sandbox.save();
  const recipe = /with plain git\n[\s\S]*?```sh\n([^`]+)/
    .exec(sandbox.read(join(ROOT, 'docs/reference/limits.md')) ?? '')?.[1]
    ?.replace('shop-', 'project-');
  expect(sandbox.exec('sh', ['-ec', `${recipe}tar -xOf ~/recovered.tar a`]).stdout).toMatch(/\ta\nthree$/);
  const { tree } = sandbox.json('log')[2];
  const read = () => sandbox.git(`--git-dir=${sandbox.json('status').store}`, 'show', `${tree}:a`);
  expect(read()).toBe('two');
  sandbox.ok('gc');
  expect(read()).toBe('two');
});
