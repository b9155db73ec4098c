// Plays a real agent's recorded hooks, with its transcript growing between them as it did.
import fs from 'node:fs';
import { join } from 'node:path';
import { FIXTURES, type Sandbox } from './sandbox.ts';

export interface Recording {
  readonly agent: string;
  readonly hooks: string;
  /** In the order in which the hooks first name them. */
  readonly transcripts: readonly string[];
  /** For an agent whose payloads do not name it: where in the home its only transcript is. */
  readonly path?: string;
}

const claude = (name: string, ...more: string[]): Recording => ({
  agent: 'claude',
  hooks: `claude/${name}/hooks.jsonl`,
  transcripts: ['transcript', ...more].map((file) => `claude/${name}/${file}.jsonl`),
});
const droid = (ending: string): Recording => ({
  agent: 'droid',
  hooks: `droid/hooks${ending}.jsonl`,
  transcripts: [`droid/session${ending}.jsonl`],
});

/** Its payloads hold the messages, and the hook keeps those in the store. */
const opencode = (version: number): Recording => ({
  agent: 'opencode',
  hooks: `opencode/hooks-${version}.jsonl`,
  transcripts: [],
});

export const RECORDINGS = {
  simple: claude('simple'),
  parallel: claude('parallel'),
  subagent: claude('subagent'),
  interrupted: claude('interrupted'),
  nativeRewind: claude('native-rewind'),
  compaction: claude('compaction', 'transcript-2'),
  codex: { agent: 'codex', hooks: 'codex/hooks.jsonl', transcripts: ['codex/rollout.jsonl'] },
  gemini: { agent: 'gemini', hooks: 'gemini/hooks.jsonl', transcripts: ['gemini/session.jsonl'] },
  copilot: {
    agent: 'copilot',
    hooks: 'copilot/hooks.jsonl',
    transcripts: ['copilot/events.jsonl'],
    path: '.copilot/session-state/9ed695a2-3eeb-48ff-b496-156d39a4244e/events.jsonl',
  },
  pi: { agent: 'pi', hooks: 'pi/hooks.jsonl', transcripts: ['pi/session.jsonl'] },
  opencode1: opencode(1),
  opencode2: opencode(2),
  droid: droid(''),
  droidPatch: droid('-applypatch'),
};

export const fixtureText = (sandbox: Sandbox, file: string): string =>
  fs
    .readFileSync(join(FIXTURES, file), 'utf8')
    .replace(/\/home\/dev\/(project|my_app\.v2)/g, sandbox.project)
    .replaceAll('/home/dev', sandbox.home);

/** Returns the paths of the transcripts. */
export async function replay(sandbox: Sandbox, recording: Recording): Promise<string[]> {
  const { agent, hooks, transcripts } = recording;
  const linesOf = (file: string) => fixtureText(sandbox, file).split(/(?<=\n)/);
  const texts = new Map<string, string[]>();
  for (const line of linesOf(hooks)) {
    const { linesOnDisk, payload: own, stdin } = JSON.parse(line);
    const payload = own ?? stdin;
    const path = recording.path ? join(sandbox.home, recording.path) : payload.transcript_path;
    if (transcripts.length > 0 && !texts.has(path)) texts.set(path, linesOf(transcripts[texts.size] as string));
    if (linesOnDisk > 0) sandbox.write(path, texts.get(path)?.slice(0, linesOnDisk).join('') ?? '');
    await sandbox.fire(payload, agent);
  }
  for (const [path, lines] of texts) sandbox.write(path, lines.join(''));
  if (transcripts.length > 0) return [...texts.keys()];
  return [...new Set(sandbox.checkpoints().flatMap(({ anchor }) => anchor?.transcript ?? []))];
}
