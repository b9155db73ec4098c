// Things that happen to a project's files, for property tests. The names are few, so that operations collide.
import fs from 'node:fs';
import { dirname } from 'node:path';
import fc from 'fast-check';
import type { Sandbox } from './sandbox.ts';

const path = fc
  .array(fc.constantFrom('a', 'b', 'c.log'), { minLength: 1, maxLength: 3 })
  .map((names) => names.join('/'));
const text = fc.array(fc.constantFrom('x\n', 'y\n', 'z\r\n', 'w'), { maxLength: 6 }).map((lines) => lines.join(''));
const operation = <Kind extends string, Fields>(
  kind: Kind,
  fields: { [Key in keyof Fields]: fc.Arbitrary<Fields[Key]> },
) => fc.record(fields).map((values) => ({ kind, ...values }));

export const plainOperation = fc.oneof(
  { weight: 4, arbitrary: operation('write', { path, text }) },
  operation('remove', { path }),
  operation('rename', { path, to: path }),
  operation('chmod', { path, mode: fc.constantFrom(0o600, 0o644, 0o755, 0o700) }),
  operation('mkdir', { path }),
  operation('link', { path, to: fc.constantFrom('nowhere', 'else/where') }),
);

const rules = fc.subarray(['*.log', 'a/', '/b', '!c.log', 'a/b', '!a/']).map((lines) => lines.join('\n'));
const ignoreFile = fc.constantFrom(
  '.gitignore',
  'a/.gitignore',
  'b/a/.gitignore',
  '.rewindignore',
  '.git/info/exclude',
);

export const anyOperation = fc.oneof(
  { weight: 6, arbitrary: plainOperation },
  operation('write', { path: ignoreFile, text: rules }),
  operation('remove', { path: ignoreFile }),
);

export type FileOperation = typeof anyOperation extends fc.Arbitrary<infer T> ? T : never;

/** An operation that is not possible as things are does nothing. */
export function perform(sandbox: Sandbox, step: FileOperation): void {
  const file = sandbox.path(step.path);
  try {
    if (step.kind === 'remove') return fs.rmSync(file, { recursive: true });
    if (step.kind === 'rename') return fs.renameSync(file, sandbox.path(step.to));
    if (step.kind === 'chmod') return fs.chmodSync(file, step.mode | (fs.lstatSync(file).isDirectory() ? 0o700 : 0));
    fs.mkdirSync(dirname(file), { recursive: true });
    if (step.kind === 'mkdir') fs.mkdirSync(file);
    else if (step.kind === 'link') fs.symlinkSync(step.to, file);
    else if (!fs.lstatSync(file, { throwIfNoEntry: false })?.isSymbolicLink()) fs.writeFileSync(file, step.text);
  } catch (error) {
    if (!/^E(NOENT|NOTDIR|ISDIR|EXIST|NOTEMPTY|INVAL)$/.test((error as { code: string }).code)) throw error;
  }
}
