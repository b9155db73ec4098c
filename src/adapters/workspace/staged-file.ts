// A file's new content, beside it under a temporary name until that has reached the disk.

import fs from 'node:fs';
import { finishNewFile, NEW_FILE } from '../../base/flushing.ts';
import { isLink } from '../../store/trees.ts';

/** A batch holds a descriptor for each file, and needs room on the disk beside the files that it replaces. */
const BATCH = { files: 100, bytes: 8 * 1024 * 1024 };

export class StagedFile {
  readonly size: number;
  readonly #temporary: string | Buffer;
  #fd: number | undefined;
  #isGone = false;

  /** Writes the file. When run as root, it gives it the owner of `replaces`. */
  constructor(temporary: string | Buffer, data: Buffer, mode: number, replaces: fs.Stats | undefined) {
    this.size = data.length;
    this.#temporary = temporary;
    try {
      if (isLink(mode)) fs.symlinkSync(data, temporary);
      else this.#write(data, mode, replaces);
    } catch (error) {
      this.discard();
      throw error;
    }
  }

  /** Flushes the file and closes it. Flushing many side by side takes little longer than flushing one. */
  async flush(): Promise<void> {
    if (this.#fd !== undefined) await finishNewFile(this.#fd);
    this.#close();
  }

  moveTo(path: string | Buffer): void {
    fs.renameSync(this.#temporary, path);
    this.#isGone = true;
  }

  /** Must follow every use. */
  discard(): void {
    this.#close();
    if (!this.#isGone) fs.rmSync(this.#temporary, { force: true });
  }

  #write(data: Buffer, mode: number, replaces: fs.Stats | undefined): void {
    const fd = fs.openSync(this.#temporary, NEW_FILE, 0o600);
    this.#fd = fd;
    // A secret must not be open to others while it is being written.
    fs.fchmodSync(fd, 0o600);
    fs.writeFileSync(fd, data);
    if (replaces && process.getuid?.() === 0) fs.fchownSync(fd, replaces.uid, replaces.gid);
    fs.fchmodSync(fd, mode & 0o7777);
  }

  #close(): void {
    const fd = this.#fd;
    this.#fd = undefined;
    if (fd !== undefined) fs.closeSync(fd);
  }
}

/** A text says why the file could not be staged. */
type StagingResult = StagedFile | string;

function stageBatch<File>(files: readonly File[], stage: (file: File) => StagingResult): [File, StagingResult][] {
  const batch: [File, StagingResult][] = [];
  let bytes = 0;
  for (const file of files) {
    try {
      const staged = stage(file);
      batch.push([file, staged]);
      bytes += typeof staged === 'string' ? 0 : staged.size;
    } catch (error) {
      // There may be room for it once these are in place. If not, it fails again as the first of the next batch.
      if (batch.length === 0) throw error;
      break;
    }
    if (bytes > BATCH.bytes) break;
  }
  return batch;
}

/** Stages some of the files, flushes those together, and then gives them to `put` in order. */
export async function writeInBatches<File>(
  files: readonly File[],
  stage: (file: File) => StagingResult,
  put: (file: File, staged: StagingResult) => void,
): Promise<void> {
  for (let done = 0; done < files.length; ) {
    const batch = stageBatch(files.slice(done, done + BATCH.files), stage);
    const staged = batch.flatMap(([, file]) => (typeof file === 'string' ? [] : file));
    try {
      // None may be closed while its flush is still under way.
      const flushes = await Promise.allSettled(staged.map((file) => file.flush()));
      for (const flush of flushes) if (flush.status === 'rejected') throw flush.reason;
      for (const [file, staging] of batch) put(file, staging);
    } finally {
      for (const file of staged) file.discard();
    }
    done += batch.length;
  }
}
