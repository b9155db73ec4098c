// The part of version 1's interface for plugins that ours uses.

import type { Version1Message, Version1Part } from '../messages.ts';

/** A call that fails resolves too. */
export type Answer<Data> = Promise<{ readonly data?: Data; readonly error?: { readonly data?: { message?: string } } }>;

interface About {
  readonly path: { readonly id: string };
}

export interface Session {
  readonly id: string;
  readonly directory: string;
  readonly parentID?: string;
  readonly agent?: string;
}

export interface Client {
  readonly session: {
    get(request: About): Answer<Session>;
    messages(request: About): Answer<Version1Message[]>;
    create(request: { body: object }): Answer<Session>;
    fork(request: About & { body: { messageID?: string } }): Answer<Session>;
    delete(request: About): Answer<boolean>;
    abort(request: About): Answer<boolean>;
  };
  readonly tui: {
    publish(request: { body: { type: string; properties: object } }): Answer<boolean>;
    clearPrompt(): Answer<boolean>;
    appendPrompt(request: { body: { text: string } }): Answer<boolean>;
    showToast(request: { body: { message: string; variant: 'info'; duration: number } }): Answer<boolean>;
  };
}

export interface PluginInput {
  readonly client: Client;
  readonly directory: string;
}

export interface NewPrompt {
  readonly message: { readonly id: string; readonly sessionID: string };
  readonly parts: (Version1Part & { readonly id: string; readonly messageID: string; readonly sessionID: string })[];
}

export interface ToolInput {
  readonly tool: string;
  readonly sessionID: string;
  readonly callID: string;
  readonly args?: unknown;
}

export interface BusEvent {
  readonly type: string;
  readonly properties: {
    readonly sessionID?: string;
    readonly error?: { readonly name: string };
    readonly tool?: { readonly callID: string };
  };
}
