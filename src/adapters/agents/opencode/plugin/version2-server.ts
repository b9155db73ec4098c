// In version 2, one server runs the prompts and tools of every window. This half of the plugin reports them.

import type { TurnEnding } from '../../../../store/entries.ts';
import { claim } from '../../plugins/inside/claim.ts';
import { quietly } from '../../plugins/inside/quietly.ts';
import { NOTE_DESCRIPTION } from '../messages.ts';
import { type Call, Reporter } from './reporter.ts';
import { type About, type SessionReading, sourceOf } from './version2-sessions.ts';

interface ToolHook extends About {
  readonly tool: string;
  readonly id: string;
  readonly input: unknown;
  readonly result?: { readonly metadata?: { readonly exit?: unknown } };
}

interface BusEvent {
  readonly type: string;
  readonly data: Partial<About> & { readonly source?: { readonly id: string } };
}

interface Model {
  readonly id: string;
  readonly providerID: string;
  readonly limit: { readonly context: number };
}

/** The part of the interface for server plugins that ours uses. */
interface Context {
  readonly location: { readonly directory: string };
  readonly session: SessionReading & {
    hook(name: 'prompt', handler: (event: About & { prompt: { text: string } }) => unknown): Promise<unknown>;
    hook(name: 'compaction', handler: (event: About) => unknown): Promise<unknown>;
    synthetic(request: About & { text: string; description: string; resume: false }): Promise<unknown>;
  };
  readonly tool: {
    hook(name: 'execute.before' | 'execute.after', handler: (event: ToolHook) => unknown): Promise<unknown>;
  };
  readonly event: { subscribe(options: { signal: AbortSignal }): AsyncIterable<BusEvent> };
  readonly model: { list(): Promise<{ readonly data: readonly Model[] }> };
}

const ENDINGS: Readonly<Record<string, TurnEnding>> = {
  'session.execution.succeeded': 'done',
  'session.execution.interrupted': 'interrupted',
  'session.execution.failed': 'failed',
};

const callOf = ({ sessionID, id, tool, input }: ToolHook): Call => ({ session: sessionID, id, name: tool, input });

async function followEvents(context: Context, reporter: Reporter, signal: AbortSignal): Promise<void> {
  for await (const { type, data } of context.event.subscribe({ signal })) {
    const ending = ENDINGS[type];
    if (ending && data.sessionID) await reporter.turnEnd(data.sessionID, ending);
    if (type === 'permission.asked') await reporter.permissionAsked(data.source?.id);
  }
}

async function addHooks({ session, tool }: Context, reporter: Reporter): Promise<void> {
  const onPrompt = async ({ sessionID, prompt }: About & { prompt: { text: string } }) => {
    const { forModel } = await reporter.prompt(sessionID, prompt.text);
    if (forModel) await session.synthetic({ sessionID, text: forModel, description: NOTE_DESCRIPTION, resume: false });
  };
  await session.hook('prompt', quietly(onPrompt));
  await session.hook('compaction', ({ sessionID }) => reporter.beforeCompaction(sessionID));
  await tool.hook('execute.before', (event) => reporter.beforeCall(callOf(event)));
  await tool.hook('execute.after', (event) => reporter.afterCall(callOf(event), event.result?.metadata?.exit));
}

/** The server sets it up once for each folder. It resolves to the function that ends it. */
export const version2Server = quietly(async (context: Context, dataFolder: string) => {
  const giveUp = claim(`opencode ${context.location.directory}`);
  if (!giveUp) return undefined;
  const windowOf = quietly(async (used: Pick<Model, 'id' | 'providerID'>) => {
    const { data: models } = await context.model.list();
    return models.find(({ id, providerID }) => id === used.id && providerID === used.providerID)?.limit.context;
  });
  const reporter = new Reporter(dataFolder, sourceOf(context.session, windowOf));
  const following = new AbortController();
  await quietly(addHooks)(context, reporter);
  quietly(followEvents)(context, reporter, following.signal);
  return async () => {
    giveUp();
    following.abort();
    await reporter.settled();
  };
});
