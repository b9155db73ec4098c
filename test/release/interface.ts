// The names that users rely on, read from the outside of the built program.
import fs from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { ROOT, type Sandbox } from '../support/sandbox.ts';

const flagsIn = (help: string): string[] =>
  [...help.matchAll(/^ {2}(-[^ ,]+)(?:, (--[^ ]+))?/gm)].flatMap(([, first, second]) =>
    second ? [first as string, second] : [first as string],
  );

/** Each command, alias, action and flag, as the words that a user would type. */
function commands(sandbox: Sandbox): string[] {
  const top = sandbox.ok('help', '--all');
  const names = [...top.matchAll(/^ {2}([a-z]+)\b/gm)].map(([, name]) => name as string);
  const each = names
    .filter((name) => name !== 'rewind' && name !== 'help')
    .flatMap((name) => {
      const help = sandbox.ok(name, '--help');
      const alias = /^Usage: rewind-tui \w+\|(\w+)/.exec(help)?.[1];
      const actions = /The actions: ([^.]+)\./.exec(help.replace(/\s+/g, ' '))?.[1]?.split('; ') ?? [];
      const words = [...actions.map((action) => action.split(' ')[0]), ...flagsIn(help)];
      return [name, ...(alias ? [alias] : []), ...words.map((word) => `${name} ${word}`)];
    });
  return [...flagsIn(top), ...each];
}

/** Each key as `VIEW NAME KEY`. The page is generated from the browser's own tables, and another test keeps it so. */
function keys(): string[] {
  const [, ...sections] = fs.readFileSync(join(ROOT, 'docs/reference/keys.md'), 'utf8').split(/^## /m);
  const views = sections.flatMap((section) => /^In the (\w+)/.exec(section)?.[1] ?? []);
  return sections.flatMap((section) => {
    const view = /^In the (\w+)/.exec(section)?.[1];
    return [...section.matchAll(/^\| (`.+`) \| .+ \| `(\w+)` \|$/gm)].flatMap(([, listed = '', name]) =>
      (view ? [view] : views).flatMap((each) => listed.split(' ').map((key) => `${each} ${name} ${key.slice(1, -1)}`)),
    );
  });
}

async function mcpTools(sandbox: Sandbox) {
  const client = new Client({ name: 'test', version: '0' });
  const { project: cwd, env } = sandbox;
  await client.connect(new StdioClientTransport({ command: 'rewind-tui', args: ['mcp'], cwd, env }));
  const { tools } = await client.listTools();
  await client.close();
  return Object.fromEntries(
    tools.map(({ name, inputSchema }) => [
      name,
      { arguments: Object.keys(inputSchema.properties ?? {}), required: inputSchema.required ?? [] },
    ]),
  );
}

export async function readInterface(sandbox: Sandbox) {
  return {
    commands: commands(sandbox),
    configKeys: Object.keys(sandbox.json('config', 'list')),
    keys: keys(),
    mcpTools: await mcpTools(sandbox),
  };
}
