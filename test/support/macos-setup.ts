// Runs before each test file of the `macos` project. Every Node that a test or the product starts gets `as-macos.cjs`.
import fs from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll } from 'vitest';

const preload = fileURLToPath(new URL('as-macos.cjs', import.meta.url));
const realNode = process.execPath;
const folder = fs.mkdtempSync('/tmp/rewind-macos-');
const [node, script] = [join(folder, 'node'), join(folder, 'preload.cjs')];

// The launcher and background jobs drop NODE_OPTIONS, so it is set again by the program that they know as Node.
fs.writeFileSync(node, `#!/bin/sh\nNODE_OPTIONS='--require ${script}' exec '${realNode}' "$@"\n`, { mode: 0o755 });
fs.writeFileSync(script, `${fs.readFileSync(preload, 'utf8')}\nprocess.execPath = ${JSON.stringify(node)};\n`);
fs.chmodSync(folder, 0o755);
await import(/* @vite-ignore */ script);

afterAll(() => {
  process.execPath = realNode;
  fs.rmSync(folder, { recursive: true });
});
