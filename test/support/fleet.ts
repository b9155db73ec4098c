// Scripted sessions that count as running, in any folder of a sandbox.
import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { ScriptedSession } from '../../src/apps/demo/scripted-session.ts';
import { HOOK_LIMIT, handleHook, type JsonObject } from '../../src/operations/index.ts';
import { findProgram, type Sandbox } from './sandbox.ts';

/** Its hooks come from an idle process named `claude`, which `end` ends. */
export async function runningSession(sandbox: Sandbox, cwd = sandbox.project, id?: string) {
  sandbox.link('claude', findProgram('cat') as string);
  const child = spawn(join(sandbox.bin, 'claude'), [], { cwd, env: sandbox.env });
  const ended = new Promise((resolve) => child.on('close', resolve));
  const end = () => child.kill() && ended;
  sandbox.onDispose(end);
  const fire = (payload: JsonObject) => {
    const host = { ...sandbox.host, cwd };
    const readPayload = () => Buffer.from(JSON.stringify(payload));
    return handleHook(host, {
      agent: 'claude',
      caller: child.pid as number,
      deadline: host.now() + HOOK_LIMIT,
      readPayload,
    });
  };
  return Object.assign(await new ScriptedSession(sandbox.home, cwd, fire, id).start(), { end });
}

export async function askPermission(session: ScriptedSession, command = 'npm install lru-cache'): Promise<void> {
  const call = { tool_name: 'Bash', tool_input: { command }, tool_use_id: 'toolu_asked' };
  for (const event of ['PreToolUse', 'PermissionRequest']) await session.hook(event, call);
}

export function addWorktree(sandbox: Sandbox, name: string): string {
  const folder = join(sandbox.home, name);
  sandbox.git('worktree', 'add', '--quiet', folder);
  return folder;
}

export function addProject(sandbox: Sandbox, name: string): string {
  const folder = join(sandbox.home, name);
  sandbox.git('init', '--quiet', '--initial-branch=main', '--template=', folder);
  return folder;
}
