// The hook line that may print.
import { expect } from 'vitest';
import { onBothPaths } from '../../support/both-paths.ts';
import type { Sandbox } from '../../support/sandbox.ts';

const SILENT = { status: 0, stdout: '', stderr: '' };

function promptIn(sandbox: Sandbox, session: { id: string; transcript: string }, prompt: string) {
  const common = { session_id: session.id, transcript_path: session.transcript, cwd: sandbox.project };
  return { ...common, hook_event_name: 'UserPromptSubmit', prompt_id: prompt, prompt };
}

onBothPaths('only the printing line tells a user that their session was rewound', async ({ sandbox, begin }) => {
  const session = await begin();
  expect(await sandbox.installedHook(promptIn(sandbox, session, 'zero'), { mayPrint: true })).toEqual(SILENT);
  for (const name of ['one', 'two']) await session.turn(name, () => session.write(name, name));
  sandbox.ok('back', '--yes');

  const start = { ...promptIn(sandbox, session, ''), hook_event_name: 'SessionStart', source: 'resume' };
  expect(await sandbox.installedHook(start)).toEqual(SILENT);
  expect(sandbox.exec('rewind-tui', ['hook', '--agent', 'claude'], { input: JSON.stringify(start) })).toEqual(SILENT);
  const byLine = await sandbox.installedHook(start, { mayPrint: true });
  expect(byLine).toMatchObject({ status: 0, stderr: '' });
  expect(JSON.parse(byLine.stdout)).toEqual({ systemMessage: expect.stringContaining('rewound') });
  const input = JSON.stringify(start);
  expect(sandbox.exec('rewind-tui', ['hook', '--agent', 'claude', '--notes'], { input })).toEqual(byLine);

  for (const other of [{ ...start, hook_event_name: 'Stop' }, '{ not JSON'])
    expect(await sandbox.installedHook(other, { mayPrint: true })).toEqual(SILENT);
});

onBothPaths('what a program prints on the way never reaches the agent', async ({ sandbox, begin }) => {
  const session = await begin();
  sandbox.write(`${sandbox.bin}/mkfifo`, '#!/bin/sh\necho noise\ncommand -p mkfifo "$@"\n', 0o755);
  sandbox.write('.rewind.json', '{ "tier": "no such tier" }');
  expect(await sandbox.installedHook(promptIn(sandbox, session, 'one'), { mayPrint: true })).toEqual(SILENT);
  expect(sandbox.checkpoints('prompt')).toHaveLength(1);
});
