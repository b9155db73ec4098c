import type { ScriptedSession } from '../../src/apps/demo/scripted-session.ts';
import { Sandbox } from './sandbox.ts';

export const RULES = '.env\n*.db\n*.db-*\n*.bin\n*.log\nnotes/\ndata/\ndist/\n';

/** A committed project with some ignore rules, and then `files`. */
export function projectWith(files: Record<string, string | Buffer>, sandbox = new Sandbox()): Sandbox {
  sandbox.writeAll({ '.gitignore': RULES, 'a.txt': 'a\n' });
  sandbox.commit();
  sandbox.writeAll(files);
  return sandbox;
}

const IDENTITY = {
  GIT_AUTHOR_NAME: 'Test',
  GIT_AUTHOR_EMAIL: 'test@example.com',
  GIT_COMMITTER_NAME: 'Test',
  GIT_COMMITTER_EMAIL: 'test@example.com',
};

/** Runs a command that must succeed, and returns what it printed. */
export function sh(sandbox: Sandbox, command: string, cwd?: string): string {
  const { status, stdout, stderr } = sandbox.exec('/bin/sh', ['-ec', command], { env: IDENTITY, cwd });
  if (status !== 0) throw new Error(`${command} exited ${status}:\n${stdout}${stderr}`);
  return stdout;
}

/** A turn in which the agent really runs a command. */
export function agentRuns(sandbox: Sandbox, session: ScriptedSession, command: string): Promise<void> {
  return session.turn('Tidy up', () => session.shell(command, () => sh(sandbox, command)));
}

/** The private files of the newest checkpoint. */
export function heldPrivately(sandbox: Sandbox): string[] {
  const { store } = sandbox;
  const { head } = store.summary();
  return head ? store.snapshots.view(head).private.list().files.sort() : [];
}

export const numbered = (folder: string, amount: number, content = 'x') =>
  Object.fromEntries(Array.from({ length: amount }, (_, index) => [`${folder}/${index}`, content]));
