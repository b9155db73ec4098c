import fs from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { dataFolder } from '../../../src/base/host.ts';
import { addRoute, endpointOf } from '../../../src/operations/index.ts';
import { Sandbox } from '../../support/sandbox.ts';

test('two processes can set one route at the same moment', () => {
  const { host, project } = new Sandbox();
  const folder = join(dataFolder(host), 'routes', project);
  const link = fs.symlinkSync;
  const overtaken = vi.spyOn(fs, 'symlinkSync').mockImplementationOnce((target, path) => {
    link(target, join(folder, '.recorder'));
    link(target, path);
  });
  onTestFinished(() => overtaken.mockRestore());
  addRoute(host, project, project);
  expect(overtaken).toHaveBeenCalled();
  expect(fs.readdirSync(folder)).toEqual(['.recorder']);
  expect(fs.readlinkSync(join(folder, '.recorder'))).toBe(endpointOf(host, project));
});
