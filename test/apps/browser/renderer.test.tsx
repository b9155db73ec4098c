// The tests draw with the same replacements of Ink's modules as the program. These hold them to stock Ink's frames.
import { join } from 'node:path';
import { build } from 'esbuild';
import * as ink from 'ink';
import { render } from 'ink-testing-library';
import type { ReactElement } from 'react';
import { beforeAll, expect, test } from 'vitest';
import { moduleOptions } from '../../../scripts/bundle-options.mjs';
import { replaceInkModules } from '../../../scripts/ink-replacements.mjs';
import { loadLayoutEngine } from '../../../src/apps/browser/ink/yoga-layout.ts';
import { demoHost, playDemo } from '../../../src/apps/demo/demo.ts';
import { ROOT, Sandbox } from '../../support/sandbox.ts';
import { openScreen } from '../../support/screen.tsx';

const shipped = { ink, render, openScreen };
/** The same, from a bundle in which nothing is replaced. */
let stock: typeof shipped;

beforeAll(async () => {
  const contents = `export * as ink from 'ink'; export { render } from 'ink-testing-library';
    export { openScreen } from './test/support/screen.tsx';`;
  const outfile = join(ROOT, 'node_modules/.cache/stock-ink.mjs');
  await build({ ...moduleOptions(ROOT), stdin: { contents, resolveDir: ROOT }, outfile });
  stock = await import(outfile);
  await loadLayoutEngine();
});

function draw(renderer: typeof shipped, scene: (parts: typeof ink) => ReactElement): string {
  const { lastFrame, unmount } = renderer.render(scene(renderer.ink));
  const frame = lastFrame() ?? '';
  unmount();
  return frame;
}

/** Stock Ink respells every colour code. After passing through it, two frames are equal if all their cells are. */
const respelled = (frame: string): string =>
  draw(stock, ({ Box, Text }) => (
    <Box width={500}>
      <Text>{frame}</Text>
    </Box>
  ));

const RED = '\x1b[31mred 日本語 text\x1b[0m';
const BLOCK = `one\n${RED}\nthe third and longest line\nfour`;

test.each<[string, (parts: typeof ink) => ReactElement]>([
  [
    'wrapped and truncated text',
    ({ Box, Text }) => (
      <Box width={20} gap={1}>
        <Text>{BLOCK}</Text>
        <Text wrap="truncate-middle">{RED}</Text>
      </Box>
    ),
  ],
  [
    'a text whose first line is not its widest',
    ({ Box, Text }) => (
      <Box>
        <Text>{BLOCK}</Text>
        <Text>beside 👩‍👩‍👧</Text>
      </Box>
    ),
  ],
  [
    'hidden overflow',
    ({ Box, Text }) => (
      <Box margin={2} width={8} height={2} overflow="hidden">
        <Box flexShrink={0} marginLeft={-2} marginTop={-1} width={30} height={4}>
          <Text>{BLOCK}</Text>
        </Box>
      </Box>
    ),
  ],
  [
    'a border and a background',
    ({ Box, Text }) => (
      <Box borderStyle="round" backgroundColor="blue" padding={1} width={40}>
        <Text>{BLOCK}</Text>
      </Box>
    ),
  ],
  [
    'one box over another',
    ({ Box, Text }) => (
      <Box>
        <Text>{BLOCK}</Text>
        <Box position="absolute" marginLeft={2} marginTop={1}>
          <Text>{'over\nit'}</Text>
        </Box>
      </Box>
    ),
  ],
  [
    'a transformed text in a reversed row',
    ({ Box, Text, Transform }) => (
      <Box flexDirection="row-reverse" width={60}>
        <Transform transform={(line, index) => `${index}${line}`}>{BLOCK}</Transform>
        <Text>left</Text>
      </Box>
    ),
  ],
  ['escapes that are not colours', ({ Text }) => <Text>{`a\x1b[2Jb\x9b5Ac\x1bPx\x1b\\d${RED}`}</Text>],
])('%s is drawn as stock Ink draws it', (_, scene) => {
  const expected = draw(stock, scene);
  expect(expected.trim()).not.toBe('');
  expect(respelled(draw(shipped, scene))).toBe(expected);
});

test.each([
  [50, 12],
  [80, 30],
  [150, 24],
])('every view at %i×%i is drawn as stock Ink draws it', async (columns, rows) => {
  const sandbox = new Sandbox();
  const demo = demoHost(sandbox.host, sandbox.env.TMPDIR as string);
  await playDemo(demo);
  const now = demo.now();
  const options = { host: { ...demo, now: () => now }, columns, rows, theme: 'dark' };
  const [ours, theirs] = [await shipped.openScreen(sandbox, options), await stock.openScreen(sandbox, options)];
  // Only Ink's own output respells the codes, so this shows that the replacements are in use here.
  expect(ours.raw).not.toBe(theirs.raw);
  for (const keys of ['', '\r', 'c', 'r', 'j\t', '?', 'qqqb', 'qf', '\t', '\r/日本 rate']) {
    await ours.press(keys);
    await theirs.press(keys);
    expect(respelled(ours.raw), keys).toBe(theirs.raw);
  }
});

test('the build fails when a replacement matches nothing in Ink', async () => {
  const options = moduleOptions(ROOT);
  const building = build({
    ...options,
    plugins: [...options.plugins, replaceInkModules(['./output.js', './renamed.js'])],
    stdin: { contents: "export { render } from 'ink';", resolveDir: ROOT },
    write: false,
    logLevel: 'silent',
  });
  await expect(building).rejects.toThrow(/1 error[\s\S]*Ink does not import "\.\/renamed\.js"/);
});
