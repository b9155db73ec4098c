// Version 1 runs its plugins in the process that has the window, so one plugin both reports and takes orders.

import { SECOND } from '../../../../base/durations.ts';
import { commandLine } from '../../../../base/processes.ts';
import { sleep } from '../../../../base/waiting.ts';
import type { TurnEnding } from '../../../../store/entries.ts';
import type { Reply } from '../../installer.ts';
import { claim } from '../../plugins/inside/claim.ts';
import { quietly } from '../../plugins/inside/quietly.ts';
import { controller } from '../controller.ts';
import { fromVersion1, typedText } from '../messages.ts';
import { type Call, Reporter, type SessionSource } from './reporter.ts';
import type { Answer, BusEvent, Client, NewPrompt, PluginInput, ToolInput } from './version1-api.ts';
import { serveOrders, type Window } from './window.ts';

const NOTICE_SHOWN = 15 * SECOND;
const DRAWING_TIME = 250;

async function dataOf<Data>(answer: Answer<Data>): Promise<Data> {
  const { data, error } = await answer;
  if (data === undefined) throw new Error(error?.data?.message ?? 'it refused');
  return data;
}

const messagesOf = async (client: Client, id: string) =>
  (await dataOf(client.session.messages({ path: { id } }))).map(fromVersion1);

function sourceOf(client: Client, windows: ReadonlyMap<string, number>): SessionSource {
  return {
    async factsOf(id) {
      const { directory, parentID, agent } = await dataOf(client.session.get({ path: { id } }));
      return { folder: directory, parent: parentID, agent };
    },
    async contentOf(id) {
      const messages = (await messagesOf(client, id)).map(({ message }) => message);
      return { messages, isWhole: true, window: windows.get(id) };
    },
  };
}

async function tellUser(client: Client, { forUser }: Reply): Promise<void> {
  if (forUser) await client.tui.showToast({ body: { message: forUser, variant: 'info', duration: NOTICE_SHOWN } });
}

async function fillIn(client: Client, text: string | null): Promise<void> {
  if (!text) return;
  await client.tui.clearPrompt();
  await client.tui.appendPrompt({ body: { text } });
}

function windowOf(client: Client, reporter: Reporter): Window {
  return {
    messages: (id) => messagesOf(client, id),
    create: async () => (await dataOf(client.session.create({ body: {} }))).id,
    fork: async (id, messageID) => (await dataOf(client.session.fork({ path: { id }, body: { messageID } }))).id,
    remove: (id) => client.session.delete({ path: { id } }),
    async interrupt(id) {
      await dataOf(client.session.abort({ path: { id } }));
      await reporter.turnEnd(id, 'interrupted');
      await reporter.settled();
    },
    async show(sessionID, text) {
      // The window drops a text that comes while it changes session, and does not say when it is done. It mostly takes
      // along what was in the box before, so the text is put there both before and after.
      await fillIn(client, text);
      await sleep(DRAWING_TIME);
      await dataOf(client.tui.publish({ body: { type: 'tui.session.select', properties: { sessionID } } }));
      const [reply] = await Promise.all([reporter.sessionStart(sessionID), sleep(2 * DRAWING_TIME)]);
      await fillIn(client, text);
      await tellUser(client, reply);
    },
  };
}

const callOf = ({ sessionID, callID, tool }: ToolInput, input: unknown): Call => ({
  session: sessionID,
  id: callID,
  name: tool,
  input,
});

/** The model is shown a synthetic part, and the user is not. Parts are ordered by their ids. */
function addNote({ message, parts }: NewPrompt, text: string): void {
  const last = parts.at(-1);
  if (!last) return;
  parts.push({
    id: `${last.id}n`,
    messageID: message.id,
    sessionID: message.sessionID,
    type: 'text',
    text,
    synthetic: true,
  });
}

function endingOf({ type, properties }: BusEvent): TurnEnding | null {
  if (type === 'session.idle') return 'done';
  if (type !== 'session.error') return null;
  // After this one it compacts the session, and goes on.
  if (properties.error?.name === 'ContextOverflowError') return null;
  return properties.error?.name === 'MessageAbortedError' ? 'interrupted' : 'failed';
}

/** Returns the hooks, by opencode's names for them. */
export function version1({ client, directory }: PluginInput, dataFolder: string): object {
  const giveUp = claim(`opencode ${directory}`);
  if (!giveUp) return {};
  const windows = new Map<string, number>();
  const reporter = new Reporter(dataFolder, sourceOf(client, windows));
  const listening = quietly(() => {
    const hasWindow = controller.identify(commandLine(process.pid))?.kind === 'interactive';
    const stopClaiming = hasWindow ? claim('opencode window') : null;
    return stopClaiming ? [stopClaiming, serveOrders(dataFolder, directory, windowOf(client, reporter))] : [];
  })();
  return {
    'chat.message': quietly(async (_: unknown, prompt: NewPrompt) => {
      const text = typedText(prompt.parts);
      // The report of a background task has only synthetic parts.
      if (!text && prompt.parts.every(({ synthetic }) => synthetic)) return;
      const reply = await reporter.prompt(prompt.message.sessionID, text);
      if (reply.forModel) addNote(prompt, reply.forModel);
      await tellUser(client, reply);
    }),
    'chat.params': quietly(
      ({ sessionID, agent, model }: { sessionID: string; agent: string; model: { limit: { context: number } } }) => {
        // A session's title is written by a smaller model.
        if (agent !== 'title') windows.set(sessionID, model.limit.context);
      },
    ),
    'tool.execute.before': quietly((input: ToolInput, { args }: { args: unknown }) =>
      reporter.beforeCall(callOf(input, args)),
    ),
    'tool.execute.after': quietly((input: ToolInput, output?: { metadata?: { exit?: unknown } }) =>
      reporter.afterCall(callOf(input, input.args), output?.metadata?.exit),
    ),
    'experimental.session.compacting': quietly(({ sessionID }: { sessionID: string }) =>
      reporter.beforeCompaction(sessionID),
    ),
    event: quietly(async ({ event }: { event: BusEvent }) => {
      const [{ sessionID, tool }, ending] = [event.properties, endingOf(event)];
      if (event.type === 'permission.asked') await reporter.permissionAsked(tool?.callID);
      if (ending && sessionID) await reporter.turnEnd(sessionID, ending);
    }),
    dispose: quietly(async () => {
      giveUp();
      for (const stop of (await listening) ?? []) stop();
      // `opencode run` would exit before the end of its turn has been reported.
      await reporter.settled();
    }),
  };
}
