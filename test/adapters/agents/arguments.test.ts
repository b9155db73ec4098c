// Which arguments are replayed on a system that only tells them joined with spaces.
import { expect, test } from 'vitest';
import { adapterFor } from '../../../src/adapters/agents/registry.ts';

const ID = '0f0e0d0c-1111-4222-8333-444455556666';

function certain(line: string): string | undefined {
  const words = line.split(' ');
  return adapterFor(words[0] as string)
    .controller.certainCommand(words)
    ?.join(' ');
}

test.each([
  ['claude', 'claude'],
  ['claude --verbose --model opus --effort=low', 'claude --verbose --model opus --effort=low'],
  ['claude --model opus fix the login page', 'claude --model opus'],
  ['claude --verbose --resume', 'claude --verbose'],
  [`claude --resume ${ID} --verbose`, 'claude --verbose'],
  [`claude --model opus --resume ${ID} --prefill=explain --dangerously-skip-permissions`, 'claude --model opus'],
  [`codex --no-daemon -a never resume ${ID}`, 'codex --no-daemon -a never'],
  [`gemini --approval-mode yolo --session-id ${ID}`, 'gemini --approval-mode yolo'],
])('`%s` can only have meant `%s`', (line, expected) => {
  expect(certain(line)).toBe(expected);
});

test.each([
  'claude explain what the --dangerously-skip-permissions flag does',
  'claude --disallowedTools Bash(git push *)',
  'claude --append-system-prompt avoid --dangerously-skip-permissions',
  'claude --add-dir /My Documents',
  'claude --name fix --verbose',
  'claude --a-flag-of-next-year its value',
  'claude --prefill=hello --disallowedTools Bash',
  `claude why does --resume ${ID} --prefill=x --verbose`,
  'codex resume the work with --yolo',
  'gemini -i try it with --yolo',
  'droid --append-system-prompt never use --auto high',
])('`%s` is in doubt', (line) => {
  expect(certain(line)).toBeUndefined();
});
