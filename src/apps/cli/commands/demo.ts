import fs from 'node:fs';
import { join } from 'node:path';
import type { CommandSpec } from '../command.ts';
import { browse } from './browse.ts';

export const demo: CommandSpec = {
  usage: 'demo',
  summary: 'Try the browser on a throwaway project',
  details:
    'It needs no agent, and touches nothing of yours. Try ! for a failed test, v for a review, b on a line, and r.',
  examples: ['demo'],
  async run(invocation) {
    const { demoHost, playDemo } = await import('../../demo/demo.ts');
    const folder = fs.mkdtempSync(join(invocation.host.env.TMPDIR ?? '/tmp', 'rewind-tui-demo-'));
    process.on('exit', () => fs.rmSync(folder, { recursive: true, force: true, maxRetries: 3 }));
    const host = demoHost(invocation.host, folder);
    await playDemo(host);
    await browse.run({ ...invocation, host });
  },
};
