import { expect, test } from 'vitest';
import { HOUR } from '../../../src/base/durations.ts';
import { openScreen } from '../../support/screen.tsx';
import { Stage, writeEach } from '../../support/stage.ts';

test('a rule marks where the user last looked', async () => {
  const stage = new Stage();
  const session = await stage.begin();
  await writeEach(session, 'old');
  expect(await (await openScreen(stage)).press('j')).not.toContain('New since');
  stage.skew += HOUR / 2;
  await writeEach(session, 'new');
  expect((await openScreen(stage)).text).toMatch(/New since[\s\S]*◆.* new [\s\S]*you last looked here[\s\S]*◆.* old /);
});

test('a file as it was has its prompts and its tests, steps through its versions, and gives one back', async () => {
  const stage = new Stage();
  const session = await stage.begin();
  await session.turn('Begin it', async () => {
    await session.write('a.js', 'first();\n');
    await session.run('npm test', 0);
  });
  await session.turn('Extend it', async () => {
    await session.write('a.js', 'first();\nsecond();\n');
    await session.write('b.js', 'other();\n');
    await session.run('npm test', 1);
  });
  const screen = await openScreen(stage);
  expect(await screen.press('\rF')).toMatch(/✗[\s\S]*Begin it.*first\(\)[\s\S]*Extend it.*second\(\)/);
  expect(await screen.press('{')).toMatch(/✓[\s\S]*Begin it.*first\(\)/);
  expect(screen.text).not.toContain('second()');
  expect(await screen.press('\r')).toContain('Use this version of a.js');
  await screen.press('\r');
  expect(stage.files()).toEqual({ 'a.js': 'first();\n', 'b.js': 'other();\n' });
});

test('at 80×24 a plan with commits and warnings shows its choice, its totals and its first files', async () => {
  const stage = new Stage();
  stage.commit();
  const session = await stage.begin();
  await session.turn('Overnight', async () => {
    for (let file = 0; file < 12; file++) {
      await session.write(`file${file}.js`, 'x\n');
      await session.shell('git commit -am Step', () => stage.commit());
    }
    await session.run('npm install left-pad', 0);
    await session.run('curl -X POST https://example.com/deploy', 0);
  });
  const screen = await openScreen(stage, { rows: 24 });
  const plan = await screen.press('r');
  expect(plan).toMatch(/› Code, conversation and 12 commits[\s\S]*12 files/);
  expect(plan.match(/delete +file\d+\.js/g)?.length).toBeGreaterThanOrEqual(3);
  expect(plan).not.toMatch(/ --[a-z]/);
});

test('a private file stays hidden until it is asked for', async () => {
  const stage = new Stage();
  stage.writeAll({ '.gitignore': '.env\n', '.env': 'KEY=hunter2\n' });
  const session = await stage.begin();
  await session.turn('Set the port', () => session.write('.env', 'KEY=hunter2\nPORT=1\n'));
  const screen = await openScreen(stage);
  expect(await screen.press('\rF')).toMatch(/2 of 2[\s\S]*Its content is hidden/);
  expect(await screen.press('{')).not.toContain('hunter2');
  expect(await screen.press('S')).toContain('hunter2');
});

test("a file's versions go on under its former name", async () => {
  const stage = new Stage();
  const session = await stage.begin();
  await writeEach(session, 'old');
  await session.turn('Rename it', () => session.shell('mv old new', () => stage.exec('mv', ['old', 'new'])));
  const screen = await openScreen(stage);
  expect(await screen.press('\rF{')).toMatch(/\n old .*1 of 1/);
  expect(await screen.press('}')).toMatch(/\n new .*1 of 1/);
});
