// Runs before every test file. The product edits agents' settings and signals processes, so no test may see the real
// home, an agent's variables or the user's tmux, even by mistake.
import fs from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach } from 'vitest';
import { disposeSandboxes } from './sandbox.ts';

const KEPT = /^(PATH|CI|NODE_ENV|NODE_V8_COVERAGE|VITEST.*|REWIND_TEST_\w+)$/;

for (const name of Object.keys(process.env)) if (!KEPT.test(name)) delete process.env[name];
const home = fs.mkdtempSync('/tmp/rewind-nobody-');
Object.assign(process.env, { HOME: home, TMUX_TMPDIR: join(home, 'no-tmux'), LANG: 'C.UTF-8' });
process.umask(0o022);

afterEach(disposeSandboxes);
afterAll(() => {
  const strays = fs.readdirSync(home);
  fs.rmSync(home, { recursive: true });
  if (strays.length > 0) throw new Error(`A test wrote outside its sandbox: ${strays.join(', ')}`);
});
