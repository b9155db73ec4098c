// Our own parsers, on mangled real input: no crash, no hang, and nothing written outside the store.
import fs from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { transcript as claude } from '../../src/adapters/agents/claude/transcript.ts';
import { transcript as codex } from '../../src/adapters/agents/codex/transcript.ts';
import { transcript as copilot } from '../../src/adapters/agents/copilot/transcript.ts';
import { transcript as droid } from '../../src/adapters/agents/droid/transcript.ts';
import { transcript as gemini } from '../../src/adapters/agents/gemini/transcript.ts';
import { findPosition } from '../../src/adapters/agents/jsonl/anchors.ts';
import { cutAt } from '../../src/adapters/agents/jsonl/cut.ts';
import { readTurn } from '../../src/adapters/agents/jsonl/read-turn.ts';
import { Transcript } from '../../src/adapters/agents/jsonl/transcript.ts';
import { writeCut } from '../../src/adapters/agents/jsonl/write-cut.ts';
import { transcript as opencode } from '../../src/adapters/agents/opencode/transcript.ts';
import { transcript as pi } from '../../src/adapters/agents/pi/transcript.ts';
import { KeyReader } from '../../src/apps/browser/terminal/keys.ts';
import { Refusal } from '../../src/base/errors.ts';
import { listCheckpoints } from '../../src/model/log.ts';
import { resolveReference } from '../../src/model/references.ts';
import { Project } from '../../src/operations/index.ts';
import { LiveRows } from '../../src/operations/inspect/live-rows.ts';
import { decodeEntry, encodeEntry } from '../../src/store/journal-line.ts';
import { readProblems } from '../../src/store/problems.ts';
import { effort, PATIENCE, SEED } from '../support/effort.ts';
import { fixtureText, RECORDINGS, replay } from '../support/fixtures.ts';
import { Sandbox } from '../support/sandbox.ts';

const FORMATS = { claude, codex, copilot, droid, gemini, opencode, pi };
const runs = (quick: number) => ({ seed: SEED, numRuns: effort(quick, quick * 20) });
const options = { timeout: PATIENCE };
const recordings = Object.entries(RECORDINGS);
const oddValue = fc.oneof(
  fc.jsonValue({ maxDepth: 2 }),
  fc.constantFrom(undefined, '', '../../../x', '/', '\0', '__proto__', 'x'.repeat(5000)),
);
const mutation = fc.tuple(fc.nat(), fc.nat(), oddValue);

/** Replaces one field, at any depth. */
function mangled(json: string, place: number, value: unknown): string {
  let fields = 0;
  JSON.parse(json, (_, own) => (fields++ ? own : own));
  let at = 0;
  return JSON.stringify(JSON.parse(json, (_, own) => (at++ === place % fields ? value : own))) ?? '';
}

test.each(recordings)('payloads: %s', options, async (_, { agent, hooks }) => {
  const sandbox = new Sandbox();
  const payloads = fixtureText(sandbox, hooks)
    .trim()
    .split('\n')
    .map((line) => JSON.stringify(JSON.parse(line).payload ?? JSON.parse(line).stdin));
  const property = fc.asyncProperty(mutation, async ([which, place, value]) => {
    await sandbox.fire(mangled(payloads[which % payloads.length] as string, place, value), agent);
  });
  await fc.assert(property, runs(80));
  for (const { message } of readProblems(sandbox.host, '/', true)) expect(message).toMatch(/^The hook payload/);
  expect(sandbox.checkpoints().length).toBeGreaterThan(0);
  expect(new LiveRows().of(sandbox.store, sandbox.checkpoints()).length).toBeGreaterThan(0);
  expect(Project.all(sandbox.host).map(({ root }) => root)).toEqual([sandbox.project]);
  expect([sandbox.state(), fs.readdirSync(sandbox.home)]).toEqual([{}, ['.local', 'project']]);
});

test.each(recordings)('transcripts: %s', options, async (_, recording) => {
  const sandbox = new Sandbox();
  const [original = ''] = await replay(sandbox, recording);
  const anchors = sandbox.checkpoints().flatMap(({ anchor }) => anchor ?? []);
  const lines = sandbox.read(original)?.trim().split('\n') ?? [];
  const ids = [...lines.join().matchAll(/"(?:uuid|id)":"([^"]+)"/g)].map(([, id]) => id);
  // Ids in the wrong places make loops and crossed links.
  const change = fc.tuple(fc.nat(), fc.nat(), fc.oneof(oddValue, fc.constantFrom(...ids)));
  const [file, out] = [join(sandbox.folder, 'in.jsonl'), join(sandbox.folder, 'out.jsonl')];
  let cuts = 0;
  const property = fc.property(fc.array(change, { maxLength: 40, size: 'max' }), fc.nat(3000), (changes, torn) => {
    const copy = [...lines];
    for (const [which, place, value] of changes)
      copy[which % copy.length] = mangled(lines[which % copy.length] as string, place, value);
    fs.writeFileSync(file, copy.join('\n').slice(0, -torn - 1));
    const transcript = new Transcript(FORMATS[recording.agent], file);
    for (const anchor of anchors) {
      readTurn(transcript, anchor);
      const place = findPosition(transcript, anchor);
      const cut = place && cutAt(transcript, place);
      if (cut && ++cuts % 10 === 0) writeCut(cut, out);
    }
  });
  fc.assert(property, runs(40));
  expect(cuts).toBeGreaterThan(40);
});

test('the journal: damage costs only the lines that it touches', options, async () => {
  const sandbox = new Sandbox();
  await replay(sandbox, RECORDINGS.simple);
  const originals = sandbox.checkpoints();
  const { file } = sandbox.store.journal;
  const bytes = fs.readFileSync(file);
  const property = fc.property(fc.array(fc.tuple(fc.nat(bytes.length - 1), fc.nat(255)), { maxLength: 4 }), (flips) => {
    const copy = Buffer.from(bytes);
    for (const [at, value] of flips) copy[at] = value;
    fs.writeFileSync(file, copy);
    const read = sandbox.checkpoints();
    expect(originals).toEqual(expect.arrayContaining(read));
    expect(read.length).toBeGreaterThanOrEqual(originals.length - 2 * flips.length);
    expect([...listCheckpoints(sandbox.store, { all: true })]).toHaveLength(read.length);
    new LiveRows().of(sandbox.store, read);
  });
  fc.assert(property, runs(200));
  const roundTrip = fc.property(fc.string({ unit: 'binary' }), (description) => {
    const entry = { ...originals[0], description } as never;
    expect(decodeEntry(Buffer.from(encodeEntry(entry).slice(0, -1)))).toEqual(entry);
  });
  fc.assert(roundTrip, runs(200));
});

test('references: a checkpoint of this store, or a refusal', options, async () => {
  const sandbox = new Sandbox();
  await replay(sandbox, RECORDINGS.simple);
  const { store } = sandbox;
  const ids = sandbox.checkpoints().map(({ id }) => id);
  const piece = fc.oneof(
    fc.string({ unit: 'binary' }),
    fc.constantFrom(
      'HEAD',
      'main',
      '~',
      '@{',
      '}',
      'sha1:',
      'ws:',
      '9'.repeat(30),
      '1',
      'm-ago',
      '../',
      '2026-13-45',
      ...ids.map((id) => id.slice(-5)),
    ),
  );
  const property = fc.property(fc.array(piece, { maxLength: 4 }), (pieces) => {
    try {
      expect(ids).toContain(resolveReference(store, pieces.join(''), Date.now()).id);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
    }
  });
  fc.assert(property, runs(1000));
});

test('keys: the same however the input is split', () => {
  const sequence = fc.constantFrom(
    'j',
    'é',
    '\r',
    '\x1b[A',
    '\x1b[6~',
    '\x1b[1;5P',
    '\x1b[<64;1;1M',
    '\x1b[200~r\r\x1b[201~',
  );
  const property = fc.property(fc.array(sequence), fc.nat(), (sequences, place) => {
    const [text, reader] = [sequences.join(''), new KeyReader()];
    const at = place % (text.length + 1);
    expect([...reader.read(text.slice(0, at)), ...reader.read(text.slice(at))]).toEqual(new KeyReader().read(text));
  });
  fc.assert(property, runs(500));
});
