import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { RunOptions, Sandbox } from '../support/sandbox.ts';

export function quantile(values: readonly number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(values.length * share))] as number;
}

export const median = (values: readonly number[]): number => quantile(values, 0.5);

export function timed(work: () => unknown): number {
  const started = performance.now();
  work();
  return performance.now() - started;
}

/** One whole command, which must succeed. */
export function timeCommand(
  sandbox: Sandbox,
  [program = '', ...args]: readonly string[],
  { input, cwd = sandbox.project, env }: RunOptions = {},
): number {
  return timed(() => {
    const { status, stderr } = spawnSync(program, args, {
      input,
      cwd,
      env: { ...sandbox.env, ...env },
      stdio: ['pipe', 'ignore', 'pipe'],
    });
    if (status !== 0) throw new Error(`${program} ${args.join(' ')} exited ${status}: ${stderr}`);
  });
}

/** Medians of several measurements, taken in turn so that the machine's moods fall on all alike. */
export async function medians<Name extends string>(
  rounds: number,
  contenders: Record<Name, () => number | Promise<number>>,
  pause = 30,
): Promise<Record<Name, number>> {
  const entries = Object.entries<() => number | Promise<number>>(contenders).map(([name, measure]) => ({
    name,
    measure,
    times: [] as number[],
  }));
  for (let round = -2; round < rounds; round++) {
    for (const { measure, times } of entries) {
      await sleep(pause);
      const time = await measure();
      if (round >= 0) times.push(time);
    }
  }
  return Object.fromEntries(entries.map(({ name, times }) => [name, median(times)])) as Record<Name, number>;
}

export function residentMegabytes(pid: number): number {
  return Number(/VmRSS:\s*(\d+)/.exec(fs.readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]) / 1024;
}

/** Milliseconds of processor time that a process uses, over all its threads, while left alone. */
export async function cpuWhileIdle(pid: number, milliseconds: number): Promise<number> {
  const used = () =>
    fs
      .readdirSync(`/proc/${pid}/task`)
      .reduce(
        (total, task) => total + Number.parseInt(fs.readFileSync(`/proc/${pid}/task/${task}/schedstat`, 'utf8'), 10),
        0,
      );
  const before = used();
  await sleep(milliseconds);
  return (used() - before) / 1e6;
}

export const ms = (value: number): string => `${value < 20 ? value.toFixed(1) : Math.round(value)} ms`;
export const times = (value: number): string => `${value.toFixed(value < 10 ? 2 : 0)}×`;

/** Prints one row of a Markdown table. A missed target also sets the exit status. */
export function report(what: string, figure: string, target = '', isMet?: boolean): void {
  if (isMet === false) process.exitCode = 1;
  console.log(`| ${what} | ${figure} | ${target} | ${isMet === undefined ? '' : isMet ? 'met' : '**missed**'} |`);
}

export function heading(title: string): void {
  console.log(`\n## ${title}\n\n| | Measured | Target | |\n|---|---|---|---|`);
}

/** Reports a time beside the fastest of some peers. */
export function reportLead(what: string, time: number, peers: Record<string, number>, leadWanted?: number): void {
  const lead = Math.min(...Object.values(peers)) / time;
  const others = Object.entries(peers).map(([name, theirs]) => `${name} ${ms(theirs)}`);
  const figure = `${ms(time)} (${others.join(', ')}): ${times(lead)}`;
  if (leadWanted === undefined) report(what, figure);
  else report(what, figure, `${leadWanted}×`, lead >= leadWanted);
}
