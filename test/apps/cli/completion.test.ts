import { expect, test } from 'vitest';
import { describeWith } from '../../support/needs.ts';
import { Sandbox } from '../../support/sandbox.ts';
import { TmuxServer } from '../../support/tmux.ts';

const SHELLS = {
  bash: [undefined, 'source <(rewind-tui completion bash)'],
  zsh: [['env', 'PS1=$ ', 'zsh', '-f'], 'autoload compinit; compinit -u -D; source <(rewind-tui completion zsh)'],
  fish: [['fish', '--no-config'], 'rewind-tui completion fish | source'],
} as const;

describeWith('tmux', 'completion', () => {
  for (const [name, [command, load]] of Object.entries(SHELLS)) {
    describeWith(name, name, () => {
      test('completes a command, an option, an action and a reference', async () => {
        const sandbox = new Sandbox();
        sandbox.save('--pin', 'greenest');
        const pane = await new TmuxServer(sandbox).shell(120, 30, command && [...command]);
        await pane.enter(`${load}; echo loaded | rev`).sees('dedaol');
        for (const [typed, whole] of [
          ['resto', 'restore'],
          ['restore --in-', '--in-place'],
          ['branch sw', 'switch'],
          ['branch pick gree', 'greenest'],
        ] as const) {
          await pane
            .press('C-u')
            .type(`rewind-tui ${typed}`)
            .press('Tab')
            .sees(new RegExp(`${whole}\\s*$`, 'm'));
        }
        expect(pane.screen()).toContain('rewind-tui branch pick greenest');
      });
    });
  }
});
