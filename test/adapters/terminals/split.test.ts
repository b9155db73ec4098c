// `split` in the terminals beside tmux, each played by a program that notes its arguments.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Sandbox } from '../../support/sandbox.ts';

test.each([
  ['zellij', { ZELLIJ_PANE_ID: '0', KITTY_WINDOW_ID: '1' }, 'run --direction right'],
  ['kitty', { KITTY_WINDOW_ID: '1' }, '@ launch --location=vsplit'],
  ['wezterm', { WEZTERM_PANE: '0' }, 'cli split-pane --right'],
])('%s is asked for a pane, in which the browser has our settings', (program, env, start) => {
  const sandbox = new Sandbox({ name: 'my $project' });
  sandbox.save('-m', 'Seen from the pane');
  const script = `#!/bin/sh\necho "$*" >~/asked\nwhile [ "$1" != -- ]; do shift; done; shift\ncd / && /usr/bin/env -i PATH=/usr/bin "$@" >~/shown\n`;
  sandbox.write(join(sandbox.bin, program), script, 0o755);
  expect(sandbox.exec('rewind-tui', ['split'], { env })).toMatchObject({ status: 0 });
  expect(sandbox.read(join(sandbox.home, 'asked'))).toContain(start);
  expect(sandbox.read(join(sandbox.home, 'shown'))).toContain('Seen from the pane');
});

test('a terminal that refuses is quoted', () => {
  const sandbox = new Sandbox();
  sandbox.write(join(sandbox.bin, 'kitty'), '#!/bin/sh\necho Remote control is disabled >&2; exit 1\n', 0o755);
  const { status, stderr } = sandbox.exec('rewind-tui', ['split'], { env: { KITTY_WINDOW_ID: '1' } });
  expect([status, stderr]).toEqual([1, expect.stringContaining('Remote control is disabled')]);
});

test('with one inside the other, the terminal that has started the command is split', () => {
  const sandbox = new Sandbox();
  const env = { ZELLIJ_PANE_ID: '0', TMUX: `${sandbox.folder}/none,1,0`, TMUX_PANE: '%0' };
  sandbox.write(join(sandbox.bin, 'zellij'), '#!/bin/sh\n', 0o755);
  const under = (name: string) =>
    sandbox.exec('bash', ['-c', `exec -a ${name} bash -c 'rewind-tui split; exit $?'`], { env });
  expect(under('zellij').status).toBe(0);
  expect(under('other').stderr).toContain('tmux');
});
