// Runs a program as if this process were not between it and the shell. The two share a terminal and a process group, so
// keys, resizes and job control reach the program directly. This passes on the rest.

import type { ChildProcess, StdioOptions } from 'node:child_process';
import fs from 'node:fs';
import { errorCode, Refusal } from '../../../base/errors.ts';
import type { Environment } from '../../../base/host.ts';
import { descriptorNamedBy, processInfo } from '../../../base/processes.ts';
import { childProcess } from '../../../base/programs.ts';

export type Ending =
  { readonly kind: 'exited'; readonly status: number } | { readonly kind: 'killed'; readonly signal: NodeJS.Signals };

interface Finished {
  readonly ending: Ending;
  /** This process was told to end, or lost its terminal, while the program ran. */
  readonly wasToldToEnd: boolean;
}

const ENDING_SIGNALS = ['SIGTERM', 'SIGHUP'] as const;
const KEYBOARD_SIGNALS = ['SIGINT', 'SIGQUIT'] as const;
const USER_SIGNALS = ['SIGUSR1', 'SIGUSR2'] as const;
/** After `fg`, this process may wake a moment before the program does. */
const WAKING_TIME = 100;

function isInForeground(): boolean {
  const self = processInfo(process.pid);
  return self !== null && self.foreground === self.group;
}

/** Node hands a child only the descriptors that it is told to, and `--settings <(…)` needs one more. */
function descriptorsFor(args: readonly string[]): StdioOptions {
  const named = args.flatMap((word) => descriptorNamedBy(word) ?? []);
  const isPassed = (fd: number) => fd <= 2 || (named.includes(fd) && fs.existsSync(`/dev/fd/${fd}`));
  return Array.from({ length: Math.max(2, ...named) + 1 }, (_, fd) => (isPassed(fd) ? fd : 'ignore'));
}

/** Returns the function that stops passing them on. */
function passSignals(child: () => ChildProcess | undefined, onToldToEnd: () => void): () => void {
  const isStopped = () => processInfo(child()?.pid ?? 0)?.isStopped === true;
  const listeners: [NodeJS.Signals, () => void][] = [];
  const on = (signal: NodeJS.Signals, listener: () => void) => {
    listeners.push([signal, listener]);
    process.on(signal, listener);
  };
  for (const signal of [...ENDING_SIGNALS, ...USER_SIGNALS]) on(signal, () => child()?.kill(signal));
  for (const signal of ENDING_SIGNALS) on(signal, onToldToEnd);
  // In the foreground these come from the keyboard, and the program has had them too.
  for (const signal of KEYBOARD_SIGNALS) on(signal, () => isInForeground() || child()?.kill(signal));
  // A program that reads Ctrl-z as a key may stop only itself. The shell is waiting for this process to stop.
  const stopWithIt = () => isStopped() && isInForeground() && process.kill(process.pid, 'SIGTSTP');
  on('SIGCHLD', () => setTimeout(stopWithIt, WAKING_TIME).unref());
  on('SIGCONT', () => isStopped() && child()?.kill('SIGCONT'));
  return () => {
    for (const [signal, listener] of listeners) process.off(signal, listener);
  };
}

function startFailure(program: string, error: Error): Refusal {
  if (errorCode(error) === 'ENOENT')
    return new Refusal('program-missing', `${program} was not found.`, 'Check that it is installed, and on your PATH.');
  return new Refusal('agent-failed', `${program} could not be started: ${error.message}`);
}

export async function runInForeground(argv: readonly string[], cwd: string, env: Environment): Promise<Finished> {
  const [program = '', ...args] = argv;
  if (!fs.existsSync(cwd)) throw new Refusal('not-found', `There is no folder ${cwd} to start ${program} in.`);
  let child: ChildProcess | undefined;
  let wasToldToEnd = false;
  // The listeners come first. On a busy machine, the program can be well under way before `spawn` has returned.
  const stopPassing = passSignals(
    () => child,
    () => {
      wasToldToEnd = true;
    },
  );
  try {
    const ending = await new Promise<Ending>((resolve, reject) => {
      child = childProcess().spawn(program, args, { cwd, env, stdio: descriptorsFor(args) });
      child.on('error', (error) => reject(startFailure(program, error)));
      child.on('exit', (status, signal) =>
        resolve(signal ? { kind: 'killed', signal } : { kind: 'exited', status: status ?? 1 }),
      );
    });
    return { ending, wasToldToEnd };
  } finally {
    stopPassing();
  }
}
