// Arguments are replayed only where they are known exactly. On macOS `ps` joins them with spaces.
import { expect, test } from 'vitest';
import { HAS_EXACT_COMMAND_LINES } from '../../../src/base/processes.ts';
import { describeWith } from '../../support/needs.ts';
import { Sandbox } from '../../support/sandbox.ts';
import { installStandIn, promptStandIn } from '../../support/stand-in.ts';
import { TmuxServer } from '../../support/tmux.ts';

async function rewound(line: string) {
  const sandbox = new Sandbox();
  installStandIn(sandbox);
  const pane = await new TmuxServer(sandbox).shell(200, 40);
  await promptStandIn(pane.enter(line), 'one', 'two');
  return { sandbox, pane, said: sandbox.ok('back', '--yes') };
}

describeWith('tmux', 'in tmux', () => {
  test('a flag that a prompt mentions never becomes one', async () => {
    const { sandbox, pane, said } = await rewound(`droid 'explain what --disable-builtin-skills does'`);
    if (HAS_EXACT_COMMAND_LINES) {
      await pane.sees('ready ["wrote one"]', '["--resume"');
      return;
    }
    expect(said).toContain('is not restarted, because this system does not tell its flags exactly');
    expect(said).toMatch(/By hand, that is: droid --resume \S+\n/);
    const { stdout, stderr } = sandbox.run('resume', '--dry-run');
    expect(stdout).toMatch(/^droid --resume \S+\n$/);
    expect(stderr).toContain('they are left out');
  });

  test('flags that can mean only one thing come back, also a second time', async () => {
    const { sandbox, pane } = await rewound('droid --disable-builtin-skills');
    await pane.sees('ready ["wrote one"]', '["--disable-builtin-skills","--resume"');
    sandbox.ok('undo', '--yes');
    await pane.sees('ready ["wrote one","wrote two"]', '["--disable-builtin-skills","--resume"');
  });

  test('under `run` a value with spaces comes back whole', async () => {
    const { pane } = await rewound(`rewind-tui run droid --append-system-prompt 'never --use-spec' 'say --auto high'`);
    await pane.sees('ready ["wrote one"]', '["--append-system-prompt","never --use-spec","--resume"');
  });
});
