// The projects and histories that the benchmark runs on. All of it comes from a fixed seed.
import fs from 'node:fs';
import { ulid } from 'ulid';
import type { Checkpoint } from '../../src/store/entries.ts';
import { sessionRefOf } from '../../src/store/entries.ts';
import { encodeEntry } from '../../src/store/journal-line.ts';
import { PLAIN } from '../../src/store/trees.ts';
import type { Sandbox } from '../support/sandbox.ts';

const WORDS =
  'user order price total items cache index value result request config parse render update handle buffer stream token'.split(
    ' ',
  );

function seeded(seed: number): (below: number) => number {
  let state = seed + 1;
  return (below) => {
    state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0;
    return Math.floor((state / 2 ** 32) * below);
  };
}

/** Source-like text: mostly short files, some long, about 4 KB on average. */
export function sourceText(seed: number): string {
  const random = seeded(seed * 7919);
  const name = () => `${WORDS[random(WORDS.length)]}${random(90)}`;
  const functions = 2 + random(12) + (random(10) === 0 ? random(150) : 0);
  const block = () =>
    `export function ${name()}(${name()}: number, ${name()}: string) {\n  const ${name()} = ${name()}.${name()}(${random(9999)});\n  if (!${name()}) throw new Error('no ${name()}');\n  return ${name()} + ${name()};\n}\n`;
  return Array.from({ length: functions }, block).join('\n');
}

/** About 20 KB on average, as the files of Linux's source are. */
export const longSourceText = (seed: number): string =>
  [0, 1, 2, 3, 4].map((part) => sourceText(seed * 5 + part)).join('\n');

/** Sixteen files to a folder, three folders deep. */
export const sourcePath = (index: number): string =>
  `pkg${index >> 12}/mod${(index >> 8) & 15}/part${(index >> 4) & 15}/file${index}.ts`;

export function generateTree(sandbox: Sandbox, files: number, textOf = sourceText): void {
  sandbox.write('.gitignore', 'node_modules/\ndist/\n*.log\n');
  for (let index = 0; index < files; index++) sandbox.write(sourcePath(index), textOf(index));
}

const EDITS_A_TURN = 3;
const FILES = 48;

/**
 * A long history in one session. The first turn goes through the real hooks, and the others are written straight into the
 * store in its image, each with edits of its own. The transcript is padded to the size asked for with tool output.
 */
export async function generateHistory(sandbox: Sandbox, checkpoints: number, transcriptBytes: number) {
  const texts = Array.from({ length: FILES }, (_, index) => sourceText(index).slice(0, 3000).split('\n'));
  for (const [index, lines] of texts.entries()) sandbox.write(sourcePath(index), lines.join('\n'));
  const session = await sandbox.session();
  await session.turn('The first turn', () => session.write('first.ts', 'export {};\n'));
  const { store } = sandbox.open();
  const [, prompt, before, after, stop] = Array.from(store.journal.oldestFirst(), ({ entry }) => entry) as Checkpoint[];
  const turns = Math.ceil(checkpoints / (2 + 2 * EDITS_A_TURN));
  const padding = sourceText(1)
    .repeat(100)
    .slice(0, Math.max(0, transcriptBytes / turns / EDITS_A_TURN - 700) / 1.03);
  const random = seeded(checkpoints);
  const [journal, transcript] = [store.journal.file, session.transcript].map((file) => fs.openSync(file, 'a')) as [
    number,
    number,
  ];
  let head = stop as Checkpoint;
  let last = JSON.parse(fs.readFileSync(session.transcript, 'utf8').trim().split('\n').at(-1) as string).uuid;
  let serial = 0;

  const say = (type: string, content: unknown, more = {}): void => {
    const uuid = `00000000-0000-4000-8000-${String(++serial).padStart(12, '0')}`;
    if (transcriptBytes > 0)
      fs.writeSync(
        transcript,
        `${JSON.stringify({ parentUuid: last, type, message: { id: uuid, role: type, content }, uuid, ...more })}\n`,
      );
    last = uuid;
  };
  store.objects.inPack(() => {
    const blobOf = (index: number) => ({
      mode: PLAIN,
      id: store.objects.write('blob', Buffer.from(texts[index]?.join('\n') ?? '')),
    });
    const items = new Map(texts.map((_, index) => [sourcePath(index), blobOf(index)]));
    items.set('first.ts', { mode: PLAIN, id: store.objects.write('blob', Buffer.from('export {};\n')) });
    const folderOf = (part: number) => ({
      mode: 0o40000,
      id: store.trees.write(
        [...items].slice(part * 16, part * 16 + 16).map(([path, item]) => [path.split('/').at(-1) as string, item]),
      ),
    });
    const parts = new Map([0, 1, 2].map((part) => [`pkg0/mod0/part${part}`, folderOf(part)]));
    for (let turn = 0; turn < turns; turn++) {
      const time = Date.now() - (turns - turn) * 30_000;
      const [turnId, promptId] = [ulid(time), `prompt-${turn}`];
      const add = (like: Checkpoint | undefined, fields: Partial<Checkpoint>, place = {}): void => {
        const anchor = { ...like?.anchor, promptId, message: last, ...place };
        head = {
          ...like,
          id: ulid(time),
          parent: head.id,
          tree: head.tree,
          time: new Date(time).toISOString(),
          turn: turnId,
          order: (head.order ?? 0) + 1,
          anchor,
          ...fields,
        } as Checkpoint;
        fs.writeSync(journal, encodeEntry(head));
      };
      const text = `Turn ${turn}: make the ${WORDS[random(WORDS.length)]} ${WORDS[random(WORDS.length)]} faster`;
      const opens = { previous: { turn: head.turn }, project: sandbox.project };
      add(prompt, { id: turnId, prompt: text, description: text });
      const tip = { type: 'tip', ...sessionRefOf(head.anchor), conversation: session.id, tip: { turn: turnId }, opens };
      fs.writeSync(journal, encodeEntry(tip));
      say('user', text, { promptId, origin: { kind: 'human' } });
      for (let edit = 0; edit < EDITS_A_TURN; edit++) {
        const index = random(FILES);
        const [path, callId, lines] = [sourcePath(index), `toolu_${turn}_${edit}`, texts[index] as string[]];
        const tool = { name: 'Edit', kind: 'edit' as const, paths: [path], detail: path };
        say('assistant', [{ type: 'tool_use', id: callId, name: 'Edit', input: { file_path: path } }]);
        add(before, { tool, major: edit === 0, description: `Edit ${path}` }, { callId });
        lines[random(lines.length)] = `  const ${WORDS[random(WORDS.length)]} = update(${turn}, ${edit});`;
        items.set(path, blobOf(index));
        parts.set(`pkg0/mod0/part${index >> 4}`, folderOf(index >> 4));
        const tree = store.trees.build([...parts, ['first.ts', items.get('first.ts')]] as never);
        const authors = [
          { by: 'agent' as const, conversation: session.id, turn: turnId, step: head.id, files: 1, paths: [path] },
        ];
        add(after, { tool, tree, authors, step: head.id, description: `After Edit ${path}` }, { callId });
        say('user', [{ type: 'tool_result', tool_use_id: callId, content: padding }], { promptId });
      }
      say('assistant', [{ type: 'text', text: `Turn ${turn} is done.` }]);
      add(stop, { reply: `Turn ${turn} is done.` });
    }
  });
  for (const fd of [journal, transcript]) fs.closeSync(fd);
  for (const [index, lines] of texts.entries()) sandbox.write(sourcePath(index), lines.join('\n'));
  store.flush();
  return { session: session.id, transcript: session.transcript, turns };
}
