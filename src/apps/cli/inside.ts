// What the mod inside Claude Code runs: `inside back ARGUMENTS`, `inside timeline` and `inside flags`. The agent shows each
// line that is printed, and `Request` says what else can be asked of it.

import { createInterface } from 'node:readline';
import { parseArgsStringToArgv } from 'string-argv';
import { Refusal } from '../../base/errors.ts';
import type { Host } from '../../base/host.ts';
import { printable } from '../../base/text.ts';
import { type ModRequest, Project, projectAt, REQUEST_MARK, showBrowserPane } from '../../operations/index.ts';
import { describeFlags } from '../wording/report.ts';

function request(message: ModRequest): void {
  process.stdout.write(`${REQUEST_MARK}${JSON.stringify(message)}\n`);
}

/** The choice that the user has made in the agent's own dialog. It is empty if they have made none. */
export async function askInside(question: string, choices: readonly string[]): Promise<string> {
  const reader = createInterface({ input: process.stdin });
  request({ question, choices });
  const { value = '' } = await reader[Symbol.asyncIterator]().next();
  reader.close();
  return value;
}

function showTimeline(host: Host): void {
  if (showBrowserPane(host, () => projectAt(host, host.cwd))) return;
  throw new Refusal(
    'unsupported',
    'This terminal cannot be split from here.',
    'Run `rewind-tui` in another one, in this folder.',
  );
}

/** Nobody has asked for this, so nothing is said if it fails. */
function showFlags(host: Host): void {
  try {
    const project = Project.find(host);
    const conversation = project?.config['notes.flags'] ? project.conversation() : undefined;
    const turn = conversation && project?.latestTurn(conversation);
    const flags = turn ? describeFlags(turn.project.reporter().report(turn.id).flags) : [];
    if (flags.length > 0) request({ row: printable(`! That turn ${flags.join('; ')}`) });
  } catch {
    // `status` and `doctor` tell what is wrong with a store or a setting.
  }
}

/** Returns the command line that `/back` stands for. The other commands are done when it returns, with null. */
export function runInside(host: Host, [command, typed = '']: readonly string[]): string[] | null {
  if (command === 'timeline') showTimeline(host);
  else if (command === 'flags') showFlags(host);
  if (command !== 'back') return null;
  const words = parseArgsStringToArgv(typed);
  return words[0] === 'undo' || words[0] === 'redo' ? words : ['back', ...words];
}
