// `init`, `uninstall` and `doctor` for the agents that get files of our own.
import fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { Sandbox } from '../../support/sandbox.ts';

describe.each([
  ['copilot', '.copilot/hooks/rewind-tui.json', '.github/hooks/rewind-tui.json'],
  ['pi', '.pi/agent/extensions/rewind-tui.js', '.pi/extensions/rewind-tui.js'],
  ['opencode', '.config/opencode/plugins/rewind-tui.js', '.opencode/plugins/rewind-tui.js'],
])('%s', (agent, inHome, inProject) => {
  const changed = (sandbox: Sandbox, ...args: string[]) =>
    sandbox.json('init', '--agent', agent, ...args).files.some((file: { changed: boolean }) => file.changed);

  test('its files name neither the package nor this home, and `uninstall` leaves none of them', () => {
    const sandbox = new Sandbox();
    expect([changed(sandbox), changed(sandbox), changed(sandbox, '--scope', 'project')]).toEqual([true, false, true]);
    const text = sandbox.read(join(sandbox.home, inHome));
    expect(sandbox.read(inProject)).toBe(text);
    for (const path of [sandbox.home, sandbox.host.packageRoot]) expect(text).not.toContain(path);
    sandbox.ok('uninstall');
    const left = Object.keys(sandbox.state(sandbox.home)).filter((path) => !path.startsWith('.local/'));
    expect(left.filter((path) => /rewind-tui[.-]/.test(path))).toEqual([]);
  });

  test("a file of the user's with the same name is given back", () => {
    const sandbox = new Sandbox();
    sandbox.write(join(sandbox.home, inHome), '{}');
    sandbox.ok('init', '--agent', agent);
    sandbox.ok('uninstall');
    expect(sandbox.read(join(sandbox.home, inHome))).toBe('{}');
  });

  test('`doctor` finds a file that has been changed, and one that leads to another data folder', () => {
    const sandbox = new Sandbox();
    sandbox.configure({ recorder: { enabled: false } });
    sandbox.ok('init', '--agent', agent);
    expect(sandbox.ok('doctor')).toContain('a trial run took a checkpoint');
    const file = join(sandbox.home, inHome);
    const text = fs.readFileSync(file, 'utf8');
    sandbox.write(file, text.replace(/"Stop"|export default/, '"Other"'));
    expect(sandbox.run('doctor').stdout).toContain('Some events have no hook');
    sandbox.run('doctor', '--fix');
    expect(sandbox.read(file)).toBe(text);

    sandbox.write(file, text.replaceAll('.local/share', 'elsewhere'));
    const { stdout } = sandbox.exec('rewind-tui', ['doctor'], { env: { XDG_DATA_HOME: '' } });
    expect(stdout.replace(/\s+/g, ' ')).toContain('leads to ~/elsewhere/rewind-tui');
  });
});
