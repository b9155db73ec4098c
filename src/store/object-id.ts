import { createHash } from 'node:crypto';
import type { Branded } from '../base/brand.ts';

/** A git object's SHA-1, in hex. */
export type ObjectId = Branded<'object'>;
export type ObjectType = 'blob' | 'tree' | 'commit' | 'tag';

export interface GitObject {
  readonly type: ObjectType;
  readonly data: Buffer;
}

export const objectHeader = (type: ObjectType, size: number): string => `${type} ${size}\0`;

export function hashObject(type: ObjectType, data: Buffer): ObjectId {
  return createHash('sha1').update(objectHeader(type, data.length), 'latin1').update(data).digest('hex') as ObjectId;
}

/** The id whose 20 bytes start at an offset. */
export const objectIdAt = (bytes: Buffer, at: number): ObjectId => bytes.toString('hex', at, at + 20) as ObjectId;

export const isObjectId = (value: unknown): value is ObjectId =>
  typeof value === 'string' && /^[0-9a-f]{40}$/.test(value);

export const EMPTY_TREE = '4b825dc642cb6eb9a060e54bf8d69288fbee4904' as ObjectId;

/** A short digest for telling texts apart. */
export const digest = (text: string | Buffer): string => createHash('sha1').update(text).digest('hex').slice(0, 16);
