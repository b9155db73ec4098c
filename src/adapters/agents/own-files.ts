// Takes the files that an agent keeps for itself, such as its plan and its memory, from one session's end to another's.
//
// Other sessions and the user write to the same files. So each edit is undone or repeated as a patch, and a file that
// some patch no longer fits is left as it is. Whatever is overwritten is thus in one of the two transcripts.

import fs from 'node:fs';
import { dirname } from 'node:path';
import { applyPatch, reversePatch, type StructuredPatch } from 'diff';
import { makePrivateFolder, readIfFile, saveUserFile } from '../../base/files.ts';

export interface OwnFileChange {
  /** The id of the call that made it, which a fork keeps. */
  readonly call: string;
  readonly path: string;
  readonly creates: boolean;
  patch(): StructuredPatch;
}

/** Null is no file, and false a patch that does not fit. */
type Text = string | null | false;

function undone(text: Text, { creates, patch }: OwnFileChange): Text {
  if (text === null) return creates && null;
  const before = text !== false && applyPatch(text, reversePatch(patch()));
  return creates && before === '' ? null : before;
}

function repeated(text: Text, { creates, patch }: OwnFileChange): Text {
  if (text === false || (text === null && !creates)) return false;
  // If it could not be undone, it must not be there twice.
  if (creates && text?.includes(applyPatch('', patch()) || '')) return text;
  return applyPatch(text ?? '', patch());
}

function moveFile(path: string, going: readonly OwnFileChange[], coming: readonly OwnFileChange[]): boolean {
  try {
    const present: Text = readIfFile(path)?.toString() ?? null;
    const wanted = coming.reduce<Text>(repeated, going.reduceRight<Text>(undone, present));
    if (wanted === false || wanted === present) return wanted !== false;
    makePrivateFolder(dirname(path));
    if (wanted === null) fs.rmSync(path);
    else saveUserFile(path, wanted);
    return true;
  } catch {
    // The rewind itself is done by now, and must not fail for this.
    return false;
  }
}

/** Both lists are oldest first. Returns the files that had to be left. */
export function moveOwnFiles(from: readonly OwnFileChange[], to: readonly OwnFileChange[]): string[] {
  const notIn = (changes: readonly OwnFileChange[]) => {
    const calls = new Set(changes.map(({ call }) => call));
    return ({ call }: OwnFileChange) => !calls.has(call);
  };
  const [going, coming] = [from.filter(notIn(to)), to.filter(notIn(from))];
  const left: string[] = [];
  for (const path of new Set([...going, ...coming].map((change) => change.path))) {
    const isHere = (change: OwnFileChange) => change.path === path;
    if (!moveFile(path, going.filter(isHere), coming.filter(isHere))) left.push(path);
  }
  return left;
}
