import type { CommandSpec } from '../command.ts';
import { back } from './back.ts';
import { bisect } from './bisect.ts';
import { blame } from './blame.ts';
import { branch } from './branch.ts';
import { review } from './browse.ts';
import { completion } from './completion.ts';
import { config } from './config.ts';
import { demo } from './demo.ts';
import { diff } from './diff.ts';
import { doctor } from './doctor.ts';
import { exportCommand } from './export.ts';
import { forget } from './forget.ts';
import { gc } from './gc.ts';
import { git } from './git.ts';
import { hook } from './hook.ts';
import { importCommand } from './import.ts';
import { init } from './init.ts';
import { log } from './log.ts';
import { mcp } from './mcp.ts';
import { pin, unpin } from './pin.ts';
import { projects } from './projects.ts';
import { publish, pull, push } from './publish.ts';
import { start, stop } from './recorder.ts';
import { restore } from './restore.ts';
import { resume } from './resume.ts';
import { revert } from './revert.ts';
import { run } from './run.ts';
import { save } from './save.ts';
import { search } from './search.ts';
import { sessions } from './sessions.ts';
import { show } from './show.ts';
import { split } from './split.ts';
import { stage } from './stage.ts';
import { status } from './status.ts';
import { sync } from './sync.ts';
import { redo, undo } from './undo.ts';
import { uninstall } from './uninstall.ts';
import { worktree } from './worktree.ts';

/** In the order of the help. */
export const COMMAND_GROUPS: Readonly<Record<string, readonly CommandSpec[]>> = {
  'Every day:': [init, split, back, undo, restore, review, log, diff, blame, status],
  'Checkpoints:': [save, show, pin, unpin],
  'Finding:': [search, bisect],
  'Rewinding:': [revert, redo, sessions, resume, run],
  'Trying several ways:': [branch, worktree, git],
  'Sharing:': [stage, publish, push, pull, sync, exportCommand, importCommand],
  'Without hooks:': [start, stop, mcp],
  'Set-up and upkeep:': [doctor, config, gc, forget, projects, demo, completion, uninstall, hook],
};
