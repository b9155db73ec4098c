// The overview, on a machine with many projects and agents.
import fs from 'node:fs';
import { addProject, runningSession } from '../support/fleet.ts';
import { Sandbox } from '../support/sandbox.ts';
import { emptyInkProgram, firstFrame, keyLatencies, reportIdling } from './browser.ts';
import { generateHistory } from './generate.ts';
import { heading, median, medians, ms, quantile, report, times } from './measure.ts';
import { Pty } from './pty.ts';

const [PROJECTS, RUNNING] = [50, 10];

export async function benchOverview(): Promise<void> {
  heading(`The overview: ${PROJECTS} projects, ${RUNNING} running agents, and 100,000 checkpoints in one project`);
  const sandbox = new Sandbox();
  const { session } = await generateHistory(sandbox, 100_000, 0);
  for (let index = 1; index < PROJECTS; index++) {
    const agent = await runningSession(sandbox, addProject(sandbox, `project${index}`));
    for (let turn = 0; turn < 5; turn++)
      await agent.turn(`Task ${turn} of project ${index}`, () =>
        agent.write(`file${turn}.ts`, `export const a = ${index};\n`),
      );
    if (index >= RUNNING) await agent.end();
  }
  await (await runningSession(sandbox, sandbox.project, session)).turn('The latest of a long history');
  fs.mkdirSync(`${sandbox.home}/elsewhere`);
  const command = ['env', '-C', `${sandbox.home}/elsewhere`, 'rewind-tui'];
  const empty = await emptyInkProgram(sandbox);

  const pty = new Pty(sandbox, command);
  await pty.sees(`${RUNNING} agents`);
  await pty.quiet(1500);
  const latencies = await keyLatencies(pty, '›', 108, 18);
  const slow = quantile(latencies, 0.99);
  report('Key to frame, median and p99', `${ms(median(latencies))}, ${ms(slow)}`, '16 ms', slow <= 16);
  await reportIdling(pty);
  await pty.close();

  const first = await medians(15, {
    empty: () => firstFrame(sandbox, ['env', 'node', empty], 'empty'),
    overview: () => firstFrame(sandbox, command, `${RUNNING} agents`),
  });
  const ratio = first.overview / first.empty;
  report(
    'First frame',
    `${ms(first.overview)}: ${times(ratio)}`,
    `1.5× an empty Ink program (${ms(first.empty)})`,
    ratio <= 1.5,
  );
}
