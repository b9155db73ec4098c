// In version 2, a window is a process apart from the server. This half of the plugin reports which session it shows, and
// takes orders.

import { SECOND } from '../../../../base/durations.ts';
import { claim } from '../../plugins/inside/claim.ts';
import { quietly } from '../../plugins/inside/quietly.ts';
import { fromVersion2, type Version2Message } from '../messages.ts';
import { Reporter } from './reporter.ts';
import { type About, type Session, type SessionReading, sourceOf } from './version2-sessions.ts';
import { serveOrders } from './window.ts';

interface Location {
  readonly directory: string;
}

/** The part of the interface for terminal plugins that ours uses. */
interface Context {
  readonly location?: Location;
  readonly data: { readonly location: { default(): Location } };
  readonly client: {
    readonly session: SessionReading & {
      export(request: About): Promise<{ readonly messages: Version2Message[] }>;
      create(request: { location: Location }): Promise<Session>;
      fork(request: About & { before?: string }): Promise<Session>;
      remove(request: About): Promise<unknown>;
      interrupt(request: About): Promise<unknown>;
      wait(request: About): Promise<unknown>;
    };
  };
  readonly ui: {
    readonly router: { current(): Partial<About>; navigate(to: About & { type: 'session'; prompt?: object }): void };
    readonly toast: { show(toast: { message: string; variant: 'info'; duration: number }): void };
  };
}

/** No event tells a plugin that the window has gone to another session. */
const LOOK_INTERVAL = 250;
const NOTICE_SHOWN = 15 * SECOND;

/** It resolves to the function that ends it. */
export const version2Window = quietly((context: Context, dataFolder: string) => {
  const giveUp = claim('opencode window');
  if (!giveUp) return undefined;
  const { client, data, ui } = context;
  const sessions = client.session;
  const reporter = new Reporter(dataFolder, sourceOf(sessions));
  let reported: string | undefined;

  async function report(session: string): Promise<void> {
    reported = session;
    const { forUser } = await reporter.sessionStart(session);
    if (forUser) ui.toast.show({ message: forUser, variant: 'info', duration: NOTICE_SHOWN });
  }

  const look = quietly(async () => {
    const { sessionID } = ui.router.current();
    if (!sessionID || sessionID === reported) return;
    // The window shows a new session before the server has made it.
    await sessions.get({ sessionID });
    if (sessionID !== reported && sessionID === ui.router.current().sessionID) await report(sessionID);
  });
  const stopListening = serveOrders(dataFolder, (context.location ?? data.location.default()).directory, {
    messages: async (sessionID) => (await sessions.export({ sessionID })).messages.map(fromVersion2),
    create: async (directory) => (await sessions.create({ location: { directory } })).id,
    fork: async (sessionID, before) => (await sessions.fork({ sessionID, before })).id,
    remove: (sessionID) => sessions.remove({ sessionID }),
    async interrupt(sessionID) {
      await sessions.interrupt({ sessionID });
      await sessions.wait({ sessionID });
    },
    async show(sessionID, text) {
      await sessions.get({ sessionID });
      const prompt = text ? { text, files: [], agents: [], pasted: [] } : undefined;
      ui.router.navigate({ type: 'session', sessionID, prompt });
      await report(sessionID);
    },
  });
  const timer = setInterval(look, LOOK_INTERVAL).unref();
  return () => {
    clearInterval(timer);
    stopListening();
    giveUp();
  };
});
