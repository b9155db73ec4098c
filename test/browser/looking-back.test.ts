import { expect, test } from 'vitest';
import { HOUR } from '../../src/base/durations.ts';
import { Stage, writeEach } from '../sessions/stage.ts';
import { openScreen } from '../support/screen.tsx';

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
