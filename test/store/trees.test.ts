import { expect, test } from 'vitest';
import { FOLDER, PLAIN } from '../../src/store/trees.ts';
import { Sandbox } from '../support/sandbox.ts';

test("a lookup finds what a listing has, also where git's order is not that of the names", () => {
  const { objects, trees } = new Sandbox().store;
  const paths = ['a.b', 'a/b', 'a0', 'a b', 'a 100644 b', 'é', 'z\udcff', 'line\nbreak', 'ä/ö/ü', 'A'];
  const itemOf = (path: string) => ({ mode: PLAIN, id: objects.write('blob', Buffer.from(path)) });
  const root = trees.build(paths.map((path) => [path, itemOf(path)]));
  for (const path of paths) expect(trees.lookUp(root, path)).toEqual(itemOf(path));
  expect(trees.lookUp(root, 'a')?.mode).toBe(FOLDER);
  for (const path of ['b', 'a/', 'a0/b', 'a.', 'zz', 'ä/ü']) expect(trees.lookUp(root, path)).toBeNull();

  const later = trees.patch(root, [
    ['a/b', null],
    ['a', itemOf('a')],
    ['é', itemOf('other')],
  ]);
  const reported = [];
  trees.compare(root, later, (path, isFolder) => reported.push(isFolder ? `${path}/` : path));
  expect(reported.sort()).toEqual(['a', 'a/', 'a/b', 'é']);
});
