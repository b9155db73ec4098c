import { restartingController } from '../command-line/controller.ts';
import type { Controller } from '../controller.ts';

export const controller: Controller = restartingController({
  program: 'droid',
  programPattern: /(^|\/)droid$/,
  flags: {
    switches: '--last --use-spec --disable-builtin-skills',
    withValue: '--settings --append-system-prompt --append-system-prompt-file --fork --cwd --worktree-dir --auto',
    withValues: '',
    dropped: '-r --resume --last --fork --cwd -w --worktree --worktree-dir',
  },
  // The daemon hosts sessions for other windows too, so it is never ours to stop.
  isHeadless: (args) => args.includes('exec') || args.includes('daemon'),
  sessionArguments: (session, isNew) => (isNew ? [] : ['--resume', session]),
});
