// Transcripts written record by record, in the shapes that the real agents write.
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { adapterFor } from '../../../src/adapters/agents/registry.ts';
import type { Anchor, SessionRef } from '../../../src/store/entries.ts';
import { sessionId } from '../../../src/store/ids.ts';
import type { Sandbox } from '../../support/sandbox.ts';

export class PlayedSession {
  readonly sandbox: Sandbox;
  readonly ref: SessionRef;

  constructor(sandbox: Sandbox, agent: string, fileFor: (id: string) => string, id: string = randomUUID()) {
    this.sandbox = sandbox;
    this.ref = { agent, session: sessionId(id), transcript: join(sandbox.home, fileFor(id)) };
    fs.mkdirSync(dirname(this.ref.transcript), { recursive: true });
  }

  get store() {
    return adapterFor(this.ref.agent).conversations;
  }

  put(record: object): void {
    fs.appendFileSync(this.ref.transcript, `${JSON.stringify(record)}\n`);
  }

  before(promptId?: string): Anchor {
    return { ...this.ref, at: 'before-prompt', promptId };
  }

  after(promptId?: string): Anchor {
    return { ...this.ref, at: 'after-turn', promptId };
  }

  open() {
    return this.store.open({ ...this.ref, transcript: this.store.locate(this.ref) as string });
  }

  async fork(anchor: Anchor) {
    const fork = await this.open().fork(this.sandbox.host, anchor, { project: this.sandbox.project });
    return { ...fork, text: this.sandbox.read(fork.transcript) ?? '' };
  }
}

export const claudeFolder = (cwd: string): string => cwd.replace(/[^a-zA-Z0-9]/g, '-');

export class PlayedClaude extends PlayedSession {
  /** The parent of the next record. */
  leaf: string | null = null;
  readonly #cwd: string;

  constructor(sandbox: Sandbox, cwd = sandbox.project, folder = claudeFolder(cwd)) {
    super(sandbox, 'claude', (id) => `.claude/projects/${folder}/${id}.jsonl`);
    this.#cwd = cwd;
  }

  add(type: string, content: unknown, fields: object = {}): string {
    const uuid = randomUUID();
    const message = { role: type, content, id: uuid };
    this.put({ parentUuid: this.leaf, type, message, uuid, cwd: this.#cwd, version: '2.1.358', ...fields });
    this.leaf = uuid;
    return uuid;
  }

  /** A turn's id is its prompt, unless another is given. */
  ask(promptId: string, content: unknown = promptId): string {
    return this.add('user', content, { promptId, origin: { kind: 'human' } });
  }

  say(text: string): string {
    return this.add('assistant', [{ type: 'text', text }]);
  }

  turn(prompt: string): string {
    this.ask(prompt);
    return this.say(`finished ${prompt}`);
  }

  call(name: string, input: object, toolUseResult: object = {}): void {
    const id = `toolu_${randomUUID()}`;
    this.add('assistant', [{ type: 'tool_use', id, name, input }]);
    this.add('user', [{ type: 'tool_result', tool_use_id: id, content: 'ok' }], { toolUseResult });
  }
}

interface RolloutOptions {
  readonly id?: string;
  readonly part?: string;
  readonly isLegacy?: boolean;
  readonly header?: object;
  readonly firstOrdinal?: number;
}

export class PlayedCodex extends PlayedSession {
  ordinal: number;
  readonly #isLegacy: boolean;

  constructor(sandbox: Sandbox, { id, part = '', isLegacy = false, header, firstOrdinal = 0 }: RolloutOptions = {}) {
    const fileFor = (own: string) => `.codex/sessions/2026/01/05/rollout-2026-01-05T10-00-00-${own}${part}.jsonl`;
    super(sandbox, 'codex', fileFor, id);
    this.ordinal = firstOrdinal;
    this.#isLegacy = isLegacy;
    this.add('session_meta', { id: this.ref.session, cwd: sandbox.project, ...header });
  }

  add(type: string, payload: object): void {
    const timestamp = new Date(Date.UTC(2026, 0, 5, 10, 0, this.ordinal)).toISOString();
    this.put({ timestamp, ordinal: this.#isLegacy ? undefined : this.ordinal, type, payload });
    this.ordinal++;
  }

  exchange(prompt: string): void {
    const reply = `finished ${prompt}`;
    const item = (type: string, text: string) => ({
      type: 'item_completed',
      turn_id: prompt,
      item: { type, content: [{ text }] },
    });
    this.add('response_item', { type: 'message', role: 'user', content: [{ text: `sent ${prompt}` }] });
    this.add('event_msg', this.#isLegacy ? { type: 'user_message', message: prompt } : item('UserMessage', prompt));
    this.add('event_msg', this.#isLegacy ? { type: 'agent_message', message: reply } : item('AgentMessage', reply));
    this.add('response_item', { type: 'message', role: 'assistant', content: [{ text: `got ${prompt}` }] });
  }

  /** A turn's id is its prompt. */
  turn(prompt: string): void {
    this.add('event_msg', { type: 'task_started', turn_id: prompt });
    this.exchange(prompt);
    this.add('event_msg', { type: 'task_complete', turn_id: prompt });
  }
}
