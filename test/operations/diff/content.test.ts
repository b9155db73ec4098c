// Ordinary content that once broke a reader: other encodings, very many lines, and Markdown that is left open.

import fc from 'fast-check';
import { lexer } from 'marked';
import { expect, test } from 'vitest';
import { countLines, editsBetween } from '../../../src/operations/diff/line-diff.ts';
import { sumCounts } from '../../../src/operations/index.ts';
import { PLAIN } from '../../../src/store/trees.ts';
import { SEED } from '../../support/effort.ts';
import { Sandbox } from '../../support/sandbox.ts';
import { openScreen } from '../../support/screen.tsx';

const ENCODINGS = {
  'Latin-1': (text: string) => Buffer.from(text, 'latin1'),
  'UTF-16': (text: string) => Buffer.from(`\ufeff${text}`, 'utf16le'),
  'big-endian UTF-16': (text: string) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16(),
  'UTF-16 with no mark': (text: string) => Buffer.from(text, 'utf16le'),
};

test.each(Object.entries(ENCODINGS))(
  'a change to a %s file can be read, and its bytes come back',
  async (_, encode) => {
    const sandbox = new Sandbox();
    const [before, after] = ['Müller', 'Jürgen Groß'].map((name) => encode(`# Grüße an alle\r\nname = ${name}\r\n`));
    sandbox.write('names.ini', before as Buffer);
    const state = sandbox.state();
    const session = await sandbox.session();
    await session.turn('Rename', () => session.shell('./rename', () => sandbox.write('names.ini', after as Buffer)));
    for (const command of ['export', 'show'])
      expect(sandbox.ok(command)).toContain(' # Grüße an alle\n-name = Müller\n+name = Jürgen Groß\n');
    expect(await (await openScreen(sandbox)).press('\r')).toMatch(/− name = Müller[\s\S]*\+ name = Jürgen Groß/);
    expect(sandbox.ok('back', '--yes')).toMatch(/names\.ini +\+1 -1/);
    expect(sandbox.state()).toEqual(state);
  },
);

test.each([
  ['a line is added', (text: string) => `${text}2\n`, /labels +-1/],
  ['its middle changes', (text: string) => `${text.slice(0, 2e6)}x${text.slice(2e6)}`, /labels +\+1 -1/],
  ['both its ends change', (text: string) => `x${text}x`, /labels +long/],
])('two million lines are planned in a small heap when %s', (_, change, row) => {
  const sandbox = new Sandbox();
  const labels = '0\n1\n'.repeat(1e6);
  sandbox.write('labels', labels);
  const id = sandbox.save();
  sandbox.write('labels', change(labels));
  const env = { NODE_OPTIONS: '--max-old-space-size=96' };
  expect(sandbox.exec('rewind-tui', ['restore', id, '--yes'], { env }).stdout).toMatch(row);
  expect(sandbox.read('labels') === labels).toBe(true);
});

test('leaving out the common ends of two texts changes no count', () => {
  const { host, store } = new Sandbox();
  const text = fc.string({ unit: fc.constantFrom('a', 'b', '\n'), maxLength: 14 }).map((one) => Buffer.from(one));
  const item = (data: Buffer) => ({ id: store.objects.write('blob', data), mode: PLAIN });
  const property = fc.property(text, text, (old, current) => {
    const expected = sumCounts(editsBetween(host, store, old, current));
    expect(countLines(host, store, { before: item(old), after: item(current) })).toEqual(expected);
  });
  fc.assert(property, { seed: SEED, numRuns: 500 });
});

test.each([
  'Like this:\n\n````md\n```js\n````\n\nDone.',
  'Here:\n\n~~~js\nfoo(',
  'Here:\n\n````md\n```\nfoo(',
  '1. Run:\n   ```sh\n   make',
  'A note:\n\n<!-- unfinished',
  '<pre>\noutput',
])('the reply %j swallows nothing of an export', async (reply) => {
  const sandbox = new Sandbox();
  const session = await sandbox.session();
  await session.turn('First', () => session.write('a', 'a\n'), reply);
  await session.turn('Second', () => session.write('b', 'b\n'));
  const outline = lexer(sandbox.ok('export')).flatMap((token) => {
    if (token.type === 'code') return token.lang === 'diff' ? 'diff' : [];
    return token.type === 'heading' ? token.text : [];
  });
  expect(outline).toEqual(['1. First', 'diff', '2. Second', 'diff']);
});
