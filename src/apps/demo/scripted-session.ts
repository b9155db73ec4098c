// Plays a Claude Code session without Claude Code: it writes the transcript, changes the files, and fires the hooks
// that the real one would, in the same order.
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { dirname, join } from 'node:path';
import type { JsonObject } from '../../operations/index.ts';

export class ScriptedSession {
  readonly id: string;
  readonly transcript: string;
  readonly #project: string;
  readonly #fire: (payload: JsonObject) => Promise<unknown>;
  #last: string | null = null;
  #promptId: string | undefined;

  /** With the id of a session that has a transcript, it goes on from that one's end. */
  constructor(
    home: string,
    project: string,
    fire: (payload: JsonObject) => Promise<unknown>,
    id: string = randomUUID(),
  ) {
    this.id = id;
    this.transcript = join(home, '.claude/projects', project.replace(/[^a-zA-Z0-9]/g, '-'), `${id}.jsonl`);
    this.#project = project;
    this.#fire = fire;
    fs.mkdirSync(dirname(this.transcript), { recursive: true });
    const written = fs.existsSync(this.transcript) ? fs.readFileSync(this.transcript, 'utf8') : '';
    this.#last = [...written.matchAll(/"uuid":"([^"]+)"/g)].at(-1)?.[1] ?? null;
  }

  hook(event: string, fields: JsonObject = {}): Promise<unknown> {
    const common = {
      session_id: this.id,
      transcript_path: this.transcript,
      cwd: this.#project,
      prompt_id: this.#promptId,
    };
    return this.#fire({ ...common, hook_event_name: event, ...fields });
  }

  async start(): Promise<this> {
    await this.hook('SessionStart', { source: this.#last ? 'resume' : 'startup' });
    return this;
  }

  async prompt(prompt: string): Promise<void> {
    this.#promptId = randomUUID();
    await this.hook('UserPromptSubmit', { prompt });
    this.#append('user', { role: 'user', content: prompt }, { promptId: this.#promptId, origin: { kind: 'human' } });
  }

  say(text: string): void {
    this.#append('assistant', { id: randomUUID(), role: 'assistant', content: [{ type: 'text', text }] });
  }

  async reply(text: string): Promise<void> {
    this.say(text);
    await this.hook('Stop', { last_assistant_message: text });
  }

  async compact(): Promise<void> {
    await this.hook('PreCompact', { trigger: 'manual' });
    this.#append('system', {}, { subtype: 'compact_boundary', parentUuid: null, logicalParentUuid: this.#last });
    this.#append('user', { role: 'user', content: 'A summary of the work so far.' }, { isCompactSummary: true });
  }

  /** A whole turn: the prompt, whatever `work` does, and the reply. */
  async turn(prompt: string, work?: () => Promise<unknown>, reply = 'Done.'): Promise<void> {
    await this.prompt(prompt);
    await work?.();
    await this.reply(reply);
  }

  /** One tool call. `act` does what the tool would, and may return its output. */
  async call(
    name: string,
    input: JsonObject,
    act: () => unknown,
    closingEvent = 'PostToolUse',
    told: JsonObject = {},
  ): Promise<void> {
    const id = `toolu_${randomUUID().slice(0, 12)}`;
    const fields = { tool_name: name, tool_input: input, tool_use_id: id };
    this.#append('assistant', {
      id: randomUUID(),
      role: 'assistant',
      content: [{ type: 'tool_use', id, name, input }],
    });
    await this.hook('PreToolUse', fields);
    const output = await act();
    await this.hook(closingEvent, { ...fields, ...told });
    const result = {
      type: 'tool_result',
      tool_use_id: id,
      content: typeof output === 'string' ? output : 'Done',
      is_error: told.error !== undefined || undefined,
    };
    this.#append('user', { role: 'user', content: [result] }, { promptId: this.#promptId });
  }

  write(path: string, content: string): Promise<void> {
    const file = join(this.#project, path);
    return this.call('Write', { file_path: file, content }, () => {
      fs.mkdirSync(dirname(file), { recursive: true });
      fs.writeFileSync(file, content);
    });
  }

  edit(path: string, before: string, after: string): Promise<void> {
    const file = join(this.#project, path);
    return this.call('Edit', { file_path: file, old_string: before, new_string: after }, () => {
      const text = fs.readFileSync(file, 'utf8');
      if (!text.includes(before)) throw new Error(`${path} does not contain ${before}`);
      fs.writeFileSync(
        file,
        text.replace(before, () => after),
      );
    });
  }

  shell(command: string, act: () => unknown): Promise<void> {
    return this.call('Bash', { command }, act);
  }

  /** A command that changes no file, with how it ended. */
  run(command: string, exit: number, output = ''): Promise<void> {
    const error = `Exit code ${exit}\n${output}`;
    if (exit !== 0)
      return this.call('Bash', { command }, () => error, 'PostToolUseFailure', { error, duration_ms: 1200 });
    return this.call('Bash', { command }, () => output, 'PostToolUse', {
      tool_response: { stdout: output },
      duration_ms: 1200,
    });
  }

  #append(type: string, message: JsonObject, more: JsonObject = {}): void {
    const uuid = randomUUID();
    fs.appendFileSync(
      this.transcript,
      `${JSON.stringify({ parentUuid: this.#last, type, message, uuid, sessionId: this.id, ...more })}\n`,
    );
    this.#last = uuid;
  }
}
