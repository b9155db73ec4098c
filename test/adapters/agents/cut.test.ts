// Every anchor of every recording, cut. What an agent accepts is judged here without the code under test.
import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import type { ForkRequest } from '../../../src/adapters/agents/opencode/fork.ts';
import type { Message } from '../../../src/adapters/agents/opencode/messages.ts';
import { execute } from '../../../src/operations/rewind/execute.ts';
import { planOperation } from '../../../src/operations/rewind/planner.ts';
import type { Checkpoint } from '../../../src/store/entries.ts';
import { fixtureText, RECORDINGS, replay } from '../../support/fixtures.ts';
import { Sandbox } from '../../support/sandbox.ts';
import { SESSION_READERS } from './session-readers.ts';
import { standInForWindow } from './stand-in-window.ts';

const linesOf = (file: string) => fs.readFileSync(file, 'utf8').split('\n').slice(0, -1);

/** The records that the agent would load: Claude Code follows parents from the last, and Droid reads in order. */
function loaded(agent: string, file: string) {
  const records = linesOf(file).map((line) => JSON.parse(line));
  if (agent === 'droid') return records;
  const byId = new Map(records.flatMap((record) => (record.uuid ? [[record.uuid, record]] : [])));
  const chain = new Set();
  for (let record = [...byId.values()].at(-1); record; record = byId.get(record.parentUuid)) {
    if (record.parentUuid) expect(byId.has(record.parentUuid)).toBe(true);
    chain.add(record);
  }
  // The results of parallel calls hang beside the chain.
  const messages = new Set(records.filter((record) => chain.has(record)).map(({ message }) => message?.id));
  messages.delete(undefined);
  const isBeside = (record: { message?: { id?: string } } | undefined) => messages.has(record?.message?.id);
  const isResult = (record: object) => JSON.stringify(record).includes('"type":"tool_result"');
  return records.filter(
    (record) => chain.has(record) || isBeside(record) || (isResult(record) && isBeside(byId.get(record.parentUuid))),
  );
}

function idsIn(records: { message?: { content?: unknown } }[], type: string): string[] {
  const blocks = records.flatMap(({ message }) => (Array.isArray(message?.content) ? message.content : []));
  return blocks.filter((block) => block.type === type).map((block) => block.id ?? block.tool_use_id);
}

async function cutAt(sandbox: Sandbox, { id }: Checkpoint): Promise<string | null> {
  const project = sandbox.open();
  const plan = planOperation(project, {
    kind: 'restore',
    target: id,
    halves: 'conversation',
  });
  return (await execute(project, plan)).conversation?.transcript ?? null;
}

const { codex, gemini, copilot, pi, opencode1, opencode2, ...CUT_ANYWHERE } = RECORDINGS;

test.each(Object.entries({ codex, gemini }))(
  '%s: each cut is whole turns, under a new id and otherwise as it was',
  async (_, recording) => {
    const sandbox = new Sandbox();
    const [original = ''] = await replay(sandbox, recording);
    const prompts = sandbox.checkpoints('prompt').map(({ prompt }) => prompt as string);
    let ended = 0;
    for (const checkpoint of sandbox.checkpoints()) {
      if (checkpoint.trigger === 'stop') ended++;
      const file = await cutAt(sandbox, checkpoint);
      const [old = '', fresh = ''] = [checkpoint, sandbox.checkpoints().at(-1)].map((one) => one?.anchor?.session);
      const text = file ? (sandbox.read(file) as string) : '';
      expect(text).not.toContain(old);
      expect(sandbox.read(original)?.startsWith(text.replaceAll(fresh, old))).toBe(true);
      const holds = (words: string) => text.includes(JSON.stringify(words));
      expect(prompts.map((prompt) => [holds(prompt), holds(prompt.replace('please', 'Done:'))])).toEqual(
        prompts.map((_, turn) => [turn < ended, turn < ended]),
      );
      if (recording.agent === 'codex')
        expect(text.match(/"task_started"/g)?.length).toBe(text.match(/"task_complete"/g)?.length);
    }
    expect(ended).toBeGreaterThan(1);
  },
);

describe.each(Object.entries(CUT_ANYWHERE))('%s', (_, recording) => {
  test('each cut pairs every call with its result, keeps its lines as they were, and ends at its anchor', async () => {
    const sandbox = new Sandbox();
    const originals = await replay(sandbox, recording);
    const before = originals.map(linesOf);
    const known = new Set(before.flat());
    const checkpoints = sandbox.checkpoints();
    expect(checkpoints.length).toBeGreaterThan(5);
    expect(sandbox.json('status').problems).toEqual([]);
    for (const checkpoint of checkpoints) {
      const { trigger, anchor, description, prompt } = checkpoint;
      const file = await cutAt(sandbox, checkpoint);
      if (!file) {
        expect(anchor?.message === undefined || anchor.session !== checkpoints[0]?.anchor?.session).toBe(true);
        expect(trigger).toMatch(/session-start|prompt/);
        continue;
      }
      const records = loaded(recording.agent, file);
      const calls = idsIn(records, 'tool_use');
      expect(idsIn(records, 'tool_result').sort(), description).toEqual(calls.toSorted());
      const edited = linesOf(file).filter((line) => !known.has(line));
      // Claude Code's copy gets its mode and a title. Droid's gets its header, and at most one batch of calls is cut short.
      const others = edited.filter((line, index) => index > 0 || JSON.parse(line).type !== 'permission-mode');
      expect(others.length, description).toBeLessThanOrEqual(recording.agent === 'claude' ? 1 : 3);
      if (anchor?.callId && !anchor.subagent) expect(calls.includes(anchor.callId)).toBe(trigger === 'post-tool');
      const said = JSON.stringify(
        records
          .filter(({ type }) => ['user', 'message', 'attachment'].includes(type))
          .map(({ message, attachment }) => (message?.visibility ? '' : [message?.content, attachment?.prompt])),
      );
      if (prompt) expect(said, description).not.toContain(JSON.stringify(prompt));
    }
    expect(originals.map(linesOf)).toEqual(before);
  });
});

describe.each(Object.entries({ copilot, pi }))('%s', (agent, recording) => {
  test('each cut holds the prompts and the calls before its anchor and no others, each call with its result', async () => {
    const sandbox = new Sandbox();
    const [original = ''] = await replay(sandbox, recording);
    const before = sandbox.read(original);
    const read = (file: string | null) =>
      SESSION_READERS[agent](file ? linesOf(file).map((line) => JSON.parse(line)) : []);
    const whole = read(original);
    const checkpoints = sandbox.checkpoints().filter(({ anchor }) => !anchor?.subagent);
    expect(sandbox.json('status').problems).toEqual([]);
    expect(checkpoints.flatMap(({ prompt }) => prompt ?? [])).toEqual(whole.prompts);
    expect(whole.calls.length).toBeGreaterThan(5);
    const seen: Record<string, number> = { prompt: 0, 'pre-tool': 0, 'post-tool': 0 };
    for (const checkpoint of checkpoints) {
      const { trigger, description } = checkpoint;
      const cut = read(await cutAt(sandbox, checkpoint));
      // Calls that run side by side may end in any order. A cut goes by the order in which the model made them.
      const callId = checkpoint.anchor?.callId;
      const earlier = callId ? whole.steps.indexOf(callId) : seen[trigger === 'pre-tool' ? trigger : 'post-tool'];
      const callsMade = earlier + Number(trigger === 'post-tool');
      expect(cut.prompts, description).toEqual(whole.prompts.slice(0, seen.prompt));
      expect(cut.steps, description).toEqual(whole.steps.slice(0, callsMade));
      expect(cut.results.toSorted(), description).toEqual(cut.calls.toSorted());
      seen[trigger]++;
    }
    expect(sandbox.read(original)).toBe(before);
  });
});

describe.each(Object.entries({ opencode1, opencode2 }))('%s', (_, recording) => {
  test('each cut asks for a fork of whole messages, which ends at its anchor and leaves no call open', async () => {
    const sandbox = new Sandbox();
    await replay(sandbox, recording);
    const checkpoints = sandbox.checkpoints();
    const sent = fixtureText(sandbox, recording.hooks)
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line).payload);
    const messages: Message[] = sent.findLast(({ is_whole }) => is_whole).messages;
    const orders = standInForWindow(sandbox);
    const idsOf = (some: Message[], type: string) =>
      some.flatMap(({ blocks }) => blocks).flatMap((block) => (block.type === type && 'id' in block ? block.id : []));
    const reported = sent.filter(({ hook_event_name }) => hook_event_name === 'PreToolUse');
    expect(reported.length).toBeGreaterThan(5);
    expect(idsOf(messages, 'call').toSorted()).toEqual(reported.map(({ tool_call_id }) => tool_call_id).toSorted());
    const replies = sent.flatMap(({ reply }) => reply ?? []);
    let prompts = 0;
    for (const checkpoint of checkpoints) {
      const { trigger, anchor, description } = checkpoint;
      await cutAt(sandbox, checkpoint);
      const { session, through } = orders.at(-1) as ForkRequest;
      const kept = messages.slice(0, messages.findIndex(({ key }) => key === through) + 1);
      expect(session).toBe(anchor?.session);
      expect(
        kept.filter(({ kind }) => kind === 'prompt'),
        description,
      ).toHaveLength(prompts);
      expect(idsOf(kept, 'result'), description).toEqual(idsOf(kept, 'call'));
      const own = messages.find((message) => idsOf([message], 'call').includes(anchor?.callId as string));
      if (own) {
        const isDone = trigger === 'post-tool' && idsOf([own], 'call').at(-1) === anchor?.callId;
        expect(kept.length, description).toBe(messages.indexOf(own) + Number(isDone));
      }
      if (trigger === 'stop')
        expect(kept.flatMap(({ blocks }) => blocks).at(-1), description).toMatchObject({ text: replies[prompts - 1] });
      if (trigger === 'prompt') prompts++;
    }
    expect([prompts, orders.length]).toEqual([5, checkpoints.length]);
  });
});

test("a turn on a branch that the agent's own rewind abandoned is resumed with that branch's history", async () => {
  const sandbox = new Sandbox();
  await replay(sandbox, RECORDINGS.nativeRewind);
  const [first, abandoned, last] = sandbox.checkpoints('prompt').map(({ prompt }) => JSON.stringify(prompt));
  const promptsAt = async (turn: number) => {
    const file = await cutAt(sandbox, sandbox.checkpoints('stop')[turn] as Checkpoint);
    const text = JSON.stringify(loaded('claude', file as string).map(({ message }) => message?.content));
    return [first, abandoned, last].map((prompt) => text.includes(prompt as string));
  };
  expect(await promptsAt(1)).toEqual([true, true, false]);
  expect(await promptsAt(2)).toEqual([true, false, true]);
});

describe('a transcript that is not as expected', () => {
  async function twoTurns() {
    const sandbox = new Sandbox();
    const session = await sandbox.session();
    await session.turn('First', () => session.write('a', 'a'));
    fs.appendFileSync(session.transcript, '{"type":"from-the-future",  "x":1}\nnot JSON\n');
    await session.turn('Second', () => session.write('b', 'b'));
    return { sandbox, session };
  }

  test('half a last line is dropped, and unknown lines are kept byte for byte', async () => {
    const { sandbox, session } = await twoTurns();
    await session.turn('Third');
    fs.appendFileSync(session.transcript, '{"type":"user","mess');
    const cut = sandbox.read(sandbox.json('back', '--yes').conversation.transcript);
    expect(cut).toContain('{"type":"from-the-future",  "x":1}\nnot JSON\n');
    expect(cut).not.toMatch(/Third|"mess$/);
  });

  test.each([
    ['gone', (file: string) => fs.rmSync(file), 'is gone'],
    ['overwritten', (file: string) => fs.writeFileSync(file, '\0\0\0'), 'may be damaged'],
  ])('%s: neither half is written, and code alone still works', async (_, harm, message) => {
    const { sandbox, session } = await twoTurns();
    harm(session.transcript);
    expect(sandbox.refusal('back', '--yes')).toMatch(new RegExp(`${message}[^]*--code`));
    expect(sandbox.read('b')).toBe('b');
    expect(sandbox.json('back', '--code', '--yes').deleted).toEqual(['b']);
  });

  test('without prompt ids, as older versions write, a repeated prompt is told by its place', async () => {
    const sandbox = new Sandbox();
    const fire = sandbox.fire.bind(sandbox);
    sandbox.fire = (payload) => fire({ ...payload, prompt_id: undefined });
    const session = await sandbox.session();
    for (const reply of ['one', 'two', 'three']) await session.turn('Go on', undefined, `Reply ${reply}`);
    sandbox.write(session.transcript, sandbox.read(session.transcript)?.replace(/,"promptId":"[^"]*"/g, '') ?? '');
    const cut = sandbox.read(sandbox.json('back', '2', '--yes').conversation.transcript);
    expect(cut?.match(/Go on|Reply \w+/g)).toEqual(['Go on', 'Reply one', 'Go on']);
  });
});
