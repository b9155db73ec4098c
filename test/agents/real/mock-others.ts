// Scripted stand-ins for the APIs that Codex and Gemini CLI call. For the prompt `[NAME]`, each has NAME.txt written.
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import type { Sandbox } from '../../support/sandbox.ts';
import { listenOnLoopback } from './mock-model.ts';

export interface OtherModel {
  readonly url: string;
  /** The prompts and closing words in the last request. */
  history(): string[];
}

let serial = 0;
const marks = (conversation: unknown): string[] =>
  JSON.stringify(conversation).match(/(?<="text":")(\[\w+\]|finished \w+)(?=")/g) ?? [];
const nameIn = (history: readonly string[]): string =>
  history.findLast((mark) => mark.startsWith('['))?.slice(1, -1) ?? '';

function responses(input: { type?: string }[]): object[] {
  const name = nameIn(marks(input));
  const patch = `*** Begin Patch\n*** Add File: ${name}.txt\n+${name}\n*** End Patch\n`;
  const item = input.at(-1)?.type?.endsWith('_output')
    ? {
        type: 'message',
        id: `msg_${++serial}`,
        role: 'assistant',
        content: [{ type: 'output_text', text: `finished ${name}` }],
      }
    : {
        type: 'custom_tool_call',
        id: `ctc_${++serial}`,
        call_id: `call_${serial}`,
        name: 'exec',
        input: `await tools.apply_patch(${JSON.stringify(patch)});`,
      };
  const response = { id: `resp_${serial}`, usage: { input_tokens: 26_000, output_tokens: 10, total_tokens: 26_010 } };
  return [
    { type: 'response.created', response },
    { type: 'response.output_item.done', output_index: 0, item },
    { type: 'response.completed', response },
  ];
}

function generated(contents: unknown[], project: string): object[] {
  const name = nameIn(marks(contents));
  const part = JSON.stringify(contents.at(-1)).includes('functionResponse')
    ? { text: `finished ${name}` }
    : { functionCall: { name: 'write_file', args: { file_path: `${project}/${name}.txt`, content: `${name}\n` } } };
  return [
    {
      candidates: [{ content: { role: 'model', parts: [part] }, finishReason: 'STOP' }],
      usageMetadata: { promptTokenCount: 105_000, candidatesTokenCount: 10 },
    },
  ];
}

export async function startOtherModel(sandbox: Sandbox): Promise<OtherModel> {
  let last: unknown = [];
  const server = createServer(async (request, response) => {
    const { input, contents } = (await json(request).catch(() => ({}))) as { input?: []; contents?: [] };
    const isTurn = input ? JSON.stringify(input).includes('"exec"') : request.url?.includes('streamGenerate');
    if (!isTurn)
      return void response
        .writeHead(contents ? 200 : 404)
        .end('{"totalTokens":100,"candidates":[{"content":{"parts":[{"text":"{}"}]}}]}');
    // Codex asks for a session's title on the side.
    if (marks(input ?? contents).length > 0) last = input ?? contents;
    const events = input ? responses(input) : generated(contents ?? [], sandbox.project);
    response
      .writeHead(200, { 'content-type': 'text/event-stream' })
      .end(events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join(''));
  });
  return { url: await listenOnLoopback(sandbox, server), history: () => marks(last) };
}
