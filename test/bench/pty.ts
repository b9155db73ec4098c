import { type ChildProcess, spawn } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { shellLine } from '../../src/base/text.ts';
import type { Sandbox } from '../support/sandbox.ts';

/** A program in a pseudo-terminal, by way of util-linux's `script`. */
export class Pty {
  pid = 0;
  started = 0;
  lastOutput = 0;
  bytes = 0;
  readonly #child: ChildProcess;
  #text = '';
  #waiter: (() => void) | undefined;

  constructor(sandbox: Sandbox, command: readonly string[]) {
    const line = `stty cols 80 rows 48; echo "started $$."; exec ${shellLine(command)}`;
    this.#child = spawn('script', ['-qfc', line, '/dev/null'], {
      cwd: sandbox.project,
      env: { ...sandbox.env, SHELL: '/bin/sh' },
    });
    this.#child.stdout?.on('data', (chunk: Buffer) => {
      this.lastOutput = performance.now();
      this.bytes += chunk.length;
      this.#text = (this.#text + chunk).slice(-100_000);
      if (!this.pid) [this.pid, this.started] = [Number(/started (\d+)\./.exec(this.#text)?.[1]), this.lastOutput];
      this.#waiter?.();
    });
  }

  /** The moment at which some text appears in what is written from now on. */
  sees(wanted: string): Promise<number> {
    this.#text = '';
    return new Promise((resolve, reject) => {
      const timer = setTimeout(
        () => reject(new Error(`Never saw ${JSON.stringify(wanted)} in ${JSON.stringify(this.#text.slice(-2000))}`)),
        20_000,
      );
      this.#waiter = () => {
        if (!this.#text.includes(wanted)) return;
        clearTimeout(timer);
        this.#waiter = undefined;
        resolve(this.lastOutput);
      };
    });
  }

  send(keys: string): number {
    const now = performance.now();
    this.#child.stdin?.write(keys);
    return now;
  }

  async latency(keys: string, wanted: string): Promise<number> {
    const seen = this.sees(wanted);
    const sent = this.send(keys);
    return (await seen) - sent;
  }

  async quiet(milliseconds = 300): Promise<void> {
    do await sleep(milliseconds / 3);
    while (performance.now() - this.lastOutput < milliseconds);
  }

  async close(): Promise<void> {
    // Signalling process 0 would end the benchmark's whole process group.
    if (!(this.pid > 0)) throw new Error('The program never started.');
    const closed = new Promise((resolve) => this.#child.on('close', resolve));
    process.kill(this.pid, 'SIGTERM');
    await closed;
  }
}
