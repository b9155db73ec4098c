// GNU screen, always by its session's full name. A pane is one of its windows.

import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { Refusal } from '../../base/errors.ts';
import { makePrivateFolder, temporaryName, withOpen } from '../../base/files.ts';
import type { Environment, Host } from '../../base/host.ts';
import { runtimeFolder } from '../../base/host.ts';
import { childrenOf, processInfo, startEnvironment, terminalDevice, terminalPath } from '../../base/processes.ts';
import { runOrRefuse, runProgram } from '../../base/programs.ts';
import { waitFor } from '../../base/waiting.ts';
import type { Pane } from '../../store/live-agents.ts';
import type { Copied } from './clipboard.ts';
import type { Multiplexer, PaneFacts } from './multiplexer.ts';

/** The window that an environment says it is in. */
export function windowOf({ STY, WINDOW }: Environment): Pane | null {
  return STY && WINDOW && /^\d+\./.test(STY) && /^\d+$/.test(WINDOW)
    ? { socket: STY, id: WINDOW, isScreen: true }
    : null;
}

/** screen reads its arguments again, for variables, quotes and control characters. */
const literal = (word: string): string => word.replace(/[\\^$]/g, '\\$&');

export class Screen implements Multiplexer {
  readonly #host: Host;
  readonly #session: string;

  constructor(host: Host, session: string) {
    this.#host = host;
    this.#session = session;
  }

  /** screen does not tell which process a window has, so the agent's ancestors do. */
  locate(id: string, agent: number): PaneFacts | undefined {
    const server = Number.parseInt(this.#session, 10);
    for (let info = processInfo(agent); info; info = processInfo(info.parent)) {
      if (info.parent === server && startEnvironment(info.pid))
        return { pid: info.pid, index: id, device: terminalDevice(info.pid) };
    }
    return undefined;
  }

  commandOf(id: string): number | undefined {
    return childrenOf(Number.parseInt(this.#session, 10)).find((pid) => startEnvironment(pid)?.WINDOW === id);
  }

  isDead(id: string): boolean {
    return this.commandOf(id) === undefined;
  }

  /**
   * A window closes with its command, and the session closes with its last window. So this opens a spare window, which
   * lasts until its script is deleted or a minute has passed.
   */
  holdOpen(): () => void {
    const file = this.#scratch('for n in $(seq 600); do [ -e "$0" ] && sleep 0.1; done');
    this.#run('screen', '-t', 'rewinding', '/bin/sh', file);
    return () => fs.rmSync(file, { force: true });
  }

  respawn(id: string, command: readonly string[]): void {
    this.#run('screen', id, ...command);
  }

  /**
   * Windows can be renumbered, so the id may now be another window's. The shell's window is found by writing a mark to
   * its status line, and looking for that in the list of windows.
   */
  async write(_: string, text: string, shell: number): Promise<void> {
    const mark = `rewind-${process.pid}`;
    const setStatus = (status: string) =>
      withOpen(terminalPath(shell), fs.constants.O_WRONLY | fs.constants.O_NOCTTY, (fd) =>
        fs.writeSync(fd, `\x1b_${status}\x1b\\`),
      );
    const find = () => {
      setStatus(mark);
      const { stdout } = runProgram('screen', ['-S', this.#session, '-Q', 'windows', '[%n %h]'], {
        env: this.#host.env,
        timeout: 5000,
      });
      return new RegExp(`\\[(\\d+) ${mark}\\]`).exec(stdout.toString())?.[1];
    };
    const id = await waitFor(find, 5000, 50);
    setStatus('');
    if (!id) throw new Refusal('agent-failed', 'its window cannot be found');
    this.#runIn(id, 'stuff', text);
  }

  /** screen reads the file after it has answered, so clean-up is left to remove it. */
  copy(text: string): Copied {
    this.#run('readbuf', this.#scratch(text));
    return 'screen-buffer';
  }

  #scratch(text: string): string {
    const file = join(runtimeFolder(this.#host), temporaryName());
    makePrivateFolder(dirname(file));
    fs.writeFileSync(file, text, { mode: 0o600 });
    return file;
  }

  #run(...command: string[]): void {
    this.#runIn(undefined, ...command);
  }

  #runIn(id: string | undefined, ...command: string[]): void {
    const window = id === undefined ? [] : ['-p', id];
    runOrRefuse('screen', ['-S', this.#session, ...window, '-X', ...command.map(literal)], {
      env: this.#host.env,
      timeout: 5000,
    });
  }
}
