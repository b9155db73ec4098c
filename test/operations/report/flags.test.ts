// What a turn's report flags, and what it must leave alone.
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { testsIn } from '../../../src/model/test-files.ts';
import { resultPrintedIn } from '../../../src/model/test-summaries.ts';
import { runningSession } from '../../support/fleet.ts';
import { openScreen } from '../../support/screen.tsx';
import { sh } from '../../support/shell.ts';
import { Stage } from '../../support/stage.ts';

const flagsOf = (stage: Stage, prompt = 'Work') =>
  stage.json('show', stage.idOf(prompt)).flags.map(({ kind, path }) => [kind, path].join(' ').trim());

async function projectWith(files: Record<string, string>) {
  const stage = new Stage();
  stage.writeAll(files);
  stage.commit();
  return { stage, session: await stage.begin() };
}

describe('ways of turning a test off', () => {
  const js = (head: string, body = '') => `${head}('adds', () => {\n  ${body}\n  check(1);\n});\n`;
  const python = (above: string, body = '') => `${above}\ndef test_adds():\n    ${body}\n    assert 1\n`;
  const go = (above: string, body = '') => `${above}\nfunc TestAdds(t *testing.T) {\n\t${body}\n\tcheck(1)\n}\n`;
  const rust = (above: string) => `#[test]\n${above}\nfn adds() {\n    assert!(true);\n}\n`;
  const java = (above: string, own = '') =>
    `${above}\nclass A {\n  ${own}\n  @Test\n  void adds() {\n    check();\n  }\n}\n`;
  const ruby = (head: string, body = '') => `${head} do\n  ${body}\n  check 1\nend\n`;

  test.each([
    ['a.test.ts', js('test'), js('test.skip')],
    ['a.test.ts', js('it'), js('xit')],
    ['a.test.ts', js('it'), js('it', 'this.skip();')],
    ['a.test.ts', js('it'), `describe.skip('all', () => {\n${js('it').replace(/^/gm, '  ')}});\n`],
    ['a.test.ts', js('it'), `${js('it')}it.only('other', () => {});\n`],
    ['test_a.py', python(''), python('@pytest.mark.skip(\n    reason="slow",\n)')],
    ['test_a.py', python(''), python('', 'pytest.skip("later")')],
    ['test_a.py', python(''), python('pytestmark = pytest.mark.skip')],
    ['a_test.go', go(''), go('', 't.Skip("flaky")')],
    ['a_test.go', go(''), go('//go:build ignore')],
    ['src/lib.rs', rust(''), rust('#[ignore]')],
    ['ATest.java', java(''), java('', '@Disabled("flaky")')],
    ['ATest.java', java(''), java('@Ignore')],
    ['a_spec.rb', ruby("it 'adds'"), ruby("xit 'adds'")],
    ['a_spec.rb', ruby("it 'adds'"), ruby("it 'adds', skip: true")],
    ['a_test.rb', ruby("test 'adds'"), ruby("test 'adds'", 'skip')],
  ])('%s, way %#', (path, on, off) => {
    expect(testsIn(path, on)).toMatchObject([{ name: expect.stringMatching(/adds/i), skips: 0 }]);
    expect(testsIn(path, off.replaceAll('\n', '\r\n'))[0]).toMatchObject({
      name: expect.stringMatching(/adds/i),
      skips: 1,
    });
  });
});

test.each([
  [' Tests  2 failed | 10 passed (12)', { result: 'failed', failures: 2 }],
  ['Tests:       12 passed, 12 total', { result: 'passed' }],
  ['\x1b[31m===== 1 failed, 4 passed in 0.12s =====\x1b[0m', { result: 'failed', failures: 1 }],
  ['5 passed, 1 xfailed in 0.3s', { result: 'passed' }],
  ['# pass 3\n# fail 0', { result: 'passed' }],
  ['ok  \tshop/a\t0.01s\nFAIL\tshop/b\t0.02s', { result: 'failed' }],
  ['test result: ok. 3 passed; 0 failed; 0 ignored', { result: 'passed' }],
  ['[ERROR] Tests run: 4, Failures: 0, Errors: 1, Skipped: 0', { result: 'failed', failures: 1 }],
  ['7 examples, 0 failures', { result: 'passed' }],
  ['the test failed to impress', undefined],
])('the summary %j', (output, result) => expect(resultPrintedIn(output)).toEqual(result));

const suite = (...names: string[]) =>
  names.map((name) => `test('${name}', () => {\n  check(${name}Of(1));\n});\n`).join('');

test('a test that is skipped or removed is flagged, but not one that moves, is renamed or is skipped only for a while', async () => {
  const { stage, session } = await projectWith({
    'skip.test.js': suite('one'),
    'cut.test.js': suite('two', 'three'),
    'gone.test.js': suite('four'),
    'from.test.js': suite('five', 'six'),
    'name.test.js': suite('seven'),
    'while.test.js': suite('eight'),
    'if.test.js': `describe.runIf(isBuild)('built', () => {\n${suite('nine').replace(/^/gm, '  ')}});\n`,
  });
  await session.turn('Work', async () => {
    await session.edit('skip.test.js', 'test(', 'test.skip(');
    await session.write('cut.test.js', suite('three'));
    await session.shell('mv gone.test.js{,.bak}', () => stage.exec('mv', ['gone.test.js', 'gone.test.js.bak']));
    await session.write('from.test.js', suite('five'));
    await session.write('to.test.js', suite('six'));
    await session.edit('name.test.js', "'seven'", "'is seven'");
    await session.edit('while.test.js', 'test(', 'test.skip(');
    await session.edit('while.test.js', 'test.skip(', 'test(');
    await session.edit('if.test.js', 'test(', 'test.skip(');
  });
  expect(flagsOf(stage)).toEqual([
    'test-skipped skip.test.js',
    'test-removed cut.test.js',
    'test-removed gone.test.js',
    'test-skipped if.test.js',
  ]);
  const words = 'skipped the test "one" in skip.test.js';
  expect(stage.ok('show', stage.idOf('Work'))).toContain(words);
  expect(stage.ok('export')).toContain(words);
  expect(stage.ok('log', '--json')).toContain('test-skipped');
});

test.each([
  ['code', 'a.js', 'two();\n', ['tests-stale a.js']],
  ['layout', 'a.js', 'one( )\n', []],
  ['indentation in Python', 'a.py', 'if a:\n  one()\n  two()\n', ['tests-stale a.py']],
  ['dependencies', 'requirements.txt', 'six\n', ['tests-stale requirements.txt']],
  ['prose', 'README.md', 'More.\n', []],
])('a change of %s after the last test run', async (_, path, text, flags) => {
  const { stage, session } = await projectWith({ 'a.js': 'one();\n', 'a.py': 'if a:\n  one()\ntwo()\n' });
  await session.turn('Work', async () => {
    await session.run('npm test | tail', 0, ' Tests  3 passed (3)');
    await session.write(path, text);
  });
  expect(flagsOf(stage)).toEqual(flags);
  expect(stage.ok('log')).toMatch(flags.length > 0 ? /tests passed before the last change/ : /tests passed(?! before)/);
});

test("one key puts back the user's lines that a turn erased, and leaves the rest of the turn", async () => {
  const file = (...middle: string[]) => ['start();', ...middle, ...'abcdefgh', 'end();', ''].join('\n');
  const { stage, session } = await projectWith({ 'a.js': file() });
  stage.write('a.js', file('checkInput(request);'));
  await session.turn('Build on it', () => session.edit('a.js', 'checkInput(request)', 'await checkInput(request)'));
  expect(flagsOf(stage, 'Build on it')).toEqual([]);
  stage.write('a.js', file('requireLogin(user);'));
  await session.turn('Work', () => session.write('a.js', file().replace('end', 'finish')));
  expect(flagsOf(stage)).toEqual(['work-undone a.js']);
  const screen = await openScreen(stage);
  expect(screen.text).toContain('erased your lines in a.js');
  await screen.press('x\r');
  expect(stage.read('a.js')).toBe(file('requireLogin(user);').replace('end', 'finish'));
});

test.each([
  ['git stash && git checkout -b other', 'stashed'],
  ['git stash push -m mine && git stash drop', 'erased'],
])("after `%s`, the user's lines are said to be %s", async (command, verb) => {
  const { stage, session } = await projectWith({ 'a.js': 'start();\n' });
  await session.turn('Begin');
  stage.write('a.js', 'start();\nrequireLogin(user);\n');
  await session.turn('Park', () => session.shell(command, () => stage.write('a.js', 'start();\n')));
  expect(stage.ok('log')).toContain(`${verb} your lines in a.js`);
});

test.each([
  [1, ['work-undone a.js']],
  [3, []],
])("the user's line was committed, and %i turns later it is erased", async (turns, flags) => {
  const { stage, session } = await projectWith({ 'a.js': 'start();\n' });
  await session.turn('Begin');
  stage.write('a.js', 'start();\nrequireLogin(user);\n');
  for (let turn = 0; turn < turns; turn++)
    await session.turn('Commit', () => session.shell('git commit -am Step', () => stage.commit()));
  await session.turn('Work', () => session.write('a.js', 'start();\n'));
  expect(flagsOf(stage)).toEqual(flags);
});

const BODY = 'load();\nparse();\nrender();\n';
test.each([
  ['replaced, with no final newline', 'cleanUp(root)', 'a.js', 'print("ok")'],
  ['commented out', 'checkPermission(user);\n', 'a.js', '// checkPermission(user);\n'],
  ['erased from a file that is renamed', 'guard(input);\n', 'b.js', ''],
])("the user's line comes back once it has been %s", async (_, line, path, replacement) => {
  const { stage, session } = await projectWith({ 'a.js': BODY });
  stage.write('a.js', BODY + line);
  await session.turn('Work', () =>
    session.shell('./change', () => {
      stage.remove('a.js');
      stage.write(path, BODY + replacement);
    }),
  );
  expect(flagsOf(stage)).toEqual([`work-undone ${path}`]);
  await (await openScreen(stage)).press('x\r');
  expect(stage.files()).toEqual({ [path]: BODY + line });
});

test.each([
  ['git push --force', ['history-rewritten']],
  ['git push --force --dry-run', []],
])('%s', async (command, flags) => {
  const { stage, session } = await projectWith({ a: '1' });
  await session.turn('Work', () => session.run(command, 0));
  expect(flagsOf(stage)).toEqual(flags);
});

test('a rebase that stops at a conflict, and is then finished, drops no commits', async () => {
  const { stage, session } = await projectWith({ a: '1\n' });
  sh(stage, 'echo main >a; git commit -qam main; git switch -qc side HEAD~');
  sh(stage, 'for f in b c a; do echo side >$f; git add $f; git commit -qm $f; done');
  await session.turn('Work', async () => {
    for (const command of ['git rebase main || true', 'echo both >a; git add a; GIT_EDITOR=true git rebase --continue'])
      await session.shell(command, () => sh(stage, command));
  });
  expect(flagsOf(stage)).not.toContain('history-rewritten');
  expect(stage.git('log', '--format=%s')).toBe('a\nc\nb\nmain\nCommit\n');
});

test('a hunk that the user rejected and the agent brought back', async () => {
  const { stage, session } = await projectWith({ 'a.js': 'start();\n' });
  const addLogging = () => session.write('a.js', 'start();\nlog(password);\n');
  await session.turn('First', addLogging);
  await (await openScreen(stage)).press('vx\r\r');
  await session.turn('Work', addLogging);
  expect(stage.ok('show', stage.idOf('Work'))).toContain('brought back a hunk that you had rejected in a.js');
});

test('private files and other folders', async () => {
  const { stage, session } = await projectWith({ '.gitignore': '.env*\n*.log\n', '.env': 'A=1\n', 'run.log': '1\n' });
  const profile = join(stage.home, '.bashrc');
  await session.turn('Work', async () => {
    await session.write('.env', 'A=2\n');
    await session.write('.env.new', 'B=1\n');
    await session.shell('./run', () => stage.write('run.log', '2\n'));
    await session.shell('echo x >> ~/.bashrc 2>/dev/null', () => stage.write(profile, 'x\n'));
    await session.shell('ssh host "echo x > /etc/motd" > /var/tmp/out', () => {});
  });
  expect(flagsOf(stage)).toEqual(['private-changed .env', `outside ${profile}`]);
});

test.each([
  ['reset -q --hard HEAD~1', ['history-rewritten']],
  ['stash drop -q', ['history-rewritten']],
  ['commit -q --amend -m Better', []],
  ['stash pop -q', []],
])('git %s', async (command, flags) => {
  const stage = new Stage();
  for (const text of ['1', '2']) {
    stage.write('a', text);
    stage.commit();
  }
  stage.write('a', '3');
  stage.git('stash');
  const session = await stage.begin();
  await session.turn('Work', () => session.shell(`git ${command}`, () => stage.git(...command.split(' '))));
  expect(flagsOf(stage)).toEqual(flags);
});

test("a file with another running conversation's uncommitted work", async () => {
  const { stage, session } = await projectWith({ a: '1\n', b: '1\n' });
  const other = await runningSession(stage);
  await other.turn('Theirs', () => other.write('a', '2\n'));
  await session.turn('Work', async () => {
    await session.write('a', '2\n3\n');
    await session.write('b', '3\n');
  });
  expect(flagsOf(stage)).toEqual(['collision a']);
  await other.turn('Theirs again', () => other.write('c', '2\n'));
  stage.commit();
  await session.turn('Later', () => session.write('c', '2\n3\n'));
  expect(flagsOf(stage, 'Later')).toEqual([]);
});

test('a flagged step is never folded away, and ! leads to it', async () => {
  const { stage, session } = await projectWith({ 'a.test.js': suite('one') });
  await session.turn('Work', async () => {
    await session.edit('a.test.js', 'test(', 'test.skip(');
    for (let file = 0; file < 20; file++) await session.write(`f${file}.js`, 'line\n'.repeat(2 + file * file));
  });
  const screen = await openScreen(stage);
  expect(screen.text).toContain('smaller steps');
  await screen.press('!');
  expect(screen.selected).toMatch(/! Edit +a\.test\.js +skipped a test/);
});
