// Scripted stand-ins for the APIs that Codex and Gemini CLI call. For the prompt `[NAME]`, each has NAME.txt written.
// For `[exit3]`, it runs `./test.sh 3`.
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import type { Sandbox } from '../support/sandbox.ts';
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

const testCommand = (name: string): string | null => (name.startsWith('exit') ? `./test.sh ${name.slice(4)}` : null);

function responses(input: { type?: string }[]): object[] {
  const name = nameIn(marks(input));
  const patch = `*** Begin Patch\n*** Add File: ${name}.txt\n+${name}\n*** End Patch\n`;
  const cmd = testCommand(name);
  const script = cmd
    ? `await tools.exec_command(${JSON.stringify({ cmd })});`
    : `await tools.apply_patch(${JSON.stringify(patch)});`;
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
        input: script,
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
  const command = testCommand(name);
  const functionCall = command
    ? { name: 'run_shell_command', args: { command } }
    : { name: 'write_file', args: { file_path: `${project}/${name}.txt`, content: `${name}\n` } };
  const part = JSON.stringify(contents.at(-1)).includes('functionResponse')
    ? { text: `finished ${name}` }
    : { functionCall };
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
