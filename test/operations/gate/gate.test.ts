// What each way out does with a credential, and with a file that has been private.
import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ScriptedSession } from '../../../src/apps/demo/scripted-session.ts';
import { KNOWN_FORMS, privateKey } from '../../support/credentials.ts';
import { seededRandom } from '../../support/effort.ts';
import { connect } from '../../support/mcp.ts';
import { Sandbox } from '../../support/sandbox.ts';
import { agentRuns, projectWith, sh } from '../../support/shell.ts';

const TOKEN = KNOWN_FORMS[0](seededRandom());

async function stage(files: Record<string, string | Buffer> = {}) {
  const sandbox = projectWith(files);
  const remote = join(sandbox.home, 'remote.git');
  sh(sandbox, `git init -q --bare ${remote}; git remote add origin ${remote}`);
  sh(sandbox, 'git config user.name Test; git config user.email test@example.com');
  sandbox.configure({ sync: { origin: 'laptop' } });
  const objectsOf = (folder: string) =>
    sandbox.git(`--git-dir=${folder}`, 'cat-file', '--batch-all-objects', '--batch');
  const session = await sandbox.session();
  return { sandbox, remote, session, sent: () => objectsOf(remote), published: () => objectsOf(sandbox.path('.git')) };
}

test('sync withholds only the version with a credential, and a restore elsewhere leaves that file alone', async () => {
  const { sandbox, remote, session, sent } = await stage({ '.env': 'DB_PASSWORD=tr0ub4dor\n' });
  await session.turn('Connect', () => session.write('db.js', 'connect("tr0ub4dor")\n'));
  const leaky = sandbox.save();
  await session.turn('Use the setting', () => session.write('db.js', 'connect(process.env.DB_PASSWORD)\n'));
  expect(sandbox.run('sync').stderr).toContain('hold a credential were not sent: db.js');
  expect(sent()).not.toContain('tr0ub4dor');

  const desktop = new Sandbox();
  desktop.ok('sync', remote);
  desktop.ok('restore', 'laptop/main', '--yes');
  desktop.ok('restore', leaky, '--yes');
  expect(desktop.read('db.js')).toBe('connect(process.env.DB_PASSWORD)\n');
});

test.each([
  ['recorded', 'code/app', 'api', '.env'],
  ['beside this one', 'code/app', 'code/api', '.env'],
  ['beside this one in the home', 'app', 'api', '.env'],
  ['beside this one, in a part of it', 'code/app', 'code/api', 'apps/web/.env.local'],
])('a value from the .env of a project that is %s stays in', async (kind, here, there, file) => {
  const sandbox = new Sandbox();
  const value = 'Vb72mQx0PaL4kd81ZzRw';
  const [app, api] = [here, there].map((name) => join(sandbox.home, name));
  for (const folder of [app, api]) sandbox.git('init', '--quiet', folder);
  sandbox.write(`${api}/${file}`, `ADMIN_TOKEN=${value}\n`);
  if (kind === 'recorded') sandbox.ok('save', '-C', api);
  sandbox.git('-C', app, 'commit', '--allow-empty', '--quiet', '-m', 'First');
  const session = await new ScriptedSession(sandbox.home, app, (payload) => sandbox.fire(payload)).start();
  await session.turn('Call the API', () => session.write('k.js', `send('${value}');\n`));
  expect(sandbox.ok('export', '-C', app)).toContain("send('[hidden]')");
  expect(sandbox.refusal('publish', '-C', app)).toContain('k.js holds a credential');
});

test.each([
  ['Xk7$mQ2vLp9', 'Xk7$$mQ2vLp9'],
  ['Xk7$mQ2vLp9', 'Xk7\\$mQ2vLp9'],
  ['Xk7$$mQ2vLp9', 'Xk7$mQ2vLp9'],
  ['Jq4&nB8wZ2e', 'Jq4&amp;nB8wZ2e'],
  ['Jq4&nB8w!2e', 'Jq4%26nB8w%212e'],
  ['Hv5tY9\\kD3p', 'Hv5tY9\\\\kD3p'],
])('the password %s stays in when it is written %s', async (password, written) => {
  const { sandbox, session } = await stage({ '.env': `DB_PASSWORD='${password}'\n` });
  await session.turn('Configure', () => session.write('db.txt', `use ${written} here\n`));
  expect(sandbox.ok('export')).toContain('+use [hidden] here');
  expect(sandbox.refusal('publish')).toContain('db.txt holds a credential');
});

test('publish refuses, names the turn, writes nothing of the file, and its way on works', async () => {
  const { sandbox, session, published } = await stage();
  await session.turn('Call the API', () => session.write('api.js', `const token = '${TOKEN}';\n`));
  expect(sandbox.refusal('publish')).toMatch(/api\.js holds a credential after the turn "Call the API".*--compact/s);
  sandbox.write('api.js', 'const token = process.env.TOKEN;\n');
  sandbox.save();
  sandbox.ok('publish', '--compact');
  expect(sandbox.git('show', 'rewind/main:api.js')).toContain('process.env.TOKEN');
  expect(published()).not.toContain(TOKEN);
});

test("a text in the user's own commit is no credential, but one in the agent's is", async () => {
  const { sandbox, session } = await stage();
  await agentRuns(sandbox, session, `echo ${TOKEN} > fixture; git add fixture; git commit -qm Fixture`);
  expect(sandbox.ok('export')).not.toContain(TOKEN);
  sh(sandbox, 'git commit -q --amend -m Mine');
  await session.turn(`Test with ${TOKEN}`, () => session.write('test.js', `check('${TOKEN}')\n`));
  sandbox.ok('publish');
  expect(sandbox.git('show', 'rewind/main')).toContain(`+check('${TOKEN}')`);
});

test.each([
  ['git add -f .env; git commit -qm Wip', 'the private file .env'],
  ['git add -f .env; git commit -qm Wip; git rm -q --cached .env; git commit -qm Oops', 'the private file .env'],
  ['echo "k = tr0ub4dor" > k.js; git add k.js; git commit -qm Wip; git rm -q k.js', 'a credential on line 1 of k.js'],
  ['git commit -q --allow-empty -m "Wip" -m "Use tr0ub4dor"', 'a credential in its message'],
])("publish does not go on from an agent's commit with a secret: %s", async (command, secret) => {
  const { sandbox, session } = await stage({ '.env': 'DB_PASSWORD=tr0ub4dor\n' });
  await agentRuns(sandbox, session, command);
  await session.turn('Go on', () => session.write('more.js', 'more\n'));
  expect(sandbox.refusal('publish').replace(/\s+/g, ' ')).toContain(`"Wip", which holds ${secret}.`);
  expect(sandbox.git('branch', '--list', 'rewind/*')).toBe('');
  sh(sandbox, 'git commit -q --allow-empty -m Mine');
  await session.turn('And on', () => session.write('last.js', 'last\n'));
  expect(sandbox.refusal('publish').replace(/\s+/g, ' ')).toContain(`"Wip", which holds ${secret}.`);
  sh(sandbox, 'git push -q origin HEAD');
  sandbox.ok('publish');
});

test("a commit of yours on top does not release an agent's copy of a private file, nor withhold your own fixture", async () => {
  const { sandbox, session } = await stage({ '.env': 'DB_PASSWORD=tr0ub4dor\n', fixture: `${TOKEN}\n` });
  sh(sandbox, 'git add fixture; git commit -qm Fixture');
  await agentRuns(sandbox, session, 'cp .env .env.bak; echo more >> fixture');
  await agentRuns(sandbox, session, 'git add -A; git commit -qm Config');
  sh(sandbox, 'echo mine > mine; git add mine; git commit -qm Mine');
  const exported = sandbox.ok('export');
  expect([exported.includes('tr0ub4dor'), exported.includes(TOKEN)]).toEqual([false, true]);
});

test("your squash of an agent's branch does not reveal a value of .env until you push it", async () => {
  const { sandbox, session } = await stage({ '.env': 'DB_PASSWORD=tr0ub4dor\n' });
  sh(sandbox, 'git push -q origin HEAD');
  await agentRuns(sandbox, session, 'git switch -qc work; echo "k = tr0ub4dor" > k.js; git add k.js; git commit -qm K');
  sh(sandbox, 'git switch -q -; git merge -q --squash work; git commit -qm Squashed');
  expect(sandbox.ok('export')).not.toContain('tr0ub4dor');
  sh(sandbox, 'git push -q origin HEAD');
  expect(sandbox.ok('export')).toContain('+k = tr0ub4dor');
});

test("a credential leaves neither in a file's name nor in the state of the work", async () => {
  const { sandbox, session, sent } = await stage({ '.env': 'DB_PASSWORD=tr0ub4dor\n' });
  await session.turn('Fetch it with tr0ub4dor', () => session.write('data?key=tr0ub4dor', 'rows\n'));
  expect(sandbox.run('sync').stderr).toContain('were not sent: data?key=');
  expect(sent()).not.toContain('tr0ub4dor');
  expect(sandbox.refusal('publish')).toContain('The name data?key=tr0ub4dor holds a credential');
  expect(sandbox.ok('show', '--level', 'context')).toContain('Fetch it with [hidden]');
});

test('a synced transcript lacks the lines of a private file, however they got there', async () => {
  const notes =
    '# Plan\n- Sell the firm in March\n会社を三月に売却する予定であることは秘密です\nA line that the project has too\n';
  const { sandbox, session, sent } = await stage({
    'notes/plan.md': notes,
    'b.txt': 'A line that the project has too\n',
  });
  sh(sandbox, 'git add b.txt; git commit -qm Mine');
  await session.turn('Look round', async () => {
    const attachment = { type: 'edited_text_file', filename: sandbox.path('notes/plan.md'), snippet: `1\t${notes}` };
    fs.appendFileSync(session.transcript, `${JSON.stringify({ type: 'attachment', uuid: 'a', attachment })}\n`);
    await session.run('cd notes && cat plan.md', 0, notes);
    await session.run('./print-as-json', 0, JSON.stringify('Plan\nSell the firm in March'));
    await session.run('./print-last', 0, '本日会社を三月に売却する予定であることは秘密です');
    await session.run('cat b.txt', 0, 'So: A line that the project has too');
    await session.shell('echo "Fire Bob" >> notes/plan.md', () => sandbox.write('notes/plan.md', 'Fire Bob\n'));
    await session.run('echo started > debug.log', 0, '');
  });
  sandbox.ok('sync', '--with-conversation', '--yes');
  expect(sent() + sandbox.ok('export')).not.toMatch(/Sell the firm|会社|Fire Bob/);
  for (const kept of ['So: A line that', 'echo started']) expect(sent()).toContain(kept);
});

test('a file stays private through a rewind of its rule and a clean-up, until it is added to git', async () => {
  const { sandbox, session, sent, published } = await stage();
  const start = sandbox.save();
  await session.turn('Ignore it', () => session.write('.gitignore', 'diary.txt\n'));
  sandbox.write('diary.txt', 'dear diary\n');
  sandbox.ok('restore', start, '--yes', '--', '.gitignore');
  await session.turn('Go on', () => session.write('a.txt', 'b\n'));
  sandbox.configure({ retention: { days: 0, checkpoints: 1, alwaysDays: 0, safetyDays: 0 } });
  sandbox.ok('gc');
  for (const command of ['sync', 'publish'])
    expect(sandbox.run(command).stderr).toMatch(/add it to git yourself: diary\.txt/);
  expect(sent() + published()).not.toContain('dear diary');

  sandbox.git('add', 'diary.txt');
  sandbox.save();
  sandbox.ok('sync');
  expect(sent()).toContain('dear diary');
});

test('the values of a barred file, and of a .env that nobody has ignored, are known too', async () => {
  const { sandbox, session, sent } = await stage({ '.rewindignore': '.env\n', '.env': 'A_KEY=b4rred-value\n' });
  await agentRuns(sandbox, session, 'cp .env copy; mkdir api; echo B_KEY=n3ver-ignored > api/prod.env');
  expect(sandbox.json('sync', '--with-conversation', '--yes').withheld).toEqual(['api/prod.env', 'copy']);
  expect(sent()).not.toMatch(/b4rred|n3ver/);
});

test('the middle of a key shows in no diff or blame, and a token that a row cuts short in no list', async () => {
  const { sandbox, session } = await stage();
  const { text, lines } = privateKey(seededRandom());
  await session.turn(`${'word '.repeat(18)}${TOKEN}`, () => session.write('deploy.js', text));
  const before = sandbox.save();
  await session.turn('Edit', () => session.edit('deploy.js', lines[6], `${lines[6]} // here`));
  const { call } = await connect(sandbox);
  const replies = [
    await call('diff', { from: before }),
    await call('blame', { path: 'deploy.js', from: 5, to: 7 }),
    await call('list'),
  ];
  expect(replies.filter((reply) => !reply.includes('[hidden]'))).toEqual([]);
  expect([...lines, TOKEN.slice(0, 16)].filter((part) => replies.join().includes(part))).toEqual([]);
});

test('a synced transcript lacks what was read from a private file, and the thinking after its first change', async () => {
  const { sandbox, session, sent } = await stage({ 'notes/plan.md': 'Sell the firm in March\n' });
  const think = (thinking: string) => {
    const message = { role: 'assistant', content: [{ type: 'thinking', thinking, signature: 's' }] };
    fs.appendFileSync(session.transcript, `${JSON.stringify({ type: 'assistant', uuid: thinking, message })}\n`);
  };
  await session.turn('Look round', async () => {
    think('first-thought');
    await session.run('cat a.txt', 0, 'an ordinary output');
    await session.call('Read', { file_path: sandbox.path('notes/plan.md') }, () => '1\tSell the firm in March');
    await session.run('head notes/plan.md', 0, 'Sell the firm in March');
    think('second-thought');
  });
  sandbox.ok('sync', '--with-conversation', '--yes');
  expect(sent().match(/first-thought"|an ordinary output|Sell the firm|"thinking":"second/g)).toEqual(
    expect.arrayContaining(['first-thought"', 'an ordinary output']),
  );
  expect(sent()).not.toMatch(/Sell the firm|"thinking":"second/);
});

test('a template that the agent has written, or has emptied of its values, is published', async () => {
  const { sandbox, session } = await stage({ 'api/.env': 'HOST=db.internal.corp\n' });
  await agentRuns(
    sandbox,
    session,
    "cp api/.env api/.env.example && sed -i.bak 's/=.*/=/' api/.env.example; rm api/*.bak api/.*.bak || :",
  );
  await session.turn('Set up', async () => {
    for (const name of ['.env', '.env.example']) await session.write(name, 'PORT=3000\nHOST=localhost\n');
  });
  sandbox.ok('publish');
  expect(sandbox.git('ls-tree', '-r', '--name-only', 'rewind/main').match(/.*example/g)).toEqual([
    '.env.example',
    'api/.env.example',
  ]);
});

test('a template that a command has copied from a .env stays here, also if the agent had edited that', async () => {
  const { sandbox, session } = await stage({ '.env': 'DB_HOST=inner.example\n' });
  await session.turn('Port', () => session.write('.env', 'DB_HOST=inner.example\nPORT=3000\n'));
  await agentRuns(sandbox, session, 'echo b > a.txt; cp .env .env.example');
  sandbox.ok('publish');
  expect(sandbox.git('log', '--patch', 'rewind/main') + sandbox.ok('export')).not.toContain('inner.example');
});

test('what the user has deleted from a remote is sent again only when they ask', async () => {
  const { sandbox, remote } = await stage();
  sandbox.save();
  sandbox.ok('sync');
  const refs = () => sandbox.git('ls-remote', remote);
  sandbox.git(`--git-dir=${remote}`, 'update-ref', '-d', 'refs/rewind-tui/laptop');
  for (const _twice of [1, 2])
    expect([sandbox.refusal('sync', '--yes'), refs()]).toEqual([expect.stringContaining('--resend'), '']);
  sandbox.ok('sync', '--resend');
  expect(refs()).toContain('refs/rewind-tui/laptop');
  sandbox.ok('sync');
});

test.each([
  'sed -i.bak s/March/May/ notes/plan.md; mv notes/plan.md.bak plan.bak',
  'mv notes old-notes',
  'cp notes/plan.md copy.md; echo more >>copy.md',
  'cp notes/plan.md . && echo more >>plan.md',
  'cat notes/plan.md a.txt > both.md',
  'cp notes/plan.md .env.example',
  'git add -f notes',
  'echo > .gitignore; git add -A',
  "cat > notes/new.md <<'EOF'\nSell the firm in March, he said\nEOF",
])('a private file stays here after the agent has run: %s', async (command) => {
  const { sandbox, session, sent } = await stage({ 'notes/plan.md': 'Sell the firm in March\n' });
  await agentRuns(sandbox, session, `echo b > a.txt; ${command}`);
  sandbox.ok('sync', '--with-conversation', '--yes');
  sandbox.ok('publish');
  expect(sent() + sandbox.git('log', '--patch', 'rewind/main') + sandbox.ok('export')).not.toContain('Sell the firm');
});

test.each([
  ['forgotten', 'echo A_KEY=l0ng-gone > .env; rewind-tui save; rm .env; rewind-tui forget .env --yes'],
  ['behind a link', 'echo A_KEY=l0ng-gone > ../shared.env; ln -s ../shared.env .env'],
  ['in a barred folder', 'echo notes/ > .rewindignore; mkdir notes; echo A_KEY=l0ng-gone > notes/prod.env'],
  ['not ignored', 'mkdir api; echo A_KEY=l0ng-gone > api/prod.env'],
])('a value is known from a file that is %s', async (_name, preparation) => {
  const { sandbox, session } = await stage();
  sh(sandbox, preparation);
  await session.turn('Try l0ng-gone');
  expect(sandbox.ok('export')).toContain('> Try [hidden]');
});

test('a lost object of the last checkpoint stops neither the next one nor the gate', async () => {
  const { sandbox, session } = await stage({ '.env': 'A_KEY=f1rst-value\n' });
  await session.turn('Try f1rst-value');
  sandbox.write('.env', 'A_KEY=s3cond-value\n');
  sandbox.save();
  sandbox.ok('export');
  const { extra } = sandbox.checkpoints().at(-1);
  fs.rmSync(join(sandbox.store.folder, 'objects', extra.slice(0, 2), extra.slice(2)));
  await session.turn('Try s3cond-value');
  expect(sandbox.ok('export').match(/> Try .*/g)).toEqual(['> Try [hidden]', '> Try [hidden]']);
});
