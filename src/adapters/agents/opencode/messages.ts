// A session's messages in one form for both versions of opencode, which is the form that our copies of sessions have.
//
// A fork gives every message a new id, and keeps its time. So a message is named here by a key that is made from its
// time, and an anchor holds in a fork as it did in the original.

import { createHash } from 'node:crypto';
import type { Block } from '../jsonl/format.ts';

type Fields = Readonly<Record<string, unknown>>;

export interface Message {
  readonly key: string;
  /** `note` is what we have told the model with the next prompt. */
  readonly kind: 'prompt' | 'reply' | 'summary' | 'note' | 'other';
  readonly blocks: readonly Block[];
  /** How many pictures or documents came with a prompt. */
  readonly attachments?: number;
  /** The tokens in the model's context after a reply. */
  readonly tokens?: number;
}

/** A message, with the id that opencode has for it in one session. */
export interface StoredMessage {
  readonly id: string;
  readonly message: Message;
}

interface Tokens {
  readonly input: number;
  readonly output: number;
  readonly reasoning: number;
  readonly cache: { readonly read: number; readonly write: number };
}

interface Timed {
  readonly id: string;
  readonly time: { readonly created: number };
}

export interface Version1Part {
  readonly type: string;
  readonly text?: string;
  readonly synthetic?: boolean;
  readonly url?: string;
  readonly tool?: string;
  readonly callID?: string;
  readonly state?: {
    readonly status: string;
    readonly input?: Fields;
    readonly output?: string;
    readonly error?: string;
  };
}

export interface Version1Message {
  readonly info: Timed & { readonly role: string; readonly summary?: unknown; readonly tokens?: Tokens };
  readonly parts: readonly Version1Part[];
}

interface Version2Part {
  readonly type: string;
  readonly text?: string;
  readonly id?: string;
  readonly name?: string;
  readonly state?: {
    readonly status: string;
    readonly input?: Fields | string;
    readonly content?: readonly { readonly text?: string }[];
    readonly error?: { readonly message?: string };
  };
}

export interface Version2Message extends Timed {
  readonly type: string;
  readonly text?: string;
  readonly description?: string;
  readonly status?: string;
  readonly files?: readonly { readonly mime?: string }[];
  readonly content?: readonly Version2Part[];
  readonly tokens?: Tokens;
  readonly model?: { readonly id: string; readonly providerID: string };
}

export const NOTE_DESCRIPTION = 'rewind-tui';
/** The copy is for reading and for finding a place. opencode itself has the whole of each result. */
const LONGEST_RESULT = 4000;

const textBlock = (text = ''): Block => ({ type: 'text', text });

function tokensOf(tokens: Tokens | undefined): number | undefined {
  return (
    tokens && (tokens.input + tokens.output + tokens.reasoning + tokens.cache.read + tokens.cache.write || undefined)
  );
}

function callBlocks(id: string, name: string, input: unknown, status: string | undefined, result: string): Block[] {
  const call: Block = { type: 'call', id, name, input: typeof input === 'object' && input ? { ...input } : {} };
  if (status !== 'completed' && status !== 'error') return [call];
  return [call, { type: 'result', id, text: result.slice(0, LONGEST_RESULT), failed: status === 'error' }];
}

/** Several messages can be made in one millisecond, so the key also has the type and the text that never change. */
function stored({ id, time }: Timed, type: string, text: string, message: Omit<Message, 'key'>): StoredMessage {
  const mark = createHash('sha1').update(`${type} ${text}`).digest('hex').slice(0, 6);
  return { id, message: { key: `${time.created}-${mark}`, ...message } };
}

export function typedText(parts: readonly Version1Part[]): string {
  return parts.flatMap(({ type, text, synthetic }) => (type === 'text' && !synthetic ? (text ?? '') : [])).join('\n');
}

function version1Blocks({ type, text, tool = '', callID = '', state }: Version1Part): Block[] {
  if (type === 'text') return [textBlock(text)];
  return type === 'tool'
    ? callBlocks(callID, tool, state?.input, state?.status, state?.output ?? state?.error ?? '')
    : [];
}

export function fromVersion1({ info, parts }: Version1Message): StoredMessage {
  if (info.role === 'user') {
    const text = typedText(parts);
    const attachments = parts.filter(({ url }) => url?.startsWith('data:')).length;
    // A compaction, and a command that the user ran, begin with a message that nobody typed.
    const kind = text || attachments > 0 ? 'prompt' : 'other';
    return stored(info, 'user', text, { kind, blocks: [textBlock(text)], attachments });
  }
  if (info.summary === true) return stored(info, 'assistant', '', { kind: 'summary', blocks: [] });
  const blocks = parts.flatMap(version1Blocks);
  return stored(info, 'assistant', '', { kind: 'reply', blocks, tokens: tokensOf(info.tokens) });
}

function version2Blocks({ type, text, id = '', name = '', state }: Version2Part): Block[] {
  if (type === 'text') return [textBlock(text)];
  const result = state?.error?.message ?? state?.content?.flatMap((part) => part.text ?? []).join('\n') ?? '';
  return type === 'tool' ? callBlocks(id, name, state?.input, state?.status, result) : [];
}

function version2Content(message: Version2Message): Omit<Message, 'key'> {
  switch (message.type) {
    case 'user': {
      const attachments = message.files?.filter(({ mime }) => /^image\/|pdf$/.test(mime ?? '')).length;
      return { kind: 'prompt', blocks: [textBlock(message.text)], attachments };
    }
    case 'assistant':
      return {
        kind: 'reply',
        blocks: (message.content ?? []).flatMap(version2Blocks),
        tokens: tokensOf(message.tokens),
      };
    case 'compaction':
      return { kind: message.status === 'completed' ? 'summary' : 'other', blocks: [] };
    default:
      return { kind: message.description === NOTE_DESCRIPTION ? 'note' : 'other', blocks: [] };
  }
}

export const fromVersion2 = (message: Version2Message): StoredMessage =>
  stored(message, message.type, message.text ?? '', version2Content(message));
