import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { gzipSync } from 'node:zlib';
import { Header } from 'tar';
import { expect, test } from 'vitest';
import { Sandbox } from '../../support/sandbox.ts';

type Files = Record<string, string>;

function archive(files: Files): Buffer {
  const blocks = Object.entries(files).flatMap(([path, text]) => {
    const [header, body] = [Buffer.alloc(512), Buffer.alloc(Math.ceil(text.length / 512) * 512)];
    new Header({ path, size: text.length, mode: 0o644, type: 'File', mtime: new Date(0) }).encode(header);
    body.write(text);
    return [header, body];
  });
  return gzipSync(Buffer.concat([...blocks, Buffer.alloc(1024)]));
}

function snapshot(
  sandbox: Sandbox,
  day: number,
  files: Files,
  parts: Record<string, string | Buffer>,
  more = {},
): void {
  const fileHashes = Object.fromEntries(
    Object.entries(files).map(([path, text]) => [path, createHash('sha256').update(text).digest('hex')]),
  );
  const manifest = {
    name: `s${day}`,
    timestamp: `2026-01-0${day}T00:00:00Z`,
    description: `Day ${day}`,
    files: Object.keys(files),
    fileHashes,
    ...more,
  };
  for (const [name, content] of Object.entries({ ...parts, 'manifest.json': JSON.stringify(manifest) }))
    sandbox.write(`.claudepoint/snapshots/s${day}/${name}`, content);
}

test('full and incremental snapshots come in once, and restore without deleting what they never held', () => {
  const sandbox = new Sandbox();
  const first = { a: 'a1', 'src/b': 'b1', gone: 'g' };
  snapshot(sandbox, 1, first, { 'files.tar.gz': archive(first) });
  const second = { a: 'a2', 'src/b': 'b1', 'src/c': 'c' };
  snapshot(
    sandbox,
    2,
    second,
    { 'modified/a': 'a2', 'added/src/c': 'c', 'deleted.json': '["gone"]' },
    { type: 'INCREMENTAL', baseCheckpoint: 's1' },
  );
  sandbox.writeAll({ a: 'now', 'dist/built': 'mine' });
  const head = sandbox.save();
  const { imported } = sandbox.json('import', 'claudepoint');
  expect(sandbox.checkpoints('import').map((checkpoint) => sandbox.captured(checkpoint))).toEqual([first, second]);
  expect(sandbox.json('import', 'claudepoint')).toMatchObject({ imported: [], known: ['s1', 's2'] });
  expect(sandbox.json('show', 'HEAD').id).toBe(head);
  expect(sandbox.ok('diff', imported[0].id, imported[1].id, '--stat')).toMatch(/a .*\n.*gone .*\n.*src\/c /);
  expect(sandbox.json('restore', imported[0].id, '--yes')).toMatchObject({
    written: ['a', 'gone', 'src/b'],
    deleted: [],
    kept: [{ path: '.' }],
  });
  sandbox.ok('gc');
  sandbox.fsck();
});

test('damage is reported, and nothing leaves the project', () => {
  const sandbox = new Sandbox();
  expect(sandbox.refusal('import', 'claudepoint')).toContain('no ClaudePoint snapshots');
  snapshot(sandbox, 1, { a: 'a', b: 'b' }, { 'files.tar.gz': archive({ a: 'a', b: 'tampered' }) });
  snapshot(sandbox, 2, { a: 'a' }, { 'files.tar.gz': archive({ a: 'a' }).subarray(0, 30) });
  snapshot(sandbox, 3, { a: 'a', c: 'c' }, { 'added/c': 'c' }, { type: 'INCREMENTAL', baseCheckpoint: 'lost' });
  const hostile = { ok: 'x', '../out': 'x', '.git/hooks/pre-commit': 'x', '/abs': 'x' };
  snapshot(sandbox, 4, hostile, { 'files.tar.gz': archive(hostile) });
  sandbox.write('.checkpoints/snapshots/old/manifest.json', '{');
  const stderr = sandbox.refusal('import', 'claudepoint');
  for (const problem of [
    /s1: .*hashes: b/,
    /s2: .*cut short/,
    /s3: its base lost is gone/,
    /s4: .*refused: \.\.\/out/,
    /old: .*manifest/,
  ])
    expect(stderr).toMatch(problem);
  expect(sandbox.checkpoints('import').map((checkpoint) => sandbox.captured(checkpoint))).toEqual([
    { a: 'a' },
    { c: 'c' },
    { ok: 'x' },
  ]);
  expect(sandbox.ok('log')).toContain('(damaged) Day 1');
  expect(fs.existsSync(sandbox.path('../out'))).toBe(false);
});
