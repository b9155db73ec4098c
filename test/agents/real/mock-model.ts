// A scripted stand-in for the Anthropic Messages API, on loopback. It is the only thing that these tests mock.
import { createServer, type Server, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { networkInterfaces } from 'node:os';
import { json } from 'node:stream/consumers';
import type { Sandbox } from '../../support/sandbox.ts';

export type Call = readonly [tool: string, input: object];

interface Block {
  type: string;
  text?: string;
  id?: string;
  name?: string;
  input?: object;
  tool_use_id?: string;
}

interface ModelRequest {
  model: string;
  stream?: boolean;
  system?: unknown;
  tools?: { name: string }[];
  messages: { role: string; content: string | Block[] }[];
}

const blocksOf = ({ content }: ModelRequest['messages'][number]): Block[] =>
  typeof content === 'string' ? [{ type: 'text', text: content }] : content;

/** Every prompt in these tests is a word in square brackets, so it is easy to tell from what the agent adds. */
const promptIn = ({ text }: Block): string | undefined => /^\[([\w-]+)\]/.exec(text?.trim() ?? '')?.[1];

/** Returns the server's address. It refuses to start anywhere that an agent could reach a network. */
export async function listenOnLoopback(sandbox: Sandbox, server: Server): Promise<string> {
  if (Object.keys(networkInterfaces()).some((name) => name !== 'lo'))
    throw new Error('Real agents run only through `npm run test:agents`.');
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  sandbox.onDispose(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

export class MockModel {
  url = '';
  readonly requests: ModelRequest[] = [];
  readonly #scripts = new Map<string, readonly (readonly Call[])[]>();
  #serial = 0;

  static async start(sandbox: Sandbox): Promise<MockModel> {
    const model = new MockModel();
    const server = createServer(async (request, response) => {
      const body = (await json(request).catch(() => ({}))) as ModelRequest;
      if (/\/messages(\?|$)/.test(request.url ?? '')) model.#answer(body, response);
      else response.writeHead(200, { 'content-type': 'application/json' }).end('{"input_tokens":100}');
    });
    model.url = await listenOnLoopback(sandbox, server);
    return model;
  }

  /** Each step is the calls of one message. After the last, the model says `finished NAME`. */
  script(name: string, ...steps: (readonly Call[])[]): void {
    this.#scripts.set(name, steps);
  }

  get last(): ModelRequest {
    return this.requests.at(-1) as ModelRequest;
  }

  /** What the model was last shown: prompts, calls, results and its own closing words, in order. */
  history(): string[] {
    const names = new Map<string | undefined, string>();
    return this.last.messages.flatMap((message) =>
      blocksOf(message).flatMap((block) => {
        if (block.type === 'tool_use') return names.set(block.id, block.name ?? '') && [`call ${block.name}`];
        if (block.type === 'tool_result') return [`result ${names.get(block.tool_use_id)}`];
        if (message.role === 'assistant') return block.text?.startsWith('finished') ? [block.text] : [];
        return promptIn(block) ? [`[${promptIn(block)}]`] : [];
      }),
    );
  }

  #reply(request: ModelRequest): Block[] {
    if (!request.tools?.length) return [{ type: 'text', text: '{"title":"A title"}' }];
    this.requests.push(request);
    const at = request.messages.findLastIndex((message) => message.role === 'user' && blocksOf(message).some(promptIn));
    const name =
      blocksOf(request.messages[at] ?? { role: '', content: '' })
        .map(promptIn)
        .findLast(Boolean) ?? '';
    const step = request.messages.slice(at).filter(({ role }) => role === 'assistant').length;
    const calls = this.#scripts.get(name)?.[step];
    return (
      calls?.map(([tool, input]) => ({ type: 'tool_use', id: `toolu_${++this.#serial}`, name: tool, input })) ?? [
        { type: 'text', text: `finished ${name}` },
      ]
    );
  }

  #answer(request: ModelRequest, response: ServerResponse): void {
    const content = this.#reply(request);
    const ending = { stop_reason: content[0]?.type === 'text' ? 'end_turn' : 'tool_use', stop_sequence: null };
    const usage = { input_tokens: 100, output_tokens: 10 };
    const message = { id: `msg_${++this.#serial}`, type: 'message', role: 'assistant', model: request.model, usage };
    if (!request.stream)
      return void response
        .writeHead(200, { 'content-type': 'application/json' })
        .end(JSON.stringify({ ...message, ...ending, content }));
    const events = [
      { type: 'message_start', message: { ...message, content: [] } },
      ...content.flatMap((block, index) => [
        {
          type: 'content_block_start',
          index,
          content_block: block.input ? { ...block, input: {} } : { ...block, text: '' },
        },
        {
          type: 'content_block_delta',
          index,
          delta: block.input
            ? { type: 'input_json_delta', partial_json: JSON.stringify(block.input) }
            : { type: 'text_delta', text: block.text },
        },
        { type: 'content_block_stop', index },
      ]),
      { type: 'message_delta', delta: ending, usage },
      { type: 'message_stop' },
    ];
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    response.end(events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(''));
  }
}
