import type { CommandSpec } from '../command.ts';
import { back } from './back.ts';
import { branch } from './branch.ts';
import { config } from './config.ts';
import { demo } from './demo.ts';
import { diff } from './diff.ts';
import { doctor } from './doctor.ts';
import { gc } from './gc.ts';
import { git } from './git.ts';
import { hook } from './hook.ts';
import { init } from './init.ts';
import { log } from './log.ts';
import { pin, unpin } from './pin.ts';
import { projects } from './projects.ts';
import { start, stop } from './recorder.ts';
import { restore } from './restore.ts';
import { resume } from './resume.ts';
import { revert } from './revert.ts';
import { save } from './save.ts';
import { show } from './show.ts';
import { split } from './split.ts';
import { status } from './status.ts';
import { redo, undo } from './undo.ts';
import { uninstall } from './uninstall.ts';
import { worktree } from './worktree.ts';

/** In the order of the help. */
export const COMMAND_GROUPS: Readonly<Record<string, readonly CommandSpec[]>> = {
  'Every day:': [init, split, log, diff, back, undo],
  'Checkpoints:': [save, show, pin, unpin],
  'Rewinding:': [restore, revert, redo, resume],
  'Trying several ways:': [branch, worktree, git],
  'The recorder:': [start, stop],
  'Set-up and upkeep:': [status, doctor, config, gc, projects, demo, uninstall, hook],
};
