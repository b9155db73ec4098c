import { expect, test } from 'vitest';
import { adapterFor, checkIn } from '../../../src/operations/index.ts';
import { Sandbox } from '../../support/sandbox.ts';

test("`log` and `show` say how a turn's last test or build ended", async () => {
  const sandbox = new Sandbox();
  const session = await sandbox.session();
  const turn = (prompt: string, ...runs: [string, number][]) =>
    session.turn(prompt, async () => {
      for (const [command, exit] of runs) await session.run(command, exit);
    });
  await turn('Mended', ['npm test', 1], ['npm test', 0], ['ls nothing', 2]);
  await turn('Broken', ['cargo build', 101]);
  await turn('Piped', ['pytest | tail -5', 0]);
  await turn('Talk', ['cat test.js', 0]);
  await session.turn('Refused', () =>
    session.call('Bash', { command: 'npm test' }, () => {}, 'PermissionDenied', { error: 'No' }),
  );
  expect(sandbox.ok('log', '--grep', '^\\w+$').match(/(?<=prompt +)\S.*/g)).toEqual([
    'Refused',
    'Talk',
    'Piped',
    'Broken  build failed',
    'Mended  tests failed, then passed',
  ]);
  const [, broken, piped] = sandbox.checkpoints('prompt').map(({ id }) => id) as [string, string, string];
  expect(sandbox.ok('show', broken)).toContain('build   cargo build: failed with exit 101 (1.2 s)');
  expect(sandbox.json('show', broken).outcome).toMatchObject({ result: 'failed', exit: 101, duration: 1200 });
  expect(sandbox.ok('show', piped)).toContain('hides its exit status');
  expect(sandbox.checkpoints('post-tool').map(({ exit }) => exit)).toEqual([1, 0, 2, 101, 0, 0]);
});

test.each([
  ['cd app && CI=1 npm run test:unit -- --run 2>&1', 'tests', false],
  ['uv run python -m pytest -q tests/a.py', 'tests', false],
  ['./gradlew :app:clean test', 'tests', false],
  ['npx tsc --noEmit && echo fine', 'build', false],
  ['make -j4', 'build', false],
  ['npm run build && npx vitest run', 'tests', false],
  ['set -o pipefail; go test ./... | tail', 'tests', false],
  ['npm test 2>&1 | tail -20', 'tests', true],
  ['cargo test || true', 'tests', true],
  ['pytest; echo $?', 'tests', true],
  ['git commit -m "npm test; pytest"', undefined, undefined],
  ["cat >a.sh <<'EOF'\nnpm test\nEOF", undefined, undefined],
  ['npm install jest', undefined, undefined],
  ['make clean', undefined, undefined],
  ['test -f a', undefined, undefined],
])('%s', (command, kind, isMasked) => expect(checkIn(command)).toEqual(kind && { kind, isMasked }));

test.each([
  ['claude', 'PostToolUse', 'Bash', { stdout: '', returnCodeInterpretation: 'No matches found' }, undefined],
  ['claude', 'PostToolUse', 'Bash', { stdout: '', interrupted: true }, undefined],
  ['gemini', 'AfterTool', 'run_shell_command', { llmContent: 'Output: Exit Code: 7\nok\nProcess Group PGID: 5' }, 0],
  ['gemini', 'AfterTool', 'run_shell_command', { llmContent: 'Output: no\nExit Code: 2\nProcess Group PGID: 5' }, 2],
  ['gemini', 'AfterTool', 'run_shell_command', { llmContent: 'Command moved to background (PID: 5).' }, undefined],
  ['droid', 'PostToolUse', 'Execute', 'Fine\n\n[Process exited with code 0]', 0],
  ['codex', 'PostToolUse', 'Bash', 'Exit code 0', undefined],
])('the exit status from %s, for %s %s %j', (agent, hook_event_name, tool_name, tool_response, exit) => {
  const payload = {
    hook_event_name,
    tool_name,
    tool_response,
    tool_input: { command: 'x' },
    session_id: 's',
    cwd: '/',
  };
  const event = adapterFor(agent).events.parse(payload, {});
  expect([event?.trigger, event?.exit]).toEqual(['post-tool', exit]);
});
