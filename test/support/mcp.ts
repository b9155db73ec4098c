import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import type { Sandbox } from './sandbox.ts';

/** Starts the real MCP server in a project. */
export async function connect(sandbox: Sandbox, cwd = sandbox.project) {
  const client = new Client({ name: 'test', version: '0' });
  await client.connect(new StdioClientTransport({ command: 'rewind-tui', args: ['mcp'], cwd, env: sandbox.env }));
  sandbox.onDispose(() => client.close());
  const call = async (name: string, args: Record<string, unknown> = {}) => {
    const { content, isError } = await client.callTool({ name, arguments: args });
    return `${isError ? 'ERROR ' : ''}${(content as { text: string }[])[0]?.text}`;
  };
  return { client, call };
}
