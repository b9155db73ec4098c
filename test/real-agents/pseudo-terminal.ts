// A shell on a bare pseudo-terminal, which `script` opens. Nothing draws a screen, so a test reads what was sent to it.
import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { once } from 'node:events';
import { stripVTControlCharacters } from 'node:util';
import { type Sandbox, until } from '../support/sandbox.ts';

/** Programs draw spaces by moving the cursor, and wrap lines where they like. */
const squeezed = (text: string): string => stripVTControlCharacters(text).replace(/\s+/g, '');

export class PseudoTerminal {
  readonly #script: ChildProcessWithoutNullStreams;
  #output = '';

  constructor(sandbox: Sandbox) {
    const shell = 'stty cols 140 rows 50; PS1="$ " exec bash --norc --noprofile';
    const options = { cwd: sandbox.project, env: sandbox.env };
    this.#script = spawn('script', ['--quiet', '--flush', '--command', shell, '/dev/null'], options);
    this.#script.stdout.setEncoding('utf8').on('data', (text) => {
      this.#output += text;
    });
    const ended = once(this.#script, 'exit');
    // Its end hangs up on all that runs in it.
    sandbox.onDispose(() => this.#script.kill('SIGKILL') && ended);
  }

  /** All that it has been sent since `forget`, escape sequences included. */
  get output(): string {
    return this.#output;
  }

  forget(): this {
    this.#output = '';
    return this;
  }

  type(keys: string): this {
    this.#script.stdin.write(keys);
    return this;
  }

  async sees(...texts: string[]): Promise<void> {
    await until(
      () => texts.every((text) => squeezed(this.#output).includes(squeezed(text))),
      () => `${texts.join(' and ')} in:\n${stripVTControlCharacters(this.#output).slice(-3000)}`,
    );
  }
}
