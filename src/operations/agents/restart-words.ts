import { shellLine } from '../../base/text.ts';
import type { RestartObstacle } from './live-sessions.ts';

/** The end of the sentence "The agent is not restarted, because …". */
export function describeRestartObstacle(obstacle: RestartObstacle): string {
  switch (obstacle.kind) {
    case 'not-wanted':
      return '--no-resume was given';
    case 'other-program':
      return `its command is not ${obstacle.agent}`;
    case 'headless':
      return 'it runs headless';
    case 'in-app':
      return `it runs in ${obstacle.app === 'editor' ? 'an editor' : 'the desktop app'}`;
    case 'shared':
      return obstacle.explanation;
    case 'background':
      return `it is a background session, which \`${shellLine(obstacle.stopCommand)}\` stops`;
    case 'plugin-not-listening':
      return 'it runs headless, or its plugin is not listening';
    case 'inexact-flags':
      return 'this system does not tell its flags exactly, and `rewind-tui run` did not start it';
    case 'piped-argument':
      return 'one of its arguments is a pipe, which cannot be read again';
    case 'open-elsewhere':
      return 'another process has the same conversation open';
    case 'no-multiplexer':
      return 'it is not running in tmux or under `rewind-tui run`';
    case 'pane-missing':
      return 'its pane cannot be found';
    case 'nested-terminal':
      return `it is not running directly in pane ${obstacle.pane}`;
    case 'not-in-foreground':
      return 'it is suspended, or in the background';
    case 'started-by-script':
      return 'it was started by a script, which would go on without it';
    case 'started-by-launcher':
      return `it was started by \`${obstacle.launcher}\`, which would end with it`;
    case 'not-from-prompt':
      return 'it was not started from a shell prompt';
  }
}
