// A scripted stand-in for the Anthropic Messages API, on loopback. It is the only thing that these tests mock.
import { createServer, type Server, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { networkInterfaces } from 'node:os';
import { json } from 'node:stream/consumers';
import type { Sandbox } from '../support/sandbox.ts';

export type Call = readonly [tool: string, input: object];

/** The calls of one message. A function is given the request as JSON, and may hold the answer back. */
export type Step = readonly Call[] | ((request: string) => readonly Call[] | Promise<readonly Call[]>);

interface Block {
  type: string;
  text?: string;
  id?: string;
  name?: string;
  input?: object;
  tool_use_id?: string;
  content?: unknown;
}

export interface ModelRequest {
  receivedAt: number;
  model: string;
  stream?: boolean;
  system?: unknown;
  tools?: { name: string }[];
  messages: { role: string; content: string | Block[] }[];
}

const blocksOf = ({ content }: ModelRequest['messages'][number]): Block[] =>
  typeof content === 'string' ? [{ type: 'text', text: content }] : content;

/** Every prompt or plan in these tests is a word in square brackets, so it is easy to tell from what the agent adds. */
const PROMPT =
  /^(?:Implement the following plan:\s+|<current_datetime>.*\s+|You are a subagent .*\s+|<teammate-message .*\s+|(?:<system-reminder>\s+)?The user sent a new message .*\s+)?\[([\w-]+)\]/;
const promptIn = ({ text }: Block): string | undefined => PROMPT.exec(text?.trim() ?? '')?.[1];

/** The last prompt of a request, and how many messages the model has answered it with. */
function positionOf({ messages }: ModelRequest, sentences: readonly string[]): { name: string; step: number } {
  const nameIn = (block: Block) => promptIn(block) ?? sentences.find((sentence) => block.text?.trim() === sentence);
  const at = messages.findLastIndex((message) => message.role === 'user' && blocksOf(message).some(nameIn));
  const prompt = messages[at];
  return {
    name: (prompt && blocksOf(prompt).map(nameIn).findLast(Boolean)) ?? '',
    step: messages.slice(at).filter(({ role }) => role === 'assistant').length,
  };
}

/** The text that a request adds after the model's last message: a prompt or results, and what comes with them. */
export function newTextIn({ messages }: ModelRequest): string[] {
  const added = messages.slice(messages.findLastIndex(({ role }) => role === 'assistant') + 1);
  return added.flatMap(blocksOf).map(({ text, content }) => text ?? (typeof content === 'string' ? content : ''));
}

/** Returns the server's address. It refuses to start anywhere that an agent could reach a network. */
export async function listenOnLoopback(sandbox: Sandbox, server: Server): Promise<string> {
  if (Object.keys(networkInterfaces()).some((name) => name !== 'lo'))
    throw new Error('Real agents run only through `npm run test:agents`.');
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  sandbox.onDispose(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

const THINKING = [
  { type: 'content_block_start', index: 0, content_block: { type: 'thinking', thinking: '', signature: '' } },
  { type: 'content_block_delta', index: 0, delta: { type: 'thinking_delta', thinking: 'Let me see.' } },
  { type: 'content_block_delta', index: 0, delta: { type: 'signature_delta', signature: 'signed' } },
  { type: 'content_block_stop', index: 0 },
];

export class MockModel {
  url = '';
  /** What each answer says that its request took of the context. */
  inputTokens = 100;
  /** Each answer then begins with a thinking block. */
  thinks = false;
  readonly requests: ModelRequest[] = [];
  readonly #scripts = new Map<string, readonly Step[]>();
  readonly #requestsByPrompt = new Map<string, ModelRequest[]>();
  readonly #closingWords = new Map<string, string>();
  #serial = 0;

  static async start(sandbox: Sandbox): Promise<MockModel> {
    const model = new MockModel();
    const server = createServer(async (request, response) => {
      const body = (await json(request).catch(() => ({}))) as ModelRequest;
      if (/\/messages(\?|$)/.test(request.url ?? ''))
        await model.#answer({ ...body, receivedAt: Date.now() }, response);
      else response.writeHead(200, { 'content-type': 'application/json' }).end('{"input_tokens":100}');
    });
    model.url = await listenOnLoopback(sandbox, server);
    return model;
  }

  /** Each step is the calls of one message. After the last, the model says `finished NAME`. */
  script(name: string, ...steps: Step[]): void {
    this.#scripts.set(name, steps);
  }

  /** The same for a picture, in which the prompt and the closing words are whole sentences. */
  converse(prompt: string, steps: readonly Step[], closingWords: string): void {
    this.#scripts.set(prompt, steps);
    this.#closingWords.set(prompt, closingWords);
  }

  get last(): ModelRequest {
    return this.requests.at(-1) as ModelRequest;
  }

  /** The requests in which this was the last prompt, oldest first. */
  requestsFor(name: string): readonly ModelRequest[] {
    return this.#requestsByPrompt.get(name) ?? [];
  }

  /** What the model was shown, by default last: prompts, calls, results and its own closing words, in order. */
  history(request = this.last): string[] {
    const names = new Map<string | undefined, string>();
    return request.messages.flatMap((message) =>
      blocksOf(message).flatMap((block) => {
        if (block.type === 'tool_use') return names.set(block.id, block.name ?? '') && [`call ${block.name}`];
        if (block.type === 'tool_result') return [`result ${names.get(block.tool_use_id)}`];
        if (message.role === 'assistant') return block.text?.startsWith('finished') ? [block.text] : [];
        return promptIn(block) ? [`[${promptIn(block)}]`] : [];
      }),
    );
  }

  async #reply(request: ModelRequest): Promise<Block[]> {
    if (!request.tools?.length) return [{ type: 'text', text: '{"title":"A title"}' }];
    this.requests.push(request);
    const { name, step } = positionOf(request, [...this.#closingWords.keys()]);
    this.#requestsByPrompt.set(name, [...this.requestsFor(name), request]);
    const scripted = this.#scripts.get(name)?.[step];
    const calls = typeof scripted === 'function' ? await scripted(JSON.stringify(request)) : scripted;
    if (!calls?.length) return [{ type: 'text', text: this.#closingWords.get(name) ?? `finished ${name}` }];
    return calls.map(([tool, input]) => ({ type: 'tool_use', id: `toolu_${++this.#serial}`, name: tool, input }));
  }

  async #answer(request: ModelRequest, response: ServerResponse): Promise<void> {
    const content = await this.#reply(request);
    const ending = { stop_reason: content[0]?.type === 'text' ? 'end_turn' : 'tool_use', stop_sequence: null };
    const usage = { input_tokens: this.inputTokens, output_tokens: 10 };
    const message = { id: `msg_${++this.#serial}`, type: 'message', role: 'assistant', model: request.model, usage };
    if (!request.stream)
      return void response
        .writeHead(200, { 'content-type': 'application/json' })
        .end(JSON.stringify({ ...message, ...ending, content }));
    const events = [
      { type: 'message_start', message: { ...message, content: [] } },
      ...(this.thinks ? THINKING : []),
      ...content
        .map((block, at) => [block, at + Number(this.thinks)] as const)
        .flatMap(([block, index]) => [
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
