import type { Adapter } from '../adapter.ts';
import { textOf } from '../payload.ts';
import { parseEvent } from './events.ts';
import { settings } from './settings.ts';
import { transcript } from './transcript.ts';

export const droid: Adapter = {
  name: 'droid',
  title: 'Droid',
  // Droid offers to import Claude Code's hooks, and then calls the line that was installed for that agent.
  recognises: (payload) => textOf(payload.transcript_path)?.includes('/.factory/sessions/') ?? false,
  parseEvent,
  startFolder: (env) => env.FACTORY_PROJECT_DIR,
  settings,
  transcript,
  launch: {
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
  },
};
