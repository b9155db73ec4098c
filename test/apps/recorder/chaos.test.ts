// Six sessions fire installed hooks while things go wrong around the recorder.
import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import { join } from 'node:path';
import { setImmediate, setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFailed, test } from 'vitest';
import { ScriptedSession } from '../../../src/apps/demo/scripted-session.ts';
import { DAY, HOUR } from '../../../src/base/durations.ts';
import { dataFolder, runtimeFolder } from '../../../src/base/host.ts';
import { processInfo, signalProcess } from '../../../src/base/processes.ts';
import { runningJobs } from '../../../src/operations/index.ts';
import { readProblems } from '../../../src/store/problems.ts';
import { effort, PATIENCE, SEED, seededRandom } from '../../support/effort.ts';
import { Sandbox, until } from '../../support/sandbox.ts';
import { ObservedNode } from './observed-node.ts';

interface Scene {
  readonly sandbox: Sandbox;
  readonly node: ObservedNode;
  readonly recorder: number;
  readonly random: () => number;
}

function signal(pid: number, name: NodeJS.Signals): void {
  const found = processInfo(pid);
  if (found) signalProcess(found, name);
}

/** Hooks go on making files there meanwhile, so it may not all go. */
const wipe = (sandbox: Sandbox, folder: string) => sandbox.start('rm', ['-rf', folder]).done;

const FAULTS: Record<string, (scene: Scene) => unknown> = {
  killed: ({ recorder }) => signal(recorder, 'SIGKILL'),
  'told to end': ({ recorder }) => signal(recorder, 'SIGTERM'),
  'paused for good': ({ recorder }) => signal(recorder, 'SIGSTOP'),
  async 'paused for a while'({ recorder, random }) {
    const paused = processInfo(recorder);
    signal(recorder, 'SIGSTOP');
    await sleep(random() * 2500);
    if (paused) signalProcess(paused, 'SIGCONT');
  },
  'runtime folder wiped': ({ sandbox }) => wipe(sandbox, runtimeFolder(sandbox.host)),
  'routes wiped': ({ sandbox }) => wipe(sandbox, join(dataFolder(sandbox.host), 'routes')),
  'cache wiped': ({ sandbox }) => wipe(sandbox, sandbox.store.cachePath('')),
  async 'a large change'({ sandbox }) {
    for (let file = 0; file < effort(500, 5000); file++) {
      sandbox.write(`out/${file >> 5}/${file}`, randomBytes(2000));
      // This process also plays the agents. A hook whose input it keeps open cannot know whose event it has missed.
      if (file % 100 === 0) await setImmediate();
    }
  },
  async gc({ sandbox }) {
    expect(await sandbox.start('rewind-tui', ['gc']).done).toMatchObject({ status: 0, stderr: '' });
  },
  'clock set back': ({ node, random }) => node.setClock(-Math.round(random() * 5 * HOUR)),
  'clock set forward': ({ node, random }) => node.setClock(Math.round(random() * 5 * HOUR)),
};

/** So that `gc` has to write the journal anew. */
async function addExpiredHistory(sandbox: Sandbox): Promise<void> {
  sandbox.configure({ retention: { checkpoints: 1, days: 30 } });
  sandbox.skew = -100 * DAY;
  const session = await sandbox.session();
  for (const text of ['a', 'b', 'c']) await session.turn('Long ago', () => session.write('old', text));
  sandbox.skew = 0;
}

function expectEachOnce(sandbox: Sandbox, sessions: ScriptedSession[], turns: string[][]): number {
  const checkpoints = sandbox.checkpoints();
  const gaps = readProblems(sandbox.host, sandbox.project).flatMap(({ gap }) => gap ?? []);
  for (const [index, { id }] of sessions.entries()) {
    const own = checkpoints.filter(({ anchor }) => anchor?.session === id);
    const events = own.map(({ trigger, anchor }) => `${trigger} ${anchor?.promptId} ${anchor?.callId}`);
    expect(events.filter((event, at) => events.indexOf(event) !== at)).toEqual([]);
    const told = own.length + gaps.filter(({ session }) => session === id).length;
    const sent = turns[index] as string[];
    // A prompt that has left a gap is also recorded late, from the transcript.
    const late = own.filter((checkpoint) => checkpoint.trigger === 'prompt' && checkpoint.late).length;
    const problems = JSON.stringify(readProblems(sandbox.host, sandbox.project).filter(({ gap }) => !gap?.session));
    expect(told - late, `the events of session ${index}, beside these problems: ${problems}`).toBe(1 + 4 * sent.length);
    for (const checkpoint of own.filter(({ trigger }) => trigger === 'post-tool')) {
      const { snapshots, objects } = sandbox.store;
      const written = snapshots.view(checkpoint).file(`session-${index}`);
      const prompt = written && objects.read(written.id).toString();
      if (checkpoint.turn) expect(prompt).toBe(own.find((other) => other.id === checkpoint.turn)?.description);
      else expect(gaps).toContainEqual(expect.objectContaining({ session: id, what: prompt, isPrompt: true }));
    }
  }
  return gaps.length;
}

test('no event is lost in silence or recorded twice, and hooks are soon fast again', {
  timeout: PATIENCE,
}, async () => {
  const sandbox = new Sandbox();
  await addExpiredHistory(sandbox);
  const node = new ObservedNode(sandbox);
  const random = seededRandom();
  const fire = async (payload: object) =>
    expect(await sandbox.installedHook(JSON.stringify(payload))).toEqual({ status: 0, stdout: '', stderr: '' });
  const sessions = Array.from({ length: 6 }, () => new ScriptedSession(sandbox.home, sandbox.project, fire));
  const turns = sessions.map((): string[] => []);
  const nextPrompt = (index: number): string => {
    const sent = turns[index] as string[];
    sent.push(`Turn ${sent.length} of session ${index}`);
    return sent.at(-1) as string;
  };
  await Promise.all(sessions.map((session) => session.start()));

  const names = Object.keys(FAULTS);
  const order = Array.from({ length: effort(1, 20) }, () => names.map((name) => ({ name, rank: random() })))
    .flat()
    .sort((a, b) => a.rank - b.rank);
  let latest = '';
  onTestFailed(() => {
    process.stdout.write(`It failed at or after ${latest}\n`);
  });
  for (const [round, { name }] of order.entries()) {
    latest = `fault ${round} of seed ${SEED}: ${name}`;
    const scene = { sandbox, node, random, recorder: await node.recorder() };
    const work = sessions.map(async (session, index) => {
      await sleep(random() * 200);
      const prompt = nextPrompt(index);
      await session.turn(prompt, () => session.write(`session-${index}`, prompt));
    });
    await Promise.all([...work, sleep(random() * 300).then(() => FAULTS[name]?.(scene))]);
    const isCatchingUp = () => runningJobs(sandbox.host, sandbox.project).some(({ kind }) => kind === 'snapshot');
    await until(() => !isCatchingUp(), 'a large snapshot to end', 60_000);

    // Its prompt and the start of its step are the two hooks that may be slow.
    const [session, prompt] = [sessions[0] as ScriptedSession, nextPrompt(0)];
    let slowHooks = 0;
    await session.turn(prompt, () =>
      session.shell('write', async () => {
        await node.recorder();
        slowHooks = node.slowHooks;
        fs.writeFileSync(sandbox.path('session-0'), prompt);
      }),
    );
    expect(node.slowHooks - slowHooks, 'slow hooks').toBe(0);
  }

  sandbox.ok('stop');
  expect([sandbox.workers(), runningJobs(sandbox.host, sandbox.project)]).toEqual([[], []]);
  const gaps = expectEachOnce(sandbox, sessions, turns);
  expect(readProblems(sandbox.host, sandbox.project).filter(({ gap }) => !gap)).toEqual([]);
  expect(sandbox.checkpoints('prompt').filter(({ prompt }) => prompt === 'Long ago')).toEqual([]);
  sandbox.fsck();
  process.stdout.write(`${order.length} faults, ${4 * turns.flat().length} events, ${gaps} reported as gaps\n`);
});
