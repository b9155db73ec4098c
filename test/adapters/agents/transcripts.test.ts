// Transcripts that are more than one typed prompt after another.
import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { hashPrompt } from '../../../src/adapters/agents/payload.ts';
import type { Anchor } from '../../../src/store/entries.ts';
import { Sandbox } from '../../support/sandbox.ts';
import { PlayedClaude, PlayedCodex, PlayedSession } from './played.ts';

const REFUSED = expect.objectContaining({ code: 'conversation-unavailable' });
const droppedAt = (session: PlayedSession, turn: string) =>
  session.store.droppedPrompts?.(session.after(turn)).map(({ promptId }) => promptId);

describe('Claude Code', () => {
  const text = (words: string) => ({ type: 'text', text: words });

  test.each([
    [
      '<command-message>mend</command-message>\n<command-name>/mend</command-name>\n<command-args>a <b></command-args>',
      '/mend a <b>',
    ],
    ['<command-message>tidy</command-message>\n<command-name>/tidy</command-name>', '/tidy'],
    [[text('<ide_opened_file>a.ts</ide_opened_file>'), text('fix it')], 'fix it'],
  ])('the prompt %j comes back as %j', (content, nextPrompt) => {
    const session = new PlayedClaude(new Sandbox());
    session.ask('one', content);
    expect(session.open().momentAt(session.before('one'))).toMatchObject({ nextPrompt, lostAttachments: undefined });
  });

  test("a prompt's pictures are counted", () => {
    const session = new PlayedClaude(new Sandbox());
    session.ask('one', [text('[Image #1] [Image #2]'), { type: 'image' }, { type: 'image' }]);
    expect(session.open().momentAt(session.before('one'))?.lostAttachments).toBe(2);
  });

  test('an accepted plan is a prompt, which the first call of its turn finds', () => {
    const session = new PlayedClaude(new Sandbox());
    const plan = 'Implement the following plan:\n\nPaint';
    const call: Anchor = { ...session.ref, at: 'before-call' };
    session.add('user', plan, { origin: { kind: 'auto-continuation' }, planContent: 'Paint' });
    session.call('Write', {});
    const found = session.store.unannouncedPrompt?.(call);
    expect(found?.text).toBe(plan);
    expect(session.open().momentAt(found?.anchor as Anchor)).toMatchObject({ isEmpty: true, nextPrompt: plan });
    session.add('user', 'tick', { promptId: 'tick', isMeta: true, turnOrigin: 'scheduled' });
    expect(session.store.unannouncedPrompt?.({ ...call, promptId: 'tick' })).toBeNull();
  });

  test('the turns that its own rewind dropped are found once, also back to the first', () => {
    const session = new PlayedClaude(new Sandbox());
    const turnAfterRewind = (leaf: string | null, prompt: string) => {
      session.leaf = leaf;
      session.ask(prompt);
      session.put({ type: 'last-prompt', leafUuid: '00000000-0000-0000-0000-000000000000', explicit: true });
      session.say('Done.');
      return droppedAt(session, prompt);
    };
    const first = session.turn('one');
    for (const prompt of ['two', 'three']) session.turn(prompt);
    expect(droppedAt(session, 'three')).toEqual([]);
    expect(turnAfterRewind(first, 'four')).toEqual(['two', 'three']);
    session.turn('five');
    expect(droppedAt(session, 'five')).toEqual([]);
    expect(turnAfterRewind(null, 'six')).toEqual(['one', 'two', 'three', 'four', 'five']);
  });

  test("with a session open in two terminals, each one's turns and cuts are its own", async () => {
    const session = new PlayedClaude(new Sandbox());
    const shared = session.turn('shared');
    const left = session.ask('left');
    session.leaf = shared;
    const right = session.turn('right');
    session.put({ type: 'last-prompt', leafUuid: right });
    session.leaf = left;
    session.say('finished left');
    session.leaf = right;
    const message = session.turn('right again');

    const leftEnd = { ...session.after('left'), message };
    expect(session.open().turnAt(leftEnd)).toEqual([
      { type: 'prompt', text: 'left' },
      { type: 'reply', text: 'finished left' },
    ]);
    const { text: cut } = await session.fork(leftEnd);
    expect(cut.match(/finished \w+/g)?.at(-1)).toBe('finished left');
    expect(cut).not.toContain('last-prompt');
    expect(droppedAt(session, 'right')).toEqual([]);
  });

  test('a transcript that /cd has moved is found, and a fork from before that goes where it was', async () => {
    const session = new PlayedClaude(new Sandbox());
    for (const prompt of ['one', 'two']) session.turn(prompt);
    const folder = dirname(session.ref.transcript);
    fs.renameSync(folder, `${folder}-sub`);
    const fork = await session.fork(session.before('two'));
    expect([dirname(fork.transcript), fork.text.match(/finished \w+/g)]).toEqual([folder, ['finished one']]);
  });
});

describe('Codex', () => {
  const sent = (text: string) => text.match(/(sent|got) \w+/g);

  function afterBacktrack() {
    const sandbox = new Sandbox();
    const first = new PlayedCodex(sandbox);
    first.turn('one');
    const history_base = { thread_id: first.ref.session, end_ordinal_exclusive: first.ordinal };
    first.turn('two');
    const options = { id: first.ref.session, part: '_next', firstOrdinal: history_base.end_ordinal_exclusive };
    const second = new PlayedCodex(sandbox, { ...options, header: { history_base } });
    for (const prompt of ['three', 'four']) second.turn(prompt);
    return { first, second, history_base };
  }

  test('after its own backtrack, a fork still has the turns of the first file', async () => {
    const { second, history_base } = afterBacktrack();
    expect([droppedAt(second, 'three'), droppedAt(second, 'four')]).toEqual([['two'], []]);
    expect(second.open().momentAt(second.before('three'))?.isEmpty).toBe(false);
    const fork = await second.fork(second.before('three'));
    expect(JSON.parse(fork.text).payload).toMatchObject({ id: fork.session, history_base });
  });

  test('settings that were changed for a turn stay when that turn goes', async () => {
    const session = new PlayedCodex(new Sandbox());
    session.turn('one');
    session.add('event_msg', {
      type: 'thread_settings_applied',
      thread_settings: { collaboration_mode: { mode: 'plan' } },
    });
    session.turn('two');
    expect((await session.fork(session.before('two'))).text).toMatch(/"plan"[^\n]*\n$/);
    expect((await session.fork(session.after('one'))).text).not.toContain('"plan"');
  });

  test('without that first file it is refused', () => {
    const { first, second } = afterBacktrack();
    fs.rmSync(first.ref.transcript);
    expect(() => second.open().momentAt(second.before('four'))).toThrow(REFUSED);
  });

  test('a legacy rollout is cut between whole turns, and a backtrack in it stays with what followed', async () => {
    const session = new PlayedCodex(new Sandbox(), { isLegacy: true });
    for (const prompt of ['one', 'two']) session.turn(prompt);
    session.add('event_msg', { type: 'thread_rolled_back', num_turns: 1 });
    session.turn('three');
    expect(droppedAt(session, 'three')).toEqual(['two']);
    expect(session.open().momentAt(session.before('two'))).toMatchObject({ nextPrompt: 'two', isEmpty: false });
    expect(sent((await session.fork(session.before('two'))).text)).toEqual(['sent one', 'got one']);
    expect((await session.fork(session.after('two'))).text).not.toContain('rolled_back');
    expect((await session.fork(session.before('three'))).text).toContain('rolled_back');
    const listed = session.store.prompts(session.ref)[1]?.anchor as Anchor;
    expect((await session.fork(listed)).text.match(/task_\w+/g)).toEqual(['task_started', 'task_complete']);
  });

  test('turns with no events around them, or with events that are not known, are kept whole', async () => {
    const session = new PlayedCodex(new Sandbox(), { isLegacy: true });
    session.exchange('one');
    session.turn('two');
    expect(sent((await session.fork(session.before('two'))).text)).toEqual(['sent one', 'got one']);
    const renamed = fs.readFileSync(session.ref.transcript, 'utf8').replaceAll('_message', '_from_the_future');
    fs.writeFileSync(session.ref.transcript, renamed);
    expect(sent((await session.fork(session.before('two'))).text)).toEqual(['sent one', 'got one']);
  });
});

describe('Gemini CLI', () => {
  const played = () =>
    new PlayedSession(new Sandbox(), 'gemini', (id) => `.gemini/tmp/p/chats/session-${id.slice(0, 8)}.jsonl`);

  test('a command comes back as typed, without what a hook added to it', () => {
    const session = played();
    const content = [{ text: 'Mend the login page' }, { text: '<hook_context>A note</hook_context>' }];
    session.put({ id: 'a', type: 'user', content, displayContent: [{ text: '/mend login' }] });
    const anchor = { ...session.before(), hash: hashPrompt('Mend the login page') };
    expect(session.open().momentAt(anchor)?.nextPrompt).toBe('/mend login');
  });

  test('the turns that its own rewind dropped are found once', () => {
    const session = played();
    const ask = (id: string) => session.put({ id, type: 'user', content: [{ text: id }] });
    for (const prompt of ['one', 'two', 'three']) ask(prompt);
    session.put({ $rewindTo: 'two' });
    ask('four');
    expect(session.store.droppedPrompts?.(session.after())).toEqual(
      ['two', 'three'].map((text) => ({ hash: hashPrompt(text) })),
    );
    ask('five');
    expect(session.store.droppedPrompts?.(session.after())).toEqual([]);
  });
});

test.each([
  [
    'gemini',
    'one indented document',
    JSON.stringify({ sessionId: 's', messages: [{ type: 'user', content: 'one' }] }, null, 2),
  ],
  [
    'gemini',
    'one document on a line',
    JSON.stringify({ projectHash: 'p', messages: [{ type: 'user', content: 'one' }] }),
  ],
  ['codex', 'records with no envelope', '{"id":"s"}\n{"type":"message","role":"user","content":[{"text":"one"}]}'],
  ['claude', 'messages with no ids', '{"type":"user","message":{"role":"user","content":"one"}}'],
  ['droid', 'records of an unknown type', '{"type":"session_start"}\n{"type":"entry","role":"user","text":"one"}'],
])('%s: a transcript of %s is refused, and not taken for a blank one', async (agent, _, text) => {
  const sandbox = new Sandbox();
  const transcript_path = join(sandbox.home, 'session.jsonl');
  sandbox.write(transcript_path, `${text}\n`);
  const hook_event_name = agent === 'gemini' ? 'BeforeAgent' : 'UserPromptSubmit';
  await sandbox.fire({ hook_event_name, session_id: 's', transcript_path, cwd: sandbox.project, prompt: 'two' }, agent);
  expect(sandbox.refusal('back', '--yes')).toMatch(/layout that is not known.*--code/s);
});
