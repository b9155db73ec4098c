// By default a rewind takes back the agent's work, all of it, and nothing of the user's.
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { onlyChecks } from '../../../../src/model/checks.ts';
import { connect } from '../../../support/mcp.ts';
import { describeWith } from '../../../support/needs.ts';
import { openScreen } from '../../../support/screen.tsx';
import { Stage } from '../../../support/stage.ts';
import { TmuxServer } from '../../../support/tmux.ts';

/** The agent changes a file in one turn, and the user then changes it too. */
async function bothChange(path: string, [base, agents, users]: string[]) {
  const stage = new Stage();
  stage.writeAll({ '.gitignore': '.env\n', [path]: base as string });
  const session = await stage.begin();
  await session.turn('Change it', () => session.shell('./set-up', () => stage.write(path, agents as string)));
  stage.write(path, users as string);
  return stage;
}

test("the user's later files, edits, deletions and folders stay, and so do those made before an undo", async () => {
  const stage = new Stage();
  stage.writeAll({ a: 'a', b: 'b', c: 'c' });
  const session = await stage.begin();
  await session.turn('Change a', async () => {
    await session.write('a', 'agent');
    await session.shell('mkdir empty', () => fs.mkdirSync(stage.path('empty')));
  });
  stage.writeAll({ b: 'mine', ideas: 'mine' });
  stage.remove('c');
  fs.mkdirSync(stage.path('drafts'));
  stage.ok('back', '--yes');
  const mine = { b: '644 mine', ideas: '644 mine', 'drafts/': '755' };
  expect(stage.state()).toEqual({ ...mine, a: '644 a' });
  stage.write('later', 'mine');
  stage.ok('undo', '--yes');
  expect(stage.state()).toEqual({ ...mine, a: '644 agent', 'empty/': '755', later: '644 mine' });
});

test.each(
  ['a.txt', '.env'].flatMap(
    (path) =>
      [
        [path, 'the next line', ['KEY=old\n', 'KEY=\n', 'KEY=\nMINE=1\n'], 'KEY=old\nMINE=1\n'],
        [path, 'the line before', ['A=1\nKEY=old\n', 'A=1\nKEY=\n', 'A=2\nKEY=\n'], 'A=2\nKEY=old\n'],
        [path, 'a line after one with no ending', ['KEY=old', 'KEY=', 'KEY=\nMINE=1'], 'KEY=old\nMINE=1'],
        [path, 'Windows line endings', ['KEY=old\r\n', 'KEY=\r\n', 'KEY=\r\nMINE=1\r\n'], 'KEY=old\r\nMINE=1\r\n'],
      ] as const,
  ),
)("in %s, the user's edit of %s is merged", async (path, _, versions, merged) => {
  const stage = await bothChange(path, [...versions]);
  stage.ok('back', '--yes');
  expect(stage.read(path)).toBe(merged);
  stage.ok('undo', '--yes');
  expect(stage.read(path)).toBe(versions[2]);
});

test.each(['a.txt', '.env'])('in %s, an edit of the very lines is a question, with two answers', async (path) => {
  const stage = await bothChange(path, ['KEY=old\n', 'KEY=\n', 'KEY=mine\n']);
  for (const flags of [[], ['--force']])
    expect(stage.refusal('back', '--yes', ...flags)).toMatch(/very lines[\s\S]*--everything[\s\S]*--only-agent/);
  expect(stage.json('back', '--dry-run').conflicts).toEqual([path]);
  const { call } = await connect(stage);
  expect(await call('restore', { ref: stage.idOf('Change it'), confirm: true })).toContain('Ask the user');
  expect([stage.read(path), stage.checkpoints('safety')]).toEqual(['KEY=mine\n', []]);

  expect(stage.run('back', '--code', '--only-agent', '--yes').status).toBe(1);
  expect(stage.read(path)).toMatch(/<<<<<<<[\s\S]*mine[\s\S]*old/);
  stage.ok('undo', '--yes');
  stage.ok('back', '--everything', '--yes');
  expect(stage.read(path)).toBe('KEY=old\n');
});

describeWith('tmux', 'in a terminal', () => {
  test('the question is asked, and its answer gets a plan of its own', async () => {
    const stage = await bothChange('a.txt', ['old\n', 'agent\n', 'mine\n']);
    const pane = await new TmuxServer(stage).shell(120);
    await pane.enter('rewind-tui back').sees('[e/o/N]');
    await pane.enter('e').sees('Your own edits go back too, in a.txt', 'Go ahead?');
    await pane.enter('y').sees('Restored 1 file');
    expect(stage.read('a.txt')).toBe('old\n');
  });
});

test("while tests run, only snapshots, output and the files of the turn are the agent's", async () => {
  const stage = new Stage();
  const before = { 'app.js': 'a', essay: 'one\n', doomed: 'x', 'other.js': 'let  x', '__snapshots__/a.snap': 's' };
  stage.writeAll(before);
  const session = await stage.begin();
  await session.turn('Mend it', async () => {
    await session.write('app.js', 'b');
    await session.shell('npm run lint && npm test 2>&1 | tee result.txt', () => {
      stage.writeAll({ 'app.js': 'c', 'other.js': 'let x', '__snapshots__/a.snap': 't', 'result.txt': 'ok' });
      stage.write('essay', 'one\nmine\n');
      stage.remove('doomed');
    });
  });
  expect(stage.json('blame', 'essay')[1].by).toBe('uncertain');
  expect(stage.ok('back', '--yes').split('\n')[1]).toBe(
    "These changes may be the agent's or your own, and stay: essay.",
  );
  expect(stage.files()).toEqual({ ...before, essay: 'one\nmine\n' });
});

test('a file that git removed while tests ran does not come back', async () => {
  const stage = new Stage();
  stage.commit();
  stage.git('branch', 'bare');
  stage.write('feature', 'feature');
  stage.commit();
  const session = await stage.begin();
  await session.turn('Test', () => session.shell('npm test', () => stage.git('switch', '-q', 'bare')));
  stage.ok('back', '--yes');
  expect(stage.names).toEqual([]);
});

test.each([
  'npm test',
  'cd api && CI=1 npx vitest run src/a.test.ts 2>&1 | tail -20',
  'uv run pytest -x -q > /tmp/out.txt; cat /tmp/out.txt',
  'cargo clippy --all-targets && cargo test',
  'go vet ./... && go test ./...',
  'npm run lint && npx tsc --noEmit',
  "grep -rn 'rm -rf' src | sort | head",
  "sed -n '1,40p' a.ts",
  'git status && git diff',
  'sleep 30',
  'source .venv/bin/activate && pytest -n $(nproc)',
  '.venv/bin/python -u -m pytest',
  'python manage.py test',
  'npm --prefix web test 2>&1 | sort -u',
  'bash test.sh',
  'docker compose exec app pytest',
  "find . -name '*.ts' | xargs grep -l total",
  'git diff -u; git branch -a; node --version; curl -s localhost:3000',
  'for f in *.md; do cat $f; done',
])('%s only tests, lints or reads', (line) => expect(onlyChecks(line)).toBe(true));

test.each([
  'npm run build',
  'npm test && git commit -am done',
  'npx eslint --fix .',
  'npm run lint:fix',
  'npx prettier --write .',
  'npx jest -u',
  "sed -i.bak 's/a/b/' a.ts",
  "sed -Ei 's/a/b/' a.ts",
  "find . -name '*.o' -delete",
  'ls | xargs rm',
  'echo $(./generate)',
  'for f in *.md; do echo x > $f; done',
  'ruff check --fix',
  'rubocop -A',
  "cat <<'EOF' | python3\nprint(1)\nEOF",
  'make generate test',
  './gradlew spotlessApply test',
  'npm run lint:format',
  'cargo insta test --accept',
  'curl -so a.json localhost',
  'bash deploy.sh',
  'tsc',
])('%s may write anything', (line) => expect(onlyChecks(line)).toBe(false));

test('what a command did after its dialog goes, though it was interrupted, and an edit during the dialog stays', async () => {
  const stage = new Stage();
  const session = await stage.begin();
  const call = { tool_name: 'Bash', tool_input: { command: './generate' } };
  await session.prompt('Generate');
  await session.hook('PreToolUse', { ...call, tool_use_id: 'call' });
  await session.hook('PermissionRequest', call);
  await sleep(30);
  stage.write('mine', 'mine');
  await sleep(100);
  const started = { type: 'call-started', toolUseId: 'call', timestamp: new Date().toISOString() };
  fs.appendFileSync(session.transcript, `${JSON.stringify(started)}\n`);
  stage.write('made', 'made');
  await session.hook('Interrupt');
  expect(stage.json('back', '--code', '--yes').kept).toEqual([{ path: 'mine', reason: 'changed by you' }]);
  expect(stage.names).toEqual(['mine']);
});

test('where no hook tells of an interrupt, the transcript says when the command ended', async () => {
  const stage = new Stage();
  const session = await stage.begin();
  await session.prompt('Generate');
  await session.hook('PreToolUse', { tool_name: 'Bash', tool_input: { command: './generate' }, tool_use_id: 'call' });
  stage.write('made', 'made');
  await sleep(30);
  const message = { role: 'user', content: [{ type: 'tool_result', tool_use_id: 'call', is_error: true }] };
  const result = { type: 'user', uuid: 'result', message, timestamp: new Date().toISOString() };
  fs.appendFileSync(session.transcript, `${JSON.stringify(result)}\n`);
  await sleep(100);
  stage.write('mine', 'mine');
  stage.ok('back', '--code', '--yes');
  expect(stage.names).toEqual(['mine']);
});

test('what a formatter does at the end of the turn goes with it', async () => {
  const stage = new Stage();
  stage.write('a.js', 'old\n');
  const session = await stage.begin();
  await session.turn('Write', () => session.write('a.js', 'let   x=1'));
  stage.write('a.js', 'let x = 1;\n');
  stage.ok('back', '--yes');
  expect(stage.read('a.js')).toBe('old\n');
});

test('in a tier that skips steps, all that changed in the turn goes, and nothing after it', async () => {
  const stage = new Stage();
  stage.configure({ tier: 'minimal' });
  const session = await stage.begin();
  await session.turn('Build', () => session.shell('make', () => stage.write('built', 'built')));
  stage.write('mine', 'mine');
  stage.ok('back', '--yes');
  expect(stage.names).toEqual(['mine']);
});

test("in the browser, going back to before the user's own edits takes those", async () => {
  const stage = new Stage();
  const session = await stage.begin();
  await session.turn('Write', () => session.write('a', 'a'));
  stage.write('mine', 'mine');
  await session.turn('Chat');
  const screen = await openScreen(stage);
  await screen.press('j');
  expect(screen.selected).toContain('Your edits');
  await screen.press('r\r');
  expect(stage.names).toEqual(['a']);
});

test.each([
  ['grep -r total .', 'package-lock.json', '{}', '{ "mine": 1 }'],
  ['npm test', 'src/snapshots/take.ts', 'one', 'mine'],
  ['pytest', 'sum.py', 'a * b + c', 'a * (b + c)'],
])('during `%s`, an edit of %s is not taken for its work', async (command, path, before, mine) => {
  const stage = new Stage();
  stage.write(path, before);
  const session = await stage.begin();
  await session.turn('Check', () => session.shell(command, () => stage.write(path, mine)));
  stage.ok('back', '--yes');
  expect(stage.read(path)).toBe(mine);
});

test("naming a folder spares the user's work in it, and so does a model's naming a file", async () => {
  const stage = new Stage();
  stage.write('src/a', '1\n2\n3\n');
  const session = await stage.begin();
  await session.turn('Change', () => session.write('src/a', 'agent\n2\n3\n'));
  stage.writeAll({ 'src/a': 'agent\n2\nmine\n', 'src/new': 'mine' });
  const turn = stage.checkpoints('prompt')[0].id;
  const spared = { 'src/a': '1\n2\nmine\n', 'src/new': 'mine' };
  stage.ok('restore', turn, '--yes', '--', 'src');
  expect(stage.files()).toEqual(spared);
  stage.ok('undo', '--yes');
  await (await connect(stage)).call('restore', { ref: turn, paths: ['src/a', 'src/new'], confirm: true });
  expect(stage.files()).toEqual(spared);
  expect(stage.ok('restore', turn, '--yes', '--', 'src/a')).toContain('Your own edits go back too');
  expect(stage.read('src/a')).toBe('1\n2\n3\n');
});

test.each([
  [[], 'mine'],
  [['--only-agent'], 'mine'],
  [['--only-agent'], 'mine, changed again'],
])("the user's line that one rewind brought back stays in the next %j: %s", async (flags, line) => {
  const stage = new Stage();
  const text = (other: string, user: string) => `other: ${other}\n1\n2\n3\nuser: ${user}\n`;
  stage.write('a', text('-', '-'));
  const session = await stage.begin();
  await session.turn('First', () => session.write('b', 'b'));
  const other = await stage.session();
  await other.turn('Other', () => other.write('a', text('work', '-')));
  stage.write('a', text('work', 'mine'));
  await session.turn('Second', () => session.write('c', 'c'));
  const [first, others, second] = stage.checkpoints('prompt').map(({ id }) => id as string);
  stage.ok('restore', others as string, '--code', '--everything', '--yes');
  stage.ok('restore', second as string, '--code', '--yes');
  expect(stage.read('a')).toBe(text('-', 'mine'));
  stage.ok('undo', '--yes');
  expect(stage.read('a')).toBe(text('-', '-'));
  stage.ok('redo', '--yes');
  stage.write('a', text('-', line));
  stage.ok('restore', first as string, '--code', '--yes', ...flags);
  expect(stage.files()).toEqual({ a: text('-', line) });
});

test("a file put back as an earlier turn left it, by hand or by the agent's own rewind, holds nothing of the user's", async () => {
  const stage = new Stage();
  const text = (top: string, bottom = '-') => `${top}\n1\n2\n3\n${bottom}\n`;
  stage.writeAll({ a: text('old'), shared: text('old') });
  const session = await stage.begin();
  await session.turn('One', async () => {
    for (const path of ['a', 'new', 'shared']) await session.write(path, text('one'));
  });
  stage.write('shared', text('one', 'mine'));
  await session.turn('Two', async () => {
    for (const path of ['a', 'new']) await session.write(path, text('two'));
    await session.write('shared', text('two', 'mine'));
  });
  const putBack = { a: text('one'), new: text('one'), shared: text('one', 'mine') };
  stage.writeAll(putBack);
  await session.turn('Three', () => session.write('b', 'b'));
  stage.ok('back', '--yes');
  expect(stage.files()).toEqual(putBack);
  expect(stage.ok('back', '2', '--yes')).not.toMatch(/(a|new) .*you/);
  expect(stage.files()).toEqual({ a: text('old'), shared: text('old', 'mine') });
  stage.ok('undo', '--yes');
  expect(stage.files()).toEqual(putBack);
});
