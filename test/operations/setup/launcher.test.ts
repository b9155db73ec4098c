// The launcher under each shell that is somebody's /bin/sh. REWIND_TEST_SHELL adds one more, such as Apple's bash 3.2.
import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { printingHookCommand } from '../../../src/adapters/agents/hooks/hook-line.ts';
import { ScriptedSession } from '../../../src/apps/demo/scripted-session.ts';
import { endpointOf } from '../../../src/operations/index.ts';
import { installLauncher } from '../../../src/operations/setup/launcher.ts';
import { describeIf } from '../../support/needs.ts';
import { findProgram, killAndWait, type Result, ROOT, Sandbox } from '../../support/sandbox.ts';

const NAMES = process.platform === 'darwin' ? ['dash', 'zsh'] : ['dash', 'bash', 'zsh', 'busybox', 'mksh'];
const SHELLS = [
  ['/bin/sh', '/bin/sh'],
  ...NAMES.map((name) => [name, findProgram(name)]),
  ...(process.env.REWIND_TEST_SHELL ? [['REWIND_TEST_SHELL', process.env.REWIND_TEST_SHELL]] : []),
];

/** Called as `sh`, bash and zsh go into their POSIX modes. `nodeRuns` counts the hooks that were left to Node. */
async function underShell(shell: string) {
  const sandbox = new Sandbox({ name: "it's a $project" });
  sandbox.link('sh', shell);
  const spy = join(sandbox.folder, 'spy');
  sandbox.write(spy, `#!/bin/sh\nprintf x >>${spy}.ran\nexec '${process.execPath}' "$@"\n`, 0o755);
  installLauncher({ ...sandbox.host, node: spy });
  const { pid } = sandbox.json('start');
  const line = printingHookCommand('claude').replace('/bin/sh', 'sh');
  const results: Result[] = [];
  const fire = async (payload: object) => {
    results.push(await sandbox.start('sh', ['-c', line], { input: JSON.stringify(payload) }).done);
  };
  return {
    sandbox,
    results,
    pid: pid as number,
    session: await new ScriptedSession(sandbox.home, sandbox.project, fire).start(),
    nodeRuns: () => sandbox.read(`${spy}.ran`)?.length ?? 0,
    prompts: () => sandbox.checkpoints('prompt').map(({ prompt }) => prompt),
  };
}

for (const [name, shell] of SHELLS) {
  describeIf(shell !== undefined, `${name}`, `under ${name}`, () => {
    test('a turn reaches the recorder without Node, and a note comes back', async () => {
      const { sandbox, session, results, nodeRuns } = await underShell(shell as string);
      await session.turn('Write', () => session.write('a', 'a'));
      expect([sandbox.captured(), nodeRuns()]).toEqual([{ a: 'a' }, 0]);
      expect(results).toEqual(results.map(() => ({ status: 0, stdout: '', stderr: '' })));
      await session.turn('Write more', () => session.write('b', 'b'));
      sandbox.ok('back', '--yes');
      await session.prompt('Again');
      expect(JSON.parse(results.at(-1)?.stdout ?? '').systemMessage).toContain('rewound');
    });

    test('whatever goes wrong on the way, Node records the event once', async () => {
      const { sandbox, session, pid, nodeRuns, prompts } = await underShell(shell as string);
      const endpoint = endpointOf(sandbox.host, sandbox.project);
      // A file of the launcher's own name is in the way, so a redirection on `exec` fails.
      const entry = join(sandbox.home, '.local/share/rewind-tui/hook.sh');
      const original = sandbox.read(entry) as string;
      sandbox.write(entry, `: >'${endpoint}/'$$.request\n${original}`);
      await session.prompt('In the way');
      sandbox.write(entry, original);
      expect(nodeRuns()).toBe(1);

      // The same after the payload has been taken.
      sandbox.write(join(sandbox.bin, 'mkfifo'), '#!/bin/sh\nmkdir "$1"\n', 0o755);
      await session.prompt('No FIFO');
      fs.rmSync(join(sandbox.bin, 'mkfifo'));

      await killAndWait(pid);
      await session.prompt('No recorder');
      expect(prompts()).toEqual(['In the way', 'No FIFO', 'No recorder']);
    });
  });
}

test.each(['entry.sh', 'launcher.sh'])('%s has no `command exec`, after which bash 3.2 never exits', (name) => {
  expect(fs.readFileSync(join(ROOT, 'hooks', name), 'utf8')).not.toMatch(/\bcommand\s+(-\S+\s+)*exec\b/);
});
