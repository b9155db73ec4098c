import { restartingController } from '../command-line/controller.ts';
import { type SettingFlags, stricterOf } from '../command-line/settings.ts';
import type { Controller } from '../controller.ts';

const MODES = ['spec', 'off', 'auto-low', 'auto-medium', 'auto-high'];

function modeFlags(mode: string): SettingFlags | null {
  if (!MODES.includes(mode)) return null;
  const replaces = '--auto --use-spec';
  if (mode === 'spec') return { replaces, words: ['--use-spec'] };
  return { replaces, words: mode === 'off' ? [] : ['--auto', mode.slice('auto-'.length)] };
}

const restarting = restartingController({
  program: 'droid',
  programPattern: /(^|\/)droid$/,
  flags: {
    switches: '--last --use-spec --disable-builtin-skills',
    withValue: '--settings --append-system-prompt --append-system-prompt-file --fork --cwd --worktree-dir --auto',
    withName: '--auto',
    withValues: '',
    dropped: '-r --resume --last --fork --cwd -w --worktree --worktree-dir',
  },
  settings: { mode: modeFlags },
  // The daemon hosts sessions for other windows too, so it is never ours to stop.
  isHeadless: (args) => args.includes('exec') || args.includes('daemon'),
  sessionArguments: (session, isNew) => (isNew ? [] : ['--resume', session]),
});

export const controller: Controller = { ...restarting, stricterMode: stricterOf(MODES, 'off') };
