#!/usr/bin/env node
import { fileURLToPath } from 'node:url';
import { reportFailure } from '../cli/failure.ts';
import { realHost } from './real-host.ts';

const host = realHost(fileURLToPath(import.meta.url));
const args = process.argv.slice(2);

try {
  // The bare command is the browser, which then need not wait for the other commands to load.
  if (args.length === 0 && process.stdin.isTTY && process.stdout.isTTY)
    await (await import('../tui/run.tsx')).runBrowser(host);
  else await (await import('../cli/program.ts')).runProgram(host, args);
} catch (error) {
  reportFailure(error);
}
