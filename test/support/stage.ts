// Scripted sessions in one project, and what their hooks answer.

import { ScriptedSession } from '../../src/apps/demo/scripted-session.ts';
import { HOOK_LIMIT, handleHook, type JsonObject, replyOf } from '../../src/operations/index.ts';
import { Sandbox } from './sandbox.ts';

export class Stage extends Sandbox {
  /** What the last prompt or session start gave to the model, and showed to the user. */
  told: { model?: string; user?: string } = {};
  /** Hooks that pass this test never arrive. */
  loses: (payload: JsonObject) => boolean = () => false;
  /** Fields that the agent adds to every payload. */
  fields: JsonObject = {};
  /** The folder that the agent has moved to. */
  agentIn: string | undefined;

  async send(payload: JsonObject): Promise<void> {
    if (this.loses(payload)) return;
    const readPayload = () =>
      Buffer.from(JSON.stringify({ ...this.fields, ...payload, cwd: this.agentIn ?? payload.cwd }));
    const call = { agent: 'claude', caller: 0, deadline: this.host.now() + HOOK_LIMIT, mayPrint: true, readPayload };
    const reply = JSON.parse(replyOf(await handleHook(this.host, call)) ?? '{}');
    if (payload.hook_event_name === 'UserPromptSubmit' || payload.hook_event_name === 'SessionStart')
      this.told = { model: reply.hookSpecificOutput?.additionalContext, user: reply.systemMessage };
  }

  /** A session whose start has not been announced. */
  unstarted(id?: string): ScriptedSession {
    return new ScriptedSession(this.home, this.project, (payload) => this.send(payload), id);
  }

  begin(id?: string): Promise<ScriptedSession> {
    return this.unstarted(id).start();
  }

  get names(): string[] {
    return Object.keys(this.files()).sort();
  }

  idOf(prompt: string): string {
    return this.checkpoints('prompt').findLast((checkpoint) => checkpoint.prompt === prompt)?.id as string;
  }
}

/** One turn for each name, which writes the file of that name. */
export async function writeEach(session: ScriptedSession, ...names: string[]): Promise<void> {
  for (const name of names) await session.turn(name, () => session.write(name, `${name}\n`));
}

export const quit = (session: ScriptedSession) => session.hook('SessionEnd', { reason: 'prompt_input_exit' });
