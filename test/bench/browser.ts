import fs from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { build } from 'esbuild';
import { moduleOptions } from '../../scripts/bundle-options.mjs';
import { findProgram, ROOT, Sandbox } from '../support/sandbox.ts';
import { generateHistory, sourceText } from './generate.ts';
import { cpuWhileIdle, heading, median, medians, ms, quantile, report, residentMegabytes, times } from './measure.ts';
import { Pty } from './pty.ts';

const FRAME_END = '\x1b[?2026l';

export async function firstFrame(sandbox: Sandbox, command: readonly string[], wanted: string): Promise<number> {
  const pty = new Pty(sandbox, command);
  const time = (await pty.sees(wanted)) - pty.started;
  await pty.close();
  return time;
}

export async function emptyInkProgram(sandbox: Sandbox): Promise<string> {
  const outfile = join(sandbox.folder, 'empty.mjs');
  const contents =
    "import { render, Text } from 'ink'; import { createElement } from 'react'; render(createElement(Text, null, 'empty')); setTimeout(() => {}, 60000);";
  await build({ ...moduleOptions(ROOT), stdin: { contents, resolveDir: ROOT }, outfile });
  return outfile;
}

/** Keys at the pace of a held one. Each is timed until the frame that moves the selection. */
export async function keyLatencies(pty: Pty, wanted: string, keys = 600, rows = 200): Promise<number[]> {
  const found: number[] = [];
  for (let key = 0; key < keys; key++) {
    const time = await pty.latency(key % (1.5 * rows) < rows ? 'j' : 'k', wanted);
    found.push(time);
    await sleep(Math.max(0, 33 - time));
  }
  return found;
}

async function benchTig(commits: number): Promise<void> {
  if (!findProgram('tig')) return;
  const sandbox = new Sandbox();
  const commit = (index: number) => {
    const [message, text] = [`Turn ${index}`, `${sourceText(index % 48).slice(0, 3000)}${index}\n`];
    return `commit refs/heads/main\ncommitter B <b@example.com> ${1e9 + index} +0000\ndata ${message.length}\n${message}\nM 644 inline f${index % 48}.ts\ndata ${text.length}\n${text}\n`;
  };
  sandbox.exec('git', ['fast-import', '--quiet'], {
    input: Array.from({ length: commits }, (_, index) => commit(index)).join(''),
  });
  const { first } = await medians(5, { first: () => firstFrame(sandbox, ['tig'], `Turn ${commits - 1}`) });
  const pty = new Pty(sandbox, ['tig']);
  await pty.quiet(1000);
  pty.send('jjj\r');
  await pty.quiet();
  const found = await keyLatencies(pty, '\x1b[48d', 200);
  report(
    'For comparison, tig on 10,000 commits with its diff open',
    `key to frame ${ms(median(found))}, p99 ${ms(quantile(found, 0.99))}; first frame ${ms(first)}`,
  );
  await pty.close();
}

async function benchHugeFiles(): Promise<void> {
  const sandbox = new Sandbox();
  const long = (mark: string) =>
    Array.from({ length: 50_000 }, (_, line) => `const value${line} = compute(${line % 3 ? line : mark});\n`).join('');
  sandbox.writeAll({ 'long.ts': long('1'), 'min.js': 'var a=1;'.repeat(400_000) });
  const session = await sandbox.session();
  await session.turn('Rewrite the big files', () =>
    session.shell('generate', () => sandbox.writeAll({ 'long.ts': long('2'), 'min.js': 'var b=2;'.repeat(400_000) })),
  );
  const pty = new Pty(sandbox, ['rewind-tui']);
  await pty.sees('Rewrite the big');
  // Opening and closing the help draws a frame whatever the diff is doing.
  const found = [await pty.latency('\r', 'back')];
  for (const keys of ['', '', 'G', 'w', 'v', 'g', ']', '+', 'w', 'n']) {
    for (let repeat = 0; repeat < 5; repeat++)
      found.push(await pty.latency(`${repeat === 0 ? keys : 'j'}?`, 'Keys in the'), await pty.latency('?', 'hunk'));
  }
  report(
    'Slowest key while a 50,000-line and a 3 MB minified diff are read',
    ms(Math.max(...found)),
    'never blocked (under 100 ms)',
    Math.max(...found) < 100,
  );
  await pty.close();
}

export async function benchBrowser(): Promise<void> {
  heading('The browser');
  const [usual, long] = [new Sandbox(), new Sandbox()];
  const history = await generateHistory(usual, 10_000, 100e6);
  const longHistory = await generateHistory(long, 100_000, 0);
  const empty = await emptyInkProgram(usual);
  // The first browser in a home compiles the code that later ones load.
  for (const sandbox of [usual, long]) {
    const earlier = new Pty(sandbox, ['rewind-tui']);
    await earlier.sees('Turn ');
    await earlier.quiet(1500);
    await earlier.close();
  }
  const first = await medians(15, {
    empty: () => firstFrame(usual, ['node', empty], 'empty'),
    usual: () => firstFrame(usual, ['rewind-tui'], `Turn ${history.turns - 1}:`),
    preview: () => firstFrame(usual, ['rewind-tui'], 'is done.'),
    long: () => firstFrame(long, ['rewind-tui'], `Turn ${longHistory.turns - 1}:`),
  });
  for (const [size, time, limit] of [
    ['10,000', first.usual, 1.25],
    ['100,000', first.long, 1.5],
  ] as const) {
    report(
      `First frame, ${size} checkpoints`,
      `${ms(time)}: ${times(time / first.empty)}`,
      `${limit}× an empty Ink program (${ms(first.empty)})`,
      time <= limit * first.empty,
    );
  }

  const ratio = first.preview / first.usual;
  report(
    'First preview, 10,000 checkpoints',
    `${ms(first.preview)}: ${times(ratio)}`,
    '1.5× the first frame',
    ratio <= 1.5,
  );

  const pty = new Pty(usual, ['rewind-tui']);
  await pty.sees('is done.');
  await pty.quiet();
  const latencies = await keyLatencies(pty, '›');
  report('Key to frame, median', ms(median(latencies)), '16 ms', median(latencies) <= 16);
  report('Key to frame, p99', ms(quantile(latencies, 0.99)), '33 ms', quantile(latencies, 0.99) <= 33);

  let released = 0;
  for (let key = 0; key < 500; key++) released = await sleep(2).then(() => pty.send('j'));
  await pty.quiet();
  report(
    'Last frame after releasing a key held at 400 a second',
    ms(pty.lastOutput - released),
    'no queue (under 100 ms)',
    pty.lastOutput - released < 100,
  );

  await pty.latency('g', FRAME_END);
  const session = await usual.session('process', history.session);
  const delays: number[] = [];
  for (let turn = 0; turn < 20; turn++) {
    await pty.quiet(150);
    const seen = pty.sees(`Fresh ${turn}.`);
    const sent = performance.now();
    await session.prompt(`Fresh ${turn}.`);
    delays.push((await seen) - sent);
    await session.reply('Done.');
  }
  report(
    'From a hook starting to its row showing, slowest of 20',
    ms(Math.max(...delays)),
    '100 ms',
    Math.max(...delays) <= 100,
  );

  // Down the whole history, now and then into a diff or a conversation.
  const tour = `${'j'.repeat(14)}\rjjn]qcjjq l${'j'.repeat(4)}kkkkJK[]h`;
  for (let key = 0; key < 10_000; key++) await sleep(4, pty.send(tour[key % tour.length] as string));
  await pty.quiet(1000);
  const memory = residentMegabytes(pty.pid);
  report('Memory after 10,000 keys', `${memory.toFixed(0)} MB`, 'under 150 MB', memory < 150);
  await reportIdling(pty);
  await pty.close();
  fs.rmSync(history.transcript);
  await benchHugeFiles();
  await benchTig(10_000);
}

export async function reportIdling(pty: Pty): Promise<void> {
  await sleep(25_000);
  const drawn = pty.bytes;
  const cpu = await cpuWhileIdle(pty.pid, 5000);
  report(
    'In 5 idle seconds',
    `${pty.bytes - drawn} bytes drawn, ${ms(cpu)} of processor time`,
    'nothing drawn, no CPU (under 1 ms)',
    pty.bytes === drawn && cpu < 1,
  );
}
