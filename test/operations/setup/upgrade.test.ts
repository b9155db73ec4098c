import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { adapterFor } from '../../../src/operations/index.ts';
import type { Finding } from '../../../src/operations/setup/doctor/finding.ts';
import { FIXTURES, Sandbox } from '../../support/sandbox.ts';

const RELEASED: Record<string, string> = JSON.parse(
  fs.readFileSync(join(FIXTURES, 'release-0.1.0/settings.json'), 'utf8'),
);
const hookFindings = (sandbox: Sandbox): Finding[] =>
  JSON.parse(sandbox.run('doctor', '--json').stdout).findings.filter(({ check }: Finding) => check.endsWith(' hooks'));

test('doctor says what released lines lack, and init upgrades them where they stand', () => {
  const sandbox = new Sandbox();
  sandbox.ok('init', '--agent', 'claude');
  for (const [file, content] of Object.entries(RELEASED)) sandbox.write(join(sandbox.home, file), content);
  const codexFile = join(sandbox.home, '.codex/hooks.json');
  const codex = JSON.parse(sandbox.read(codexFile) as string);
  const theirs = { hooks: [{ type: 'command', command: 'say hello' }] };
  codex.hooks.UserPromptSubmit.push(theirs);
  sandbox.write(codexFile, JSON.stringify(codex));

  const before = hookFindings(sandbox);
  expect(before.map(({ level }) => level)).toEqual(['warning', 'warning', 'warning', 'warning']);
  expect(before[0]?.message).toMatch(/differ from those that this version installs \(.*matcher.*events\)/);
  expect(before.find(({ check }) => check.startsWith('Codex'))?.advice).toContain('ask for your trust again');

  expect(sandbox.ok('init')).toMatch(/Codex.*: upgraded the hooks[\s\S]*Codex will ask for your trust again/);
  const { hooks } = JSON.parse(sandbox.read(codexFile) as string);
  expect(hooks.UserPromptSubmit).toMatchObject([{ hooks: [{ command: expect.stringContaining(' notes ') }] }, theirs]);
  expect(hooks.PreToolUse).toEqual(codex.hooks.PreToolUse);
  const claude = JSON.parse(sandbox.read(join(sandbox.home, '.claude/settings.json')) as string);
  expect(claude.hooks.PreToolUse).toMatchObject([{ matcher: expect.stringContaining('Monitor') }]);
  expect(hookFindings(sandbox).map(({ level }) => level)).toEqual(['ok', 'ok', 'ok', 'ok']);
  sandbox.ok('uninstall');
  for (const file of Object.keys(RELEASED))
    expect(sandbox.read(join(sandbox.home, file)) ?? '').not.toContain('hook.sh');
});

test.each([
  ['2.1.358', true],
  ['2.0.1', false],
])('Claude Code %s gets a silent hook for permission requests: %s', (version, isInstalled) => {
  const sandbox = new Sandbox();
  sandbox.write(join(sandbox.bin, 'claude'), `#!/bin/sh\necho ${version}\n`, 0o755);
  sandbox.ok('init');
  const { hooks } = JSON.parse(sandbox.read(join(sandbox.home, '.claude/settings.json')) as string);
  expect(hooks.PermissionRequest).toEqual(isInstalled ? hooks.PreToolUse : undefined);
  expect(hooks.PreToolUse[0].hooks[0].command).toMatch(/ claude >\/dev\/null 2>&1; exit 0$/);
});

test.each([
  ['claude', '../.claude/settings.json', 'PostToolUse', 'Edit|Write', true],
  ['claude', '.claude/settings.local.json', 'PostToolUse', undefined, true],
  ['claude', '.claude/settings.json', 'PostToolUse', 'Bash', false],
  ['claude', '.claude/settings.json', 'PreToolUse', 'Edit', false],
  ['gemini', '.gemini/settings.json', 'AfterTool', 'write_.*', true],
  ['droid', '.factory/settings.json', 'PostToolUse', '*', true],
  ['codex', '.codex/hooks.json', 'PostToolUse', 'apply_patch', true],
])("%s: a hook in %s at %s for %s is the user's own after edits: %s", (agent, file, event, matcher, expected) => {
  const sandbox = new Sandbox();
  sandbox.ok('init', '--agent', agent);
  const ask = () => adapterFor(agent).installer.hasOwnHooksAfterEdits?.(sandbox.host, sandbox.project);
  expect(ask()).toBe(false);
  sandbox.write(
    file,
    JSON.stringify({ hooks: { [event]: [{ matcher, hooks: [{ type: 'command', command: 'fmt' }] }] } }),
  );
  expect(ask()).toBe(expected);
});
