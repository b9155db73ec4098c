// A throwaway project whose history is played through the real hooks and the real executor, in a home of its own.

import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { userConfigFile } from '../../base/config/load.ts';
import { MINUTE, SECOND } from '../../base/durations.ts';
import type { Host } from '../../base/host.ts';
import { writeState } from '../../base/saved-state.ts';
import { HOOK_LIMIT, handleHook, type JsonObject, keyOf, Project } from '../../operations/index.ts';
import { ScriptedSession } from './scripted-session.ts';
import { FAILED_TESTS, LIMITER, PASSED_TESTS, REDIS_CLIENT, REDIS_SESSIONS, SHOP_FILES, TOKENS } from './shop-files.ts';

const LOGGING = 'app.use((req, _, next) => next(console.log(req.url, req.body)));\n';
const SHARED_WITH_DEMO = /^(PATH|TERM|COLORTERM|NO_COLOR|PAGER|LANG|LC_\w+|NODE_V8_COVERAGE)$/;

/** A host that can reach nothing of the user's: another home, and none of the variables that lead out of it. */
export function demoHost(host: Host, folder: string): Host {
  const home = fs.realpathSync(folder);
  const env = Object.fromEntries(Object.entries(host.env).filter(([name]) => SHARED_WITH_DEMO.test(name)));
  return { ...host, home, cwd: join(home, 'shop'), env: { ...env, HOME: home } };
}

function change(file: string, before: string, after: string): void {
  fs.writeFileSync(file, fs.readFileSync(file, 'utf8').replace(before, after));
}

/** A review that keeps everything else. */
async function rejectFile(project: Project, path: string, comment: string): Promise<void> {
  const reviews = await project.reviews();
  const hunks = (await reviews.read()).files.flatMap((file) => file.hunks);
  project.mark(
    hunks.map((hunk) => ({
      ...keyOf(hunk),
      ...(hunk.path === path ? { verdict: 'rejected', comment } : { verdict: 'kept' }),
    })),
  );
  const review = await reviews.read();
  await project.execute(project.plan(reviews.request(review)));
  await reviews.settle(review);
}

export async function playDemo(base: Host): Promise<void> {
  let minutesAgo = 58;
  let seconds = 0;
  const host = { ...base, now: () => base.now() - minutesAgo * MINUTE + seconds * SECOND };
  const later = (minutes: number) => {
    [minutesAgo, seconds] = [minutes, 0];
  };
  const fire = (payload: JsonObject) => {
    seconds += 8;
    const readPayload = () => Buffer.from(JSON.stringify(payload));
    return handleHook(host, { agent: 'claude', caller: 0, deadline: host.now() + HOOK_LIMIT, readPayload });
  };
  const at = (path: string) => join(host.cwd, path);
  const install = (session: ScriptedSession, name: string, version: string) =>
    session.shell(`npm install ${name}`, () => {
      change(at('package.json'), '"dependencies": {\n', `"dependencies": {\n    "${name}": "^${version}",\n`);
      return 'added 1 package in 2s';
    });

  for (const [path, content] of Object.entries(SHOP_FILES)) {
    fs.mkdirSync(dirname(at(path)), { recursive: true });
    fs.writeFileSync(at(path), content);
  }
  // A background job could outlive the demo, and write in its folder as that is removed.
  writeState(userConfigFile(host), { history: { enabled: false } });
  const project = Project.openOrCreate(host);
  await project.save({ message: 'First snapshot' });
  const first = await new ScriptedSession(host.home, host.cwd, fire).start();

  await first.turn(
    'How are sessions stored at the moment?',
    undefined,
    'In a Map in src/auth/sessions.ts, so every restart signs everyone out, and two servers cannot share them.',
  );
  later(47);
  const paginate = async () => {
    await first.edit(
      'src/products.ts',
      '  const products = await db.products.all();',
      '  const page = Number(req.query.page ?? 1);\n  const products = await db.products.page(page, 20);',
    );
    await first.edit('src/products.ts', 'res.json(products)', 'res.json({ page, products })');
    await first.edit('src/server.ts', "app.post('/login', login);\n", `app.post('/login', login);\n${LOGGING}`);
  };
  await first.turn(
    'Paginate the product list',
    paginate,
    '/products now takes ?page= and returns 20 products at a time.',
  );
  later(33);
  const moveToRedis = async () => {
    first.say('I will add a Redis client, then store each session under its own key.');
    await install(first, 'ioredis', '5.6.1');
    await first.write('src/redis.ts', REDIS_CLIENT);
    await first.write('src/auth/sessions.ts', REDIS_SESSIONS);
    await first.edit('src/auth/login.ts', '= createSession(', '= await createSession(');
    await first.edit('.env', 'change-me\n', 'change-me\nREDIS_URL=redis://localhost\n');
  };
  await first.turn(
    'Move sessions to Redis',
    moveToRedis,
    'Sessions now live in Redis and expire after a week. Set REDIS_URL in production.',
  );
  later(25);
  await rejectFile(project, 'src/server.ts', 'Do not log request bodies: they have passwords in them');
  await project.pin('works', (await project.resolve('HEAD')).id);
  later(16);
  const tryTokens = async () => {
    await install(first, 'jsonwebtoken', '9.0.2');
    await first.write('src/auth/tokens.ts', TOKENS);
    await first.shell('rm src/auth/sessions.ts', () => fs.rmSync(at('src/auth/sessions.ts')));
    await first.edit('src/auth/login.ts', 'await createSession(user.id)', 'signToken(user.id)');
  };
  await first.turn(
    'Try JWT instead',
    tryTokens,
    'Login now issues a signed token. Note that tokens cannot be revoked before they expire.',
  );
  later(12);
  const target = project.nthLastPrompt(project.conversation(first.id), 1).target.id;
  const { conversation } = await project.execute(project.plan({ kind: 'restore', target }));
  const second = await new ScriptedSession(host.home, host.cwd, fire, conversation?.session ?? undefined).start();
  change(at('README.md'), '`npm start`.\n', '`npm start`.\n\nIt needs Redis 7 or later.\n');
  later(4);
  const limit = async () => {
    second.say('A limiter backed by Redis will hold across servers.');
    await install(second, 'rate-limiter-flexible', '7.1.1');
    await second.write('src/auth/limiter.ts', LIMITER);
    await second.edit(
      'src/auth/login.ts',
      'import { createSession }',
      "import { allow } from './limiter.ts';\nimport { createSession }",
    );
    await second.edit(
      'src/auth/login.ts',
      '  const user =',
      "  if (!(await allow(req.ip))) {\n    return res.status(429).json({ error: 'Too many attempts' });\n  }\n  const user =",
    );
    await second.edit('src/auth/login.ts', '{ httpOnly: true }', '{ httpOnly: true, secure: true }');
    await second.run('npm test', 1, FAILED_TESTS);
    second.say('The tests share one address, so the sixth login is refused. I will reset the limiter between them.');
    await second.edit('src/auth/limiter.ts', 'const limiter', 'export const limiter');
    await second.edit(
      'test/login.test.ts',
      "test('a wrong",
      "beforeEach(() => limiter.delete('127.0.0.1'));\n\ntest('a wrong",
    );
    await second.run('npm test', 0, PASSED_TESTS);
  };
  await second.turn(
    'Add rate limiting to the login route',
    limit,
    'The handler now allows **five attempts a minute** for each address, and answers `429` after that. All 12 tests pass.',
  );
}
