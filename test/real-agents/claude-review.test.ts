// The browser beside the real Claude Code: watching it, and reviewing its work.
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { until } from '../support/sandbox.ts';
import { ClaudeBench } from './claude-bench.ts';

const lines = (changes: Record<number, string> = {}) =>
  Array.from({ length: 40 }, (_, index) => `${changes[index + 1] ?? `line ${index + 1}`}\n`).join('');

test("one hunk is rejected with a comment, and the note is in the model's next request", async () => {
  const bench = await ClaudeBench.create();
  const { sandbox, model } = bench;
  sandbox.write('a.txt', lines());
  sandbox.commit();
  await bench.launchFromShell();
  const browser = await bench.openBrowser();
  const file_path = sandbox.path('a.txt');
  const edit = (old_string: string, new_string: string) => ['Edit', { file_path, old_string, new_string }] as const;
  await bench.turn('one', [['Read', { file_path }]], [edit('line 10', 'ten')]);
  await bench.turn('two', [edit('line 30', 'thirty')]);
  const { pid } = bench;

  await browser.sees('2 hunks to review (v)');
  await browser.press('v').sees('"[one]"', '"[two]"');
  await browser.press('a').sees('1 kept');
  await browser.press('x').sees('1 rejected');
  // The pauses tell the key from the first letter of a sentence.
  await sleep(400);
  await browser.press('i').sees('Comment:');
  await sleep(400);
  await browser.type('Keep it a number').press('Enter').sees('✎ Keep it a number');
  await browser.press('Enter').sees('the agent is told', 'enter apply');
  await browser.press('Enter').sees('Everything has been reviewed');
  expect([sandbox.read('a.txt'), bench.pid]).toEqual([lines({ 10: 'ten' }), pid]);

  await bench.turn('three');
  expect(JSON.stringify(model.requestsFor('three')[0])).toContain('a.txt:30 change rejected: Keep it a number');
});

test('the browser shows that it waits, that the command then runs, and that it has failed', async () => {
  const bench = await ClaudeBench.create(['Write']);
  const { sandbox } = bench;
  sandbox.write('test.sh', 'until [ -e ../go ]; do sleep 0.1; done; echo "expected 2"; exit 3\n', 0o755);
  await bench.launchFromShell();
  const browser = await bench.openBrowser();
  bench.model.script('check', [bench.bash('./test.sh')]);
  await bench.send('[check]');
  await bench.pane.sees('Do you want to proceed?');
  await browser.sees('▲ claude is waiting for you');
  await browser.hasSelected('./test.sh');
  // A dialog ignores keys that come just as it opens.
  await until(() => !bench.pane.press('Enter').screen().includes('Do you want to proceed?'), 'the dialog to close');
  await browser.sees('claude running Bash', /running, \d+ s/);
  sandbox.write(`${sandbox.home}/go`, '');
  await browser.sees('claude idle', '✗ [check]', 'exit 3');
  await browser.press('!').sees('expected 2');
});
