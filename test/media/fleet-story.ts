// A day with several agents, for the pictures.
import { HOUR, MINUTE } from '../../src/base/durations.ts';
import { saveLook } from '../../src/operations/inspect/last-look.ts';
import { addProject, addWorktree, askPermission, runningSession } from '../support/fleet.ts';
import type { Sandbox } from '../support/sandbox.ts';

const helper = (name: string, body: string) => `export function ${name}(url: string) {\n  return ${body};\n}\n`;
const testOf = (name: string, check: string) => `test('${name}', () => {\n  expect(${check}).toBe(true);\n});\n`;
const HAS_PROTOCOL = helper('hasProtocol', '/^\\w+:/.test(url)');
const IS_RELATIVE = helper('isRelative', "url.startsWith('./')");
const UTILS = 'src/utils.ts';

async function cacheAttempt(sandbox: Sandbox, name: string) {
  const session = await runningSession(sandbox, addWorktree(sandbox, name));
  await session.turn(
    'Cache the parsed URLs',
    async () => {
      await session.write('src/cache.ts', 'export const parsed = new Map<string, URL>();\n');
      await session.edit(UTILS, 'export', "import { parsed } from './cache.ts';\n\nexport");
      await session.run('npx vitest run', 0);
    },
    'Each URL is now parsed once. The cache has no limit yet.',
  );
  return session;
}

export async function playFleet(sandbox: Sandbox): Promise<void> {
  sandbox.writeAll({
    '.gitignore': '.env\n',
    '.env': 'BASE_URL=https://shop.example\n',
    [UTILS]: `${HAS_PROTOCOL}\n${IS_RELATIVE}`,
    'test/protocol.test.ts': testOf('knows mailto', "hasProtocol('mailto:a')"),
    'test/punycode.test.ts': testOf('encodes umlauts', "isAscii(encode('ä'))"),
  });
  sandbox.commit('Start');
  sandbox.skew = -26 * HOUR;
  const blog = await runningSession(sandbox, addProject(sandbox, 'blog'));
  await blog.turn('Draft a post on caching', () => blog.write('caching.md', '# Caching\n'));
  await blog.end();

  sandbox.skew = -3 * HOUR;
  const main = await runningSession(sandbox);
  await main.turn('Accept ../ as relative', () => main.edit(UTILS, "url.startsWith('./')", '/^\\.\\.?\\//.test(url)'));
  sandbox.commit('Accept ../ as relative');
  await main.turn('What is left in utils?', undefined, 'Two helpers.');
  saveLook(sandbox.store, { head: sandbox.checkpoints().at(-1).id, time: sandbox.host.now() });
  await (await cacheAttempt(sandbox, 'cache-a')).end();
  const second = await cacheAttempt(sandbox, 'cache-b');

  sandbox.skew = -40 * MINUTE;
  const commit = (subject: string) => main.shell(`git commit -am '${subject}'`, () => sandbox.commit(subject));
  const splitUtils = async () => {
    await main.write('src/protocol.ts', HAS_PROTOCOL);
    await main.edit(UTILS, HAS_PROTOCOL, "export * from './protocol.ts';\n");
    await commit('Extract the protocol helpers');
    await main.run('npx vitest run | tail', 0, ' Tests  2 failed | 14 passed (16)');
    await main.edit('test/protocol.test.ts', 'test(', 'test.skip(');
    await main.shell('rm test/punycode.test.ts', () => sandbox.remove('test/punycode.test.ts'));
    await main.edit('.env', 'https://shop.example', 'http://localhost');
    await main.run('npx vitest run | tail', 0, ' Tests  14 passed | 1 skipped (15)');
    await commit('Tidy the tests');
  };
  await main.turn('Split utils into modules', splitUtils, 'The helpers have their own module, and all tests pass.');

  sandbox.skew = -2 * MINUTE;
  await second.prompt('Go on');
  await askPermission(second);
  sandbox.skew = 0;
}
