// A process that looks like Droid to the product: it runs the installed hooks, keeps a transcript, and reads prompts.
import { join } from 'node:path';
import { hookCommand } from '../../src/adapters/agents/hooks/hook-line.ts';
import { type Sandbox, until } from './sandbox.ts';
import { type Pane, TmuxServer } from './tmux.ts';

const PROGRAM = `#!/usr/bin/env node
const fs = require('node:fs');
const { randomUUID } = require('node:crypto');
const args = process.argv.slice(2);
const session_id = args.includes('--resume') ? args[args.indexOf('--resume') + 1] : randomUUID();
const folder = process.env.HOME + '/.factory/sessions/project';
const transcript_path = folder + '/' + session_id + '.jsonl';
const append = (record) => fs.appendFileSync(transcript_path, JSON.stringify(record) + '\\n');
const say = (role, text, id = randomUUID()) => (append({ type: 'message', id, message: { role, content: [{ type: 'text', text }] } }), id);
const hook = (hook_event_name, more) =>
  require('node:child_process').execSync(${JSON.stringify(hookCommand('droid'))}, {
    input: JSON.stringify({ hook_event_name, session_id, transcript_path, cwd: process.cwd(), ...more }),
  });
fs.mkdirSync(folder, { recursive: true });
if (!fs.existsSync(transcript_path)) append({ type: 'session_start', id: session_id });
if (process.env.STUBBORN) process.on('SIGTERM', () => {});
if (process.env.ON_STOP) process.on('SIGTERM', () => (console.log('stopping'), require('node:child_process').execSync(process.env.ON_STOP), process.exit()));
hook('SessionStart');
const remembered = fs.readFileSync(transcript_path, 'utf8').match(/wrote \\w+/g) ?? [];
console.log('\\x1b[2J\\x1b[Hready', JSON.stringify(remembered), 'key', process.env.API_KEY);
console.log(JSON.stringify(args));
require('node:readline').createInterface({ input: process.stdin }).on('line', (prompt) => {
  if (prompt.startsWith('!')) return void require('node:child_process').exec(prompt.slice(1), (_, out, err) => console.log(out + err + 'ran'));
  const message_id = randomUUID();
  hook('UserPromptSubmit', { prompt, message_id });
  say('user', prompt, message_id);
  const call = { tool_name: 'Create', tool_input: { file_path: prompt, content: prompt } };
  hook('PreToolUse', call);
  fs.writeFileSync(prompt, prompt);
  if (prompt === 'hang') return console.log('hanging');
  hook('PostToolUse', call);
  hook('Stop', { message_id: say('assistant', 'wrote ' + prompt) });
  console.log('wrote', prompt);
});
`;

interface Terminal {
  enter(line: string): unknown;
  screen(): string;
}

export function installStandIn(sandbox: Sandbox): void {
  sandbox.write(join(sandbox.bin, 'droid'), PROGRAM, 0o755);
  // On a Mac the real one would be overwritten.
  installClipboard(sandbox);
  sandbox.ok('init', '--agent', 'droid');
}

/** A shell in a terminal that, for all that anything in it can tell, is not tmux. */
export function plainTerminal(sandbox: Sandbox): Promise<Pane> {
  const shell = ['env', '-u', 'TMUX', '-u', 'TMUX_PANE', 'PS1=$ ', 'bash', '--norc', '--noprofile'];
  return new TmuxServer(sandbox).shell(200, 40, shell);
}

/** Stands in for the desktop's clipboard. Returns the function that reads it. */
export function installClipboard(sandbox: Sandbox): () => string | null {
  const file = join(sandbox.folder, 'clipboard');
  sandbox.write(join(sandbox.bin, 'pbcopy'), `#!/bin/sh\ncat >${file}\n`, 0o755);
  return () => sandbox.read(file);
}

/** Each prompt is the name of a file, which the stand-in writes. After `!` it runs a command instead. */
export async function promptStandIn(terminal: Terminal, ...prompts: string[]): Promise<void> {
  const sees = (text: string) =>
    until(
      () => terminal.screen().includes(text),
      () => `${text} on:\n${terminal.screen()}`,
    );
  await sees('ready');
  for (const prompt of prompts) {
    terminal.enter(prompt);
    await sees(prompt === 'hang' ? 'hanging' : `wrote ${prompt}\n`);
  }
}
