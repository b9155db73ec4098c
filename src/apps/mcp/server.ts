// The tools as an agent sees them. Their names and arguments are public.

import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import * as z from 'zod';
import type { Host } from '../../base/host.ts';
import { shorten } from '../../base/text.ts';
import { LEVELS, VERSION } from '../../operations/index.ts';
import { Tools } from './tools.ts';

const reference = z
  .string()
  .max(200)
  .describe('A checkpoint id, a pin, a branch, HEAD, HEAD~N, @{5m-ago}, git:REV or ws:WORKTREE');
const page = z.number().int().min(1).max(100_000).optional().describe('For a reply that is too long for one');
const paths = z.array(z.string().max(4096)).max(200).optional().describe("Relative to the project's root");
const READS = { readOnlyHint: true, openWorldHint: false };

function answering<Args>(tools: Tools, work: (args: Args) => string | Promise<string>) {
  return async (args: Args) => {
    try {
      return { content: [{ type: 'text' as const, text: await work(args) }] };
    } catch (error) {
      return { content: [{ type: 'text' as const, text: shorten(tools.describeFailure(error), 2000) }], isError: true };
    }
  };
}

export async function serveMcp(host: Host): Promise<void> {
  const tools = new Tools(host);
  const server = new McpServer({ name: 'rewind-tui', version: VERSION });
  server.registerTool(
    'save',
    {
      description: "Take a checkpoint of the project's files, with notes for whoever resumes the work.",
      inputSchema: {
        summary: z.string().min(1).max(400).describe('The state of the work in one line'),
        context: z.string().max(8000).optional().describe('The goal, what was decided, and what comes next'),
        tags: z.array(z.string().max(100)).max(20).optional(),
      },
      annotations: { destructiveHint: false, openWorldHint: false },
    },
    answering(tools, (args) => tools.save(args)),
  );
  server.registerTool(
    'list',
    {
      description: 'List the major checkpoints, newest first.',
      inputSchema: { tag: z.string().optional(), page },
      annotations: READS,
    },
    answering(tools, (args) => tools.list(args)),
  );
  server.registerTool(
    'search',
    {
      description: 'Find checkpoints by words in prompts, replies, commands, descriptions, tags and paths.',
      inputSchema: { query: z.string().min(1).max(500), page },
      annotations: READS,
    },
    answering(tools, (args) => tools.search(args)),
  );
  server.registerTool(
    'diff',
    {
      description: 'The changes from one checkpoint to another, or to the files as they are now.',
      inputSchema: { from: reference, to: reference.optional(), paths, page },
      annotations: READS,
    },
    answering(tools, (args) => tools.diff(args)),
  );
  server.registerTool(
    'blame',
    {
      description:
        'Find out why lines of a file are there: for each, the step that wrote it and the prompt behind that.',
      inputSchema: {
        path: z.string().min(1).max(4096).describe("Relative to the project's root"),
        from: z.number().int().min(1).optional().describe('The first line'),
        to: z.number().int().min(1).optional().describe('The last line'),
        ref: reference.optional(),
        page,
      },
      annotations: READS,
    },
    answering(tools, (args) => tools.blame(args)),
  );
  server.registerTool(
    'resume',
    {
      description:
        'Read where the work stood at a checkpoint (default: the latest work), to go on with it. No file changes.',
      inputSchema: {
        ref: reference.optional(),
        level: z
          .enum(LEVELS)
          .optional()
          .describe('summary: a line. context (default): a paragraph. full: the conversation'),
        page,
      },
      annotations: READS,
    },
    answering(tools, (args) => tools.resume(args)),
  );
  server.registerTool(
    'restore',
    {
      description:
        'Put the files back as they were at a checkpoint, and without paths your own unpushed commits too. Without confirm it only returns the plan.',
      // A mistyped `paths` must not pass for none, which is the whole project.
      inputSchema: z.strictObject({ ref: reference, paths, confirm: z.boolean().optional(), page }),
      annotations: { destructiveHint: true, openWorldHint: false },
    },
    answering(tools, (args) => tools.restore(args)),
  );
  await server.connect(new StdioServerTransport());
}
