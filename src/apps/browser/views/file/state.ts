import type { CheckOutcome, Checkpoint } from '../../../../operations/index.ts';
import type { DocumentSpec } from '../../documents/spec.ts';
import type { Reading } from '../../reader/reading.ts';

/** A whole file as it was. */
export interface FileView {
  readonly kind: 'file';
  readonly path: string;
  /** The names that the user has come back through, the next first. */
  readonly laterNames: readonly string[];
  /** The checkpoint that first had each, oldest first. */
  readonly versions: readonly Checkpoint[];
  readonly index: number;
  /** The last run of the tests on this version. It is null if there was none, and undefined until that is known. */
  readonly tests?: CheckOutcome | null;
  readonly showsPrivate: boolean;
  readonly reading: Reading;
}

export function fileSpec({ path, versions, index, showsPrivate }: FileView, width: number): DocumentSpec | null {
  const at = versions[index];
  return at
    ? { kind: 'file', key: `file:${at.id}:${width}:${showsPrivate}:${path}`, width, path, at, showsPrivate }
    : null;
}
