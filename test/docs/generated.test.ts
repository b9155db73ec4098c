// The generated parts of the manual. `npm run docs` writes them again.
import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import * as z from 'zod/mini';
import { Keymap } from '../../src/apps/browser/keys/keymap.ts';
import { COMMAND_GROUPS } from '../../src/apps/cli/commands/index.ts';
import { buildProgram } from '../../src/apps/cli/program.ts';
import { SETTING_SCHEMAS } from '../../src/base/config/schemas.ts';
import { DEFAULTS, SETTING_KEYS } from '../../src/base/config/settings.ts';
import { ROOT, Sandbox } from '../support/sandbox.ts';

const cell = (text: string) => text.replaceAll('|', '\\|');
const read = (file: string) => fs.readFileSync(join(ROOT, file), 'utf8');
const MANUAL = fs.readdirSync(join(ROOT, 'docs'), { recursive: true }).filter((name) => `${name}`.endsWith('.md'));
const PAGES = ['README.md', 'CHANGELOG.md', ...MANUAL.map((name) => `docs/${name}`)];

/** The anchors that GitHub gives to a page's headings. */
const anchorsOf = (text: string) =>
  [...text.matchAll(/^#+ (.+)$/gm)].map(([, heading = '']) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

test('docs/reference/commands.md is current', async () => {
  const { commands } = buildProgram(async () => {});
  const sections = Object.entries(COMMAND_GROUPS).flatMap(([group, specs]) => [
    `## ${group.replace(':', '')}`,
    ...specs.flatMap(({ usage, alias, examples, takesPaths, silent }) => {
      const command = commands.find((known) => known.name() === usage.split(' ')[0]);
      const options = command?.options.filter(({ flags, hidden }) => !hidden && !/^(--json|-C)/.test(flags)) ?? [];
      const rows = options.map(
        ({ flags, description, argChoices }) =>
          `| \`${flags}\` | ${cell(description)}${argChoices ? `: ${argChoices.join(', ')}` : ''} |`,
      );
      return [
        `### \`${usage}${takesPaths && !silent ? ' [-- PATH...]' : ''}\`${alias ? ` (or \`${alias}\`)` : ''}`,
        command?.description(),
        ...(rows.length > 0 ? [['| Option | |', '|---|---|', ...rows].join('\n')] : []),
        ['```sh', ...examples.map((line) => `rewind-tui ${line}`), '```'].join('\n'),
      ];
    }),
  ]);
  const page = read('docs/reference/commands.md');
  await expect(`${page.slice(0, page.indexOf('-->') + 3)}\n\n${sections.join('\n\n')}\n`).toMatchFileSnapshot(
    join(ROOT, 'docs/reference/commands.md'),
  );
});

test('docs/reference/keys.md is current', async () => {
  const keymap = new Keymap();
  const contexts = ['timeline', 'overview', 'diff', 'review', 'conversation', 'file', 'plan', 'branches'] as const;
  const all = contexts.map((context) => keymap.bindings(context));
  const isCommon = ({ name, description }: (typeof all)[0][0]) =>
    all.every((list) => list.some((other) => other.name === name && other.description === description));
  const table = (title: string, list: (typeof all)[0]) =>
    [
      `## ${title}`,
      '',
      '| Keys | Does | Name |',
      '|---|---|---|',
      ...list.map(
        ({ keys, description, name }) =>
          `| ${keys.map((key) => `\`${key}\``).join(' ')} | ${description} | \`${name}\` |`,
      ),
    ].join('\n');
  const tables = [
    table('Everywhere', all[0]?.filter(isCommon) ?? []),
    ...contexts.map((context, index) => table(`In the ${context}`, all[index]?.filter((key) => !isCommon(key)) ?? [])),
  ];
  const page = read('docs/reference/keys.md');
  await expect(`${page.slice(0, page.indexOf('-->') + 3)}\n\n${tables.join('\n\n')}\n`).toMatchFileSnapshot(
    join(ROOT, 'docs/reference/keys.md'),
  );
});

test('the schema of the config is current, and the manual has every setting', async () => {
  const page = read('docs/reference/settings.md');
  const properties: Record<string, { properties?: Record<string, object> }> = {};
  for (const key of SETTING_KEYS) {
    const description = new RegExp(`^\\| \`${key}\` \\|.*\\| (.+) \\|$`, 'm').exec(page)?.[1];
    expect(description, key).toBeDefined();
    const { $schema: _, ...shape } = z.toJSONSchema(SETTING_SCHEMAS[key](), { target: 'draft-7' });
    const schema = { description, ...shape, default: DEFAULTS[key] };
    const [group = '', name] = key.split('.');
    const siblings = properties[group]?.properties;
    properties[group] = name
      ? ({ type: 'object', additionalProperties: false, properties: { ...siblings, [name]: schema } } as object)
      : (schema as object);
  }
  const schema = {
    $schema: 'http://json-schema.org/draft-07/schema#',
    title: 'rewind-tui configuration',
    type: 'object',
    properties,
  };
  await expect(`${JSON.stringify(schema, null, 2)}\n`).toMatchFileSnapshot(join(ROOT, 'config.schema.json'));
});

test.each(PAGES)('%s links to files and headings that exist, and names real commands and options', (page) => {
  const text = read(page);
  for (const [link, path, anchor] of text.matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)/g)) {
    const file = path ? join(dirname(page), path) : page;
    expect(fs.existsSync(join(ROOT, file)), link).toBe(true);
    if (anchor) expect.soft(anchorsOf(read(file)), link).toContain(anchor);
  }
  const { commands } = buildProgram(async () => {});
  for (const [line, name, rest = ''] of text.matchAll(/^rewind-tui ([a-z]+)([^#\n>|&]*)/gm)) {
    const command = commands.find((known) => known.name() === name);
    expect(command, line).toBeDefined();
    const flags = name === 'git' ? [] : (rest.match(/(?<= )--?[a-zA-Z][\w-]*/g) ?? []);
    for (const flag of flags)
      expect(
        command?.options.flatMap(({ long, short }) => [long, short]),
        line,
      ).toContain(flag);
  }
});

test('the walk-through of branches runs as it is written', () => {
  const sandbox = new Sandbox();
  sandbox.write('app.ts', 'start\n');
  sandbox.save();
  const [, walkThrough = ''] = read('docs/guide/rewind.md').split('## Take out one turn');
  const script = [...walkThrough.matchAll(/```sh\n([^`]+)```/g)].map(([, block]) => block).join('');
  // Where the page has the agent work, a file is written; where a command would ask, it is told yes.
  const played = script
    .replace(/^# the agent .*/gm, 'echo work >"file$LINENO"; rewind-tui save')
    .replace(/^(rewind-tui (branch (?!list)\w+|undo|revert|worktree remove)[^#\n]*)/gm, '$1 --yes ');
  expect(sandbox.exec('bash', ['-ec', played])).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('Merge jwt into main'),
  });
});
