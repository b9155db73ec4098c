// Where hooks meet a project's recorder: a private folder that holds
//
//   state.json   which process the recorder is
//   ready        its pid and the most bytes of a payload to pass, while it takes calls
//   calls        a FIFO, on which a launcher sends its own pid each time that it adds a `+` to its request
//   PID.payload, PID.request, PID.answer
//                a call: the hook's input, its surroundings, and a FIFO for the answer. The request gains one
//                `+` when the payload is whole and one when the FIFO is open, in either order
//   PID.reply    what the hook is to print. That is rare, so the launcher leaves it to Node
//   pulse        touched while the recorder is busy, to tell that from being stuck
//
// The launcher cannot work out a project, so a link named after the agent's start folder leads it here. While an
// agent works in another project than that folder's, a link that is named after its present folder too comes first.

import fs from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import * as z from 'zod/mini';
import { ADAPTERS } from '../../adapters/agents/registry.ts';
import { makePrivateFolder, readIfFile, replaceFile, withOpen } from '../../base/files.ts';
import { dataFolder, type Host, runtimeFolder } from '../../base/host.ts';
import { isRunning, type ProcessId } from '../../base/processes.ts';
import { FLAG, NUMBER, readState, TEXT } from '../../base/saved-state.ts';
import { findProject, storeFolder } from '../../store/locations.ts';
import { digest } from '../../store/object-id.ts';

export interface RecorderState extends ProcessId {
  readonly watching: boolean;
  readonly packageRoot: string;
}

const RECORDER_STATE: z.ZodMiniType<RecorderState> = z.lazy(() =>
  z.object({ pid: NUMBER, started: TEXT, watching: FLAG, packageRoot: TEXT }),
);

export const endpointOf = (host: Host, project: string): string =>
  join(runtimeFolder(host), 'recorders', digest(storeFolder(host, project)));

/** The recorder that was last there, which may have died since. */
export const lastRecorderAt = (endpoint: string): RecorderState | null =>
  readState(join(endpoint, 'state.json'), RECORDER_STATE);

export function recorderAt(endpoint: string): RecorderState | null {
  const state = lastRecorderAt(endpoint);
  return state && isRunning(state) ? state : null;
}

/** The recorder, if it is taking calls. */
export const readyRecorder = (endpoint: string): RecorderState | null =>
  fs.existsSync(join(endpoint, 'ready')) ? recorderAt(endpoint) : null;

export const runningRecorder = (host: Host, project: string): RecorderState | null =>
  recorderAt(endpointOf(host, project));

const routesFolder = (host: Host): string => join(dataFolder(host), 'routes');

/** The folder by which the launcher of the present hook looks for a recorder. */
function launcherFolder({ env, cwd }: Host): string {
  const named = ADAPTERS.map(({ events }) => (events.isRoutedByStartFolder ? events.startFolder?.(env) : undefined));
  return named.find(Boolean) || env.PWD || cwd;
}

function setRoute(route: string, endpoint: string): void {
  if (fs.lstatSync(route, { throwIfNoEntry: false })?.isSymbolicLink() && fs.readlinkSync(route) === endpoint) return;
  makePrivateFolder(dirname(route));
  fs.rmSync(route, { force: true });
  fs.symlinkSync(endpoint, route);
}

const isPlainPath = (folder: string): boolean => resolve('/', folder) === folder;

/** Leads the hooks of agents that start in a folder to a project's recorder. */
export function addRoute(host: Host, project: string, start: string): void {
  if (isPlainPath(start)) setRoute(join(routesFolder(host), start, '.recorder'), endpointOf(host, project));
}

/** Leads later hooks like the present one to a project's recorder. Agents that have stayed behind keep theirs. */
export function routeThisHook(host: Host, project: string): void {
  const start = launcherFolder(host);
  const present = host.env.PWD || host.cwd;
  if (!isPlainPath(start) || !isPlainPath(present)) return;
  const moved = join(routesFolder(host), start, '.moved', present, '.recorder');
  if (findProject(host, start) !== project) {
    setRoute(moved, endpointOf(host, project));
    return;
  }
  fs.rmSync(moved, { force: true });
  addRoute(host, project, start);
}

/** In the order that the launcher writes them. No other variable of the agent's is passed on. */
export const VARIABLES = [
  'HOME',
  'XDG_CONFIG_HOME',
  'CHECKPOINT_TIER',
  'TMUX',
  'TMUX_PANE',
  ...ADAPTERS.flatMap(({ events }) => events.variables),
  'STY',
  'WINDOW',
  ...ADAPTERS.flatMap(({ installer }) => installer.homeVariable ?? []),
];

export interface CallRequest {
  readonly agent: string;
  readonly caller: number;
  readonly cwd: string;
  readonly packageRoot: string;
  readonly env: Readonly<Record<string, string | undefined>>;
  readonly mayPrint: boolean;
}

/** Does nothing if nobody is reading the FIFO. */
export function sendLine(fifo: string, line: string): void {
  try {
    withOpen(fifo, fs.constants.O_WRONLY | fs.constants.O_NONBLOCK, (fd) => fs.writeSync(fd, `${line}\n`));
  } catch {}
}

/** The files of one call. */
export class Call {
  readonly #base: string;

  constructor(base: string) {
    this.#base = base;
  }

  /** When the hook began, and a name that no other call has. Null once the call has been dealt with. */
  identify(): { started: number; delivery: string } | null {
    const stats = fs.statSync(`${this.#base}.payload`, { throwIfNoEntry: false });
    if (!stats) return null;
    const started = stats.birthtimeMs || stats.mtimeMs;
    return { started, delivery: digest(`${this.#base.split('/').at(-1)}:${stats.ino}:${stats.mtimeMs}`).slice(0, 8) };
  }

  /** Null until the launcher has written all of the call. */
  request(): CallRequest | null {
    const fields = readIfFile(`${this.#base}.request`)?.toString().split('\0') ?? [];
    if (fields.at(-2) !== 'end' || fields.at(-1) !== '++') return null;
    const [agent = '', caller, cwd = '', packageRoot = '', ...values] = fields;
    const env = Object.fromEntries(VARIABLES.map((name, index) => [name, values[index] || undefined]));
    return { agent, caller: Number(caller), cwd, packageRoot, env, mayPrint: fields.at(-3) === 'notes' };
  }

  payload(): Buffer {
    return readIfFile(`${this.#base}.payload`) ?? Buffer.alloc(0);
  }

  /** With `done` the hook returns. With `direct` it does the work itself, so the payload stays. */
  answer(word: 'done' | 'direct'): void {
    // A launcher that has stopped listening goes by the files.
    sendLine(`${this.#base}.answer`, word);
    if (word === 'done') this.remove();
    else this.#unlink('answer');
  }

  /** The call is done, and has something to print. */
  answerWith(reply: string): void {
    replaceFile(`${this.#base}.reply`, reply);
    sendLine(`${this.#base}.answer`, 'reply');
    this.remove();
  }

  /** What the recorder has left for the hook to print. It is returned once. */
  takeReply(): string | undefined {
    const reply = readIfFile(`${this.#base}.reply`)?.toString();
    if (reply !== undefined) this.#unlink('reply');
    return reply;
  }

  /** The call is the recorder's from when its FIFO is made until that has had an answer. */
  awaitsAnswer(): boolean {
    return fs.statSync(`${this.#base}.answer`, { throwIfNoEntry: false })?.isFIFO() === true;
  }

  remove(): void {
    for (const part of ['payload', 'request', 'answer']) this.#unlink(part);
  }

  #unlink(part: string): void {
    try {
      fs.unlinkSync(`${this.#base}.${part}`);
    } catch {
      // The other side was first.
    }
  }
}
