// The writer's own last checks, for changes that come after the plan has been made again under the lock.
import { expect, test } from 'vitest';
import { FileWriter } from '../../../src/adapters/workspace/write-files.ts';
import { takeSnapshot } from '../../../src/operations/core/take-snapshot.ts';
import { changesBetween } from '../../../src/store/changes.ts';
import { Sandbox } from '../../support/sandbox.ts';

function aboutToRestore() {
  const sandbox = new Sandbox();
  const project = sandbox.open();
  sandbox.writeAll({ replaced: 'old', missing: 'old', plain: 'old' });
  const target = takeSnapshot(project);
  sandbox.remove('missing');
  sandbox.writeAll({ replaced: 'new', deleted: 'new', plain: 'new' });
  return {
    sandbox,
    writer: new FileWriter(project.store, changesBetween(project.store, takeSnapshot(project), target), []),
  };
}

test('a file that changes before it has been secured stops everything', () => {
  const { sandbox, writer } = aboutToRestore();
  sandbox.write('replaced', 'typed');
  expect(() => writer.secure()).toThrow('replaced changed after the plan');
});

test('a file that changes or appears after that is left as it is, and reported', async () => {
  const { sandbox, writer } = aboutToRestore();
  writer.secure();
  const typed = { deleted: 'NEW', missing: 'typed', replaced: 'typed' };
  sandbox.writeAll(typed);
  expect((await writer.write()).kept.map(({ path }) => path)).toEqual(Object.keys(typed));
  expect(sandbox.files()).toEqual({ ...typed, plain: 'old' });
});
