// One hook's call to the recorder. `endpoint.ts` describes its files.

import fs from 'node:fs';
import { ADAPTERS } from '../../adapters/agents/registry.ts';
import { readIfFile, replaceFile, sendLine } from '../../base/files.ts';
import { digest } from '../../store/object-id.ts';

/** In the order that the launcher writes them. No other variable of the agent's is passed on. */
export const VARIABLES = [
  'HOME',
  'XDG_CONFIG_HOME',
  'CHECKPOINT_TIER',
  'TMUX',
  'TMUX_PANE',
  'STY',
  'WINDOW',
  ...ADAPTERS.flatMap(({ events }) => events.variables),
  ...ADAPTERS.flatMap(({ installer }) => installer.homeVariable ?? []),
];

interface CallRequest {
  readonly agent: string;
  readonly caller: number;
  readonly cwd: string;
  readonly packageRoot: string;
  readonly env: Readonly<Record<string, string | undefined>>;
  /** The process that the launcher took to be the recorder. */
  readonly recorder: number;
  readonly mayPrint: boolean;
}

interface CallIdentity {
  /** When the hook began, as a file's time. */
  readonly started: number;
  /** A name that no other call has. */
  readonly delivery: string;
}

/** A payload is cut to this once it has been dealt with. Not to nothing, for that is how it looks before it is copied. */
export const SIZE_WHEN_DONE = 1;

/** The files of one call. */
export class RecorderCall {
  readonly #base: string;

  constructor(base: string) {
    this.#base = base;
  }

  /** Null once its files have gone. */
  identify(): CallIdentity | null {
    const stats = fs.statSync(`${this.#base}.payload`, { throwIfNoEntry: false });
    return stats ? this.identityFrom(stats) : null;
  }

  /** False once it has been dealt with, or a wipe of the folder has taken either of the files that it begins with. */
  isThere(): boolean {
    return fs.existsSync(`${this.#base}.payload`) && fs.existsSync(`${this.#base}.request`);
  }

  identityFrom(payload: fs.Stats): CallIdentity {
    const delivery = digest(`${this.#base.split('/').at(-1)}:${payload.ino}:${payload.mtimeMs}`).slice(0, 8);
    return { started: payload.birthtimeMs || payload.mtimeMs, delivery };
  }

  /** Null until the launcher has written all of the call. */
  request(): CallRequest | null {
    const fields = readIfFile(`${this.#base}.request`)?.toString().split('\0') ?? [];
    if (fields.at(-2) !== 'end' || fields.at(-1) !== '++') return null;
    const [agent = '', caller, cwd = '', packageRoot = '', recorder, notes, ...values] = fields;
    const env = Object.fromEntries(VARIABLES.map((name, index) => [name, values[index] || undefined]));
    return {
      agent,
      caller: Number(caller),
      cwd,
      packageRoot,
      env,
      recorder: Number(recorder),
      mayPrint: notes === 'notes',
    };
  }

  payload(): Buffer | null {
    return readIfFile(`${this.#base}.payload`);
  }

  /** With `done` the hook returns. With `direct` it does the work itself, so the payload stays. */
  answer(word: 'done' | 'direct'): void {
    // The launcher may have stopped listening. It then learns the answer from the state of the call's files.
    sendLine(`${this.#base}.answer`, word);
    if (word === 'done') this.#finish();
    else this.#unlink('answer');
  }

  /** The call is done, and has something to print. */
  answerWith(reply: string): void {
    replaceFile(`${this.#base}.reply`, reply);
    sendLine(`${this.#base}.answer`, 'reply');
    this.#finish();
  }

  /** What the recorder has left for the hook to print. It is returned once. */
  takeReply(): string | undefined {
    const reply = readIfFile(`${this.#base}.reply`)?.toString();
    if (reply !== undefined) this.#unlink('reply');
    return reply;
  }

  /** True from when the launcher makes the answer's FIFO until the recorder has answered. */
  awaitsAnswer(): boolean {
    return fs.statSync(`${this.#base}.answer`, { throwIfNoEntry: false })?.isFIFO() === true;
  }

  remove(): void {
    for (const part of ['payload', 'request', 'answer']) this.#unlink(part);
  }

  #finish(): void {
    try {
      fs.truncateSync(`${this.#base}.payload`, SIZE_WHEN_DONE);
    } catch {
      // The folder has been wiped. The hook then looks in the journal.
    }
    this.remove();
  }

  #unlink(part: string): void {
    try {
      fs.unlinkSync(`${this.#base}.${part}`);
    } catch {
      // The hook or the recorder has removed it already.
    }
  }
}

/** The agent is promised an answer within 8 seconds. This leaves time to record why there is no checkpoint. */
export const HOOK_LIMIT = 7500;
