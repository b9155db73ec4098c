// One line of the journal, and the entry that it holds.

import { crc32 } from 'node:zlib';
import { isLocal } from './checkpoint-facts.ts';
import type { Checkpoint, Entry } from './entries.ts';
import { isCheckpointId } from './ids.ts';
import { isObjectId } from './object-id.ts';
import { PLACE_ID_LENGTH } from './places.ts';

/** Each line is a JSON object whose last field is the CRC-32 of all that comes before that field. */
const seal = (body: string | Buffer): string => `,"sum":"${crc32(body).toString(16).padStart(8, '0')}"}`;
const SEAL_LENGTH = seal('').length;
const CHECKPOINT_START = '{"type":"checkpoint","id":"';

/** The line of any place but the first names it, just before its checksum. So telling them apart needs no parsing. */
const PLACE_START = ',"place":"';
const TAG_LENGTH = PLACE_START.length + PLACE_ID_LENGTH + 1;

/** What a turn that began elsewhere is called while its prompt cannot be found. */
export const JOINED = 'A turn that began elsewhere';

/** A prompt is stored once, where it was typed. */
function asStored(entry: Entry): Entry {
  const isJoined = entry.type === 'checkpoint' && isLocal(entry) && entry.trigger === 'prompt' && entry.joins;
  return isJoined ? { ...entry, prompt: undefined, description: JOINED } : entry;
}

export function encodeEntry(entry: Entry, place = ''): string {
  // The type and the id come first, so that a search for an id need not parse the line.
  const lead = entry.type === 'checkpoint' ? { type: entry.type, id: entry.id } : { type: entry.type };
  return lineOf(JSON.stringify({ ...lead, ...asStored(entry) }).slice(0, -1), place);
}

function lineOf(fields: string, place: string): string {
  const body = place ? `${fields}${PLACE_START}${place}"` : fields;
  return `${body}${seal(body)}\n`;
}

/** An editor may have put a carriage return at the line's end. */
const sealStart = (line: Buffer): number => line.length - SEAL_LENGTH - (line[line.length - 1] === 13 ? 1 : 0);

export function isSealed(line: Buffer): boolean {
  const start = sealStart(line);
  return start > 0 && line.toString('latin1', start, start + SEAL_LENGTH) === seal(line.subarray(0, start));
}

const bodyOf = (line: Buffer): string =>
  line.toString('utf8', 0, sealStart(line) - (placeOfLine(line) ? TAG_LENGTH : 0));

/** A sound line, as one of another place. */
export const withPlace = (line: Buffer, place: string): string => lineOf(bodyOf(line), place);

export function placeOfLine(line: Buffer): string {
  const end = sealStart(line);
  const start = end - TAG_LENGTH;
  if (line[start] !== 44 || line.toString('latin1', start, start + PLACE_START.length) !== PLACE_START) return '';
  return line.toString('latin1', start + PLACE_START.length, end - 1);
}

export const startsWith = (line: Buffer, start: string): boolean => line.toString('latin1', 0, start.length) === start;

export const isTipLine = (line: Buffer): boolean => line[9] === 116 && startsWith(line, '{"type":"tip"');

export const withNewline = (line: Buffer): Buffer => Buffer.concat([line, Buffer.from('\n')]);

/**
 * Null unless the checkpoint has the fields that readers rely on for its trigger. The others are not checked, because a
 * line with a correct checksum was written by this program.
 */
function checkedCheckpoint(checkpoint: Checkpoint): Checkpoint | null {
  const { id, tree, extra, description } = checkpoint;
  if (!isCheckpointId(id) || !isObjectId(tree) || !isObjectId(extra) || typeof description !== 'string') return null;
  if (!isLocal(checkpoint)) return checkpoint;
  switch (checkpoint.trigger) {
    case 'pre-tool':
    case 'post-tool':
      return checkpoint.tool ? checkpoint : null;
    case 'safety':
      return checkpoint.begins ? checkpoint : null;
    case 'restore':
      return checkpoint.completes ? checkpoint : null;
    default:
      return checkpoint;
  }
}

/** Null for a damaged line, and `unknown` for a sound one of a kind that a later version wrote. */
export function decodeEntry(line: Buffer): Entry | 'unknown' | null {
  if (!isSealed(line)) return null;
  try {
    const entry = JSON.parse(`${bodyOf(line)}}`) as Entry;
    if (entry.type === 'pin' || entry.type === 'branch-deleted' || entry.type === 'worktree')
      return typeof entry.name === 'string' ? entry : null;
    if (entry.type === 'archive') return isObjectId(entry.tree) ? entry : null;
    if (entry.type === 'published' || entry.type === 'waiting' || entry.type === 'tip') return entry;
    return entry.type === 'checkpoint' ? checkedCheckpoint(entry) : 'unknown';
  } catch {
    return null;
  }
}

/** It means nothing unless the line is a checkpoint's. */
export const idOfLine = (line: Buffer): string =>
  line.toString('latin1', CHECKPOINT_START.length, CHECKPOINT_START.length + 26);
