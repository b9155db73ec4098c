// What private files cost a hook, and the gate.
import { setTimeout as sleep } from 'node:timers/promises';
import { installLauncher } from '../../src/operations/setup/launcher.ts';
import { Sandbox } from '../support/sandbox.ts';
import { hookTimer } from './calls.ts';
import { generateTree } from './generate.ts';
import { heading, medians, ms, report, timed, times } from './measure.ts';

const FILES = 1000;
const PRIVATE_FILES = 5000;

function prepare(privateFiles: number, isResident: boolean): Sandbox {
  const sandbox = new Sandbox();
  sandbox.configure({ recorder: { enabled: isResident } });
  generateTree(sandbox, FILES);
  sandbox.write('.git/info/exclude', 'notes/\n');
  for (let index = 0; index < privateFiles; index++)
    sandbox.write(`notes/${index % 100}/${index}.md`, `Note ${index}\n`.repeat(50));
  installLauncher(sandbox.host);
  sandbox.save();
  if (sandbox.json('status').private.files !== privateFiles)
    throw new Error('The private files were not all captured.');
  if (isResident) sandbox.ok('start');
  return sandbox;
}

async function benchGate(without: Sandbox, withMany: Sandbox): Promise<void> {
  const exportTimer = async (sandbox: Sandbox) => {
    const session = await sandbox.session();
    await session.turn('Add a file', () => session.write('new.txt', 'new\n'));
    return () => timed(() => sandbox.ok('export'));
  };
  const { none, many } = await medians(15, { none: await exportTimer(without), many: await exportTimer(withMany) });
  const figure = `${ms(many)} against ${ms(none)}: ${times(many / none)}`;
  report('`export`, 5,000 private files against none', figure, 'at most 1.5×', many / none <= 1.5);
}

export async function benchPrivate(): Promise<void> {
  heading('Private files');
  for (const isResident of [true, false]) {
    const [without, withMany] = [prepare(0, isResident), prepare(PRIVATE_FILES, isResident)];
    await sleep(2000);
    const { none, many } = await medians(40, { none: hookTimer(without, FILES), many: hookTimer(withMany, FILES) });
    const what = `${isResident ? 'Installed hook' : 'Hook with no recorder'}, 5,000 private files against none`;
    const figure = `${ms(many)} against ${ms(none)}: ${times(many / none)}`;
    if (isResident) report(what, figure, 'at most 1.2×', many / none <= 1.2);
    else report(what, figure);
    if (isResident) await benchGate(without, withMany);
    for (const sandbox of [without, withMany]) await sandbox.dispose();
  }
}
