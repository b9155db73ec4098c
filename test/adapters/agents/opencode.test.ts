// What guards opencode's forks. `test/real-agents/opencode.test.ts` has opencode itself make them.
import { expect, test } from 'vitest';
import { forkSession, type SessionCalls } from '../../../src/adapters/agents/opencode/fork.ts';
import type { StoredMessage } from '../../../src/adapters/agents/opencode/messages.ts';
import { fixtureText, RECORDINGS, replay } from '../../support/fixtures.ts';
import { Sandbox } from '../../support/sandbox.ts';

/** As in opencode, a fork at an id that is not there copies everything. `meanwhile` runs just before a fork. */
function sessionsOf(keys: string[], meanwhile = (_: StoredMessage[]) => {}) {
  const original = keys.map((key): StoredMessage => ({ id: `id-${key}`, message: { key, kind: 'other', blocks: [] } }));
  const sessions = new Map([['original', original]]);
  const calls: SessionCalls = {
    messages: async (session) => [...(sessions.get(session) ?? [])],
    create: async () => 'empty',
    remove: async (session) => sessions.delete(session),
    async fork(_, before) {
      meanwhile(original);
      const at = original.findIndex(({ id }) => id === before);
      sessions.set('fork', at === -1 ? original : original.slice(0, at));
      return 'fork';
    },
  };
  return { sessions, fork: (through: string) => forkSession(calls, { session: 'original', through, folder: '/' }) };
}

test('a fork ends at the message asked for, also when the session has later ones that were never recorded', async () => {
  const { sessions, fork } = sessionsOf(['a', 'b', 'c']);
  expect(sessions.get(await fork('b'))?.map(({ id }) => id)).toEqual(['id-a', 'id-b']);
  await expect(fork('gone')).rejects.toThrow('no longer has that message');
});

test('a fork that has copied too much is deleted, and reported', async () => {
  const { sessions, fork } = sessionsOf(['a', 'b', 'c'], (messages) => messages.splice(1, 1));
  await expect(fork('a')).rejects.toThrow('did not end where it was asked to');
  expect([...sessions.keys()]).toEqual(['original']);
});

test('with neither a window nor the program, the conversation is refused before anything is written', async () => {
  const sandbox = new Sandbox();
  await replay(sandbox, RECORDINGS.opencode2);
  sandbox.write('new.txt', 'new');
  expect(sandbox.refusal('back', '--yes')).toMatch(/opencode[\s\S]*--code/);
  expect(sandbox.read('new.txt')).toBe('new');
});

test('a start that was read before the turn ended, and arrives after it, takes nothing from the copy', async () => {
  const sandbox = new Sandbox();
  const [copy = ''] = await replay(sandbox, RECORDINGS.opencode2);
  const whole = sandbox.read(copy);
  const lines = fixtureText(sandbox, RECORDINGS.opencode2.hooks).split('\n');
  await sandbox.fire(JSON.parse(lines.find((line) => line.includes('"SessionStart"')) ?? '').payload, 'opencode');
  expect([sandbox.checkpoints().at(-1)?.trigger, sandbox.read(copy)]).toEqual(['session-start', whole]);
});

test('where recording is off, no copy of a session is kept', async () => {
  const sandbox = new Sandbox();
  sandbox.write('.rewind.json', '{"enabled":false}');
  await replay(sandbox, RECORDINGS.opencode1);
  expect(JSON.stringify(sandbox.files(sandbox.home))).not.toContain('please create');
});
