// With no window open to make a fork, opencode's server is started for it: on loopback, behind a password of this run's.

import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { join } from 'node:path';
import { SECOND } from '../../../base/durations.ts';
import { makePrivateFolder, temporaryName } from '../../../base/files.ts';
import { type Environment, type Host, runtimeFolder } from '../../../base/host.ts';
import { childProcess, runOrRefuse } from '../../../base/programs.ts';
import { waitFor } from '../../../base/waiting.ts';
import { type ForkRequest, forkSession, type SessionCalls } from './fork.ts';
import { fromVersion1, fromVersion2, type Version1Message, type Version2Message } from './messages.ts';

const PATIENCE = 30 * SECOND;
const EXIT_PATIENCE = 3 * SECOND;

type Ask = <Answer>(method: string, path: string, body?: object) => Promise<Answer>;
type Made = { readonly id: string };

function version1Calls(ask: Ask, directory: string): SessionCalls {
  const query = `?${new URLSearchParams({ directory })}`;
  const path = (session: string, action = '') => `/session/${encodeURIComponent(session)}${action}${query}`;
  return {
    messages: async (session) => (await ask<Version1Message[]>('GET', path(session, '/message'))).map(fromVersion1),
    create: async () => (await ask<Made>('POST', `/session${query}`, {})).id,
    fork: async (session, messageID) => (await ask<Made>('POST', path(session, '/fork'), { messageID })).id,
    remove: (session) => ask('DELETE', path(session)),
  };
}

function version2Calls(ask: Ask): SessionCalls {
  const path = (session: string) => `session/${encodeURIComponent(session)}`;
  const make = async (to: string, body: object) => (await ask<{ data: Made }>('POST', to, body)).data.id;
  return {
    async messages(session) {
      const { data } = await ask<{ data: { messages: Version2Message[] } }>(
        'GET',
        `/api/experimental/${path(session)}/export`,
      );
      return data.messages.map(fromVersion2);
    },
    create: (directory) => make('/api/session', { location: { directory } }),
    fork: (session, before) => make(`/api/${path(session)}/fork`, { before }),
    remove: (session) => ask('DELETE', `/api/${path(session)}`),
  };
}

function asking(address: string, password: string): Ask {
  const authorization = `Basic ${Buffer.from(`opencode:${password}`).toString('base64')}`;
  return async (method, path, body) => {
    const response = await fetch(`${address}${path}`, {
      method,
      headers: { authorization, 'content-type': 'application/json' },
      body: body && JSON.stringify(body),
      signal: AbortSignal.timeout(PATIENCE),
    });
    if (!response.ok) throw new Error(`its server answered ${response.status}`);
    return JSON.parse((await response.text()) || 'null');
  };
}

/**
 * With settings of its own, it starts none of the user's plugins or MCP servers, and downloads nothing. With its own
 * locks, one that it holds as it is ended cannot keep the user's next opencode waiting.
 */
function environmentFor(host: Host, scratch: string, password: string): Environment {
  return {
    ...host.env,
    XDG_CONFIG_HOME: join(scratch, 'config'),
    XDG_STATE_HOME: join(scratch, 'state'),
    OPENCODE_CONFIG: undefined,
    OPENCODE_CONFIG_DIR: undefined,
    OPENCODE_DISABLE_AUTOUPDATE: '1',
    OPENCODE_DISABLE_MODELS_FETCH: '1',
    OPENCODE_DISABLE_PROJECT_CONFIG: '1',
    OPENCODE_SERVER_USERNAME: 'opencode',
    OPENCODE_SERVER_PASSWORD: password,
    npm_config_offline: 'true',
  };
}

export async function forkInOwnServer(host: Host, request: ForkRequest): Promise<string> {
  const version = runOrRefuse('opencode', ['--version'], { env: host.env, timeout: PATIENCE }).toString();
  const isVersion1 = /^\D*[01]\./.test(version);
  const password = randomUUID();
  const scratch = join(runtimeFolder(host), temporaryName());
  makePrivateFolder(scratch);
  const args = ['serve', '--hostname', '127.0.0.1', '--port', '0', ...(isVersion1 ? ['--pure'] : [])];
  const server = childProcess().spawn('opencode', args, {
    cwd: request.folder,
    env: environmentFor(host, scratch, password),
    // npm's launcher may stand before the server, so they get a process group that can be ended as one.
    detached: true,
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  let printed = '';
  let hasEnded = false;
  const noteEnd = () => {
    hasEnded = true;
  };
  server.on('error', noteEnd).on('exit', noteEnd);
  server.stdout.on('data', (chunk: Buffer) => {
    printed += chunk;
  });
  try {
    const address = () => /http:\/\/127\.0\.0\.1:\d+(?=\s)/.exec(printed)?.[0];
    await waitFor(() => address() ?? hasEnded, PATIENCE);
    const found = address();
    if (!found) throw new Error('its server did not start');
    const ask = asking(found, password);
    return await forkSession(isVersion1 ? version1Calls(ask, request.folder) : version2Calls(ask), request);
  } finally {
    if (server.pid && !hasEnded) process.kill(-server.pid, 'SIGTERM');
    await waitFor(() => hasEnded, EXIT_PATIENCE);
    fs.rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });
    server.stdout.destroy();
    server.unref();
  }
}
