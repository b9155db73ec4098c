// Holds this build to what each release wrote and offered. The fixtures come from `npm run pin-release`.
import fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { FIXTURES, Sandbox } from '../support/sandbox.ts';
import { readInterface } from './interface.ts';
import { AGENTS, installedSession, ORIGIN, playStory, readings } from './story.ts';
import { unpackHome } from './unpack.ts';

/** Every field in a JSON value, with its type: `changes[].path: string`. A null says only that the field is there. */
function fieldsOf(value: unknown, at = ''): string[] {
  if (Array.isArray(value)) return [`${at}: array`, ...value.flatMap((item) => fieldsOf(item, `${at}[]`))];
  if (value === null) return [];
  if (typeof value !== 'object') return [`${at}: ${typeof value}`];
  return Object.entries(value).flatMap(([key, inner]) => [`${at}.${key}`, ...fieldsOf(inner, `${at}.${key}`)]);
}

const lacking = (now: readonly string[], released: readonly string[]) =>
  [...new Set(released)].filter((name) => !now.includes(name));

describe.each(fs.readdirSync(FIXTURES).filter((name) => name.startsWith('release-')))('%s', (release) => {
  const text = (name: string) => fs.readFileSync(join(FIXTURES, release, `${name}.json`), 'utf8');
  const fixture = (name: string) => JSON.parse(text(name));

  function unpack() {
    const { sandbox: oldName, store } = fixture('expected');
    const { sandbox, moved } = unpackHome(join(FIXTURES, release, 'home.tar.gz'), oldName, { project: store });
    return { sandbox, expected: JSON.parse(moved(text('expected'))) };
  }

  test('every command, flag, setting, key and MCP tool is still there', async () => {
    const released = fixture('interface');
    const now = await readInterface(new Sandbox());
    for (const list of ['commands', 'configKeys', 'keys'] as const) {
      expect(released[list].length).toBeGreaterThan(15);
      expect(lacking(now[list], released[list]), list).toEqual([]);
    }
    for (const [name, tool] of Object.entries<(typeof now.mcpTools)[string]>(released.mcpTools)) {
      expect(lacking(now.mcpTools[name]?.arguments ?? [], tool.arguments), name).toEqual([]);
      expect(lacking(tool.required, now.mcpTools[name]?.required ?? []), name).toEqual([]);
    }
  });

  test('the same story prints every JSON field, and leaves the same files', { timeout: 180_000 }, async () => {
    const { outputs, states } = await playStory(new Sandbox());
    expect(lacking(fieldsOf(outputs), fieldsOf(fixture('outputs')))).toEqual([]);
    expect(states).toEqual(fixture('expected').states);
  });

  test('its store gives the same answers, and each pin restores byte for byte', { timeout: 180_000 }, () => {
    const { sandbox, expected } = unpack();
    expect(readings(sandbox)).toMatchObject(expected.readings);
    for (const [pin, state] of Object.entries(expected.states)) {
      sandbox.ok('restore', pin, '--code', '--everything', '--yes');
      expect(sandbox.state(), pin).toEqual(state);
    }
    sandbox.ok('gc');
    expect(sandbox.run('doctor').stdout).toContain('reads back whole');
    sandbox.fsck();
  });

  test('its operations are undone, and its conversations rewound and read in git', () => {
    const { sandbox } = unpack();
    sandbox.ok('undo', '--yes');
    expect(sandbox.read('src/app.ts')).toBe('uno\ntwo\nthree\n');
    const [{ id }] = sandbox.json('search', 'Start on the logout');
    const { conversation } = sandbox.json('restore', id, '--everything', '--yes');
    expect(sandbox.read(conversation.transcript)).toMatch(/^(?![\s\S]*logout)[\s\S]*Add the login/);
    expect([sandbox.read('src/logout.ts'), sandbox.read('src/login.ts')]).toEqual([null, 'login\n']);
    expect(sandbox.ok('git', 'log', '--all', '--format=%s')).toMatch(/Add a cache[\s\S]*Add the login/);
  });

  test('its sync remote is taken in whole by a new machine', () => {
    const { sandbox: old, expected } = unpack();
    const sandbox = new Sandbox();
    const local = expected.readings['log --all'].filter(({ origin }: { origin: unknown }) => origin === null);
    expect(sandbox.json('sync', join(old.home, 'remote.git'))).toMatchObject({
      received: [{ origin: ORIGIN, checkpoints: local.length }],
      refused: [],
    });
    const { conversation } = sandbox.json('restore', `${ORIGIN}/on-cache`, '--yes');
    const { '.env': _, ...shared } = expected.states['on-cache'];
    expect(Object.keys(sandbox.state()).sort()).toEqual(Object.keys(shared).sort());
    expect(sandbox.read('src/cache.ts')).toBe('cache\n');
    expect(sandbox.read(conversation.transcript)).toContain('Add a cache');
  });

  test('its hook lines still record, and uninstall still finds them', async () => {
    const sandbox = new Sandbox();
    const settings: Record<string, string> = fixture('settings');
    sandbox.ok('init', '--agent', 'claude');
    for (const [file, content] of Object.entries(settings)) sandbox.write(join(sandbox.home, file), content);
    const session = await installedSession(sandbox, settings);
    await session.turn('Write it', () => session.write('a', 'a'));
    expect(sandbox.json('show', 'HEAD')).toMatchObject({ prompt: 'Write it', changes: [{ path: 'a' }] });
    const lines = new Set(Object.values(settings).flatMap((content) => content.match(/"\/bin\/sh .*"/g) ?? []));
    for (const [index, line] of [...lines].entries()) {
      const input = JSON.stringify({ hook_event_name: 'SessionStart', session_id: `s${index}`, cwd: sandbox.project });
      expect(await sandbox.start('/bin/sh', ['-c', JSON.parse(line)], { input }).done).toMatchObject({ status: 0 });
    }
    const recorded = sandbox.json('log', '--all', '-n', `${lines.size}`).map(({ agent }: { agent: string }) => agent);
    // Each agent has as many kinds of line as the others.
    expect(recorded.sort()).toEqual(AGENTS.flatMap((agent) => Array(lines.size / AGENTS.length).fill(agent)).sort());
    sandbox.ok('uninstall');
    for (const file of Object.keys(settings))
      expect(sandbox.read(join(sandbox.home, file)) ?? '').not.toMatch(/hook\.sh/);
  });
});
