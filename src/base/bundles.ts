// Loads one of the bundles in dist/lib/, with V8's compiled code from an earlier run where there is some. Compiling is
// otherwise a third of what a hook or a short command costs.
import fs from 'node:fs';
import { join } from 'node:path';
import { Script } from 'node:vm';
import { crc32 } from 'node:zlib';
import { fileStamp, makePrivateFolder, readIfFile, replaceFile } from './files.ts';
import { cacheFolder, dataFolder, type Host, programPath } from './host.ts';

export type BundleName = 'cli' | 'hook' | 'worker' | 'browser' | 'browser-thread' | 'mcp' | 'tokens';

/** By then the browser's thread has compiled what its first answers need. */
export const THREAD_SAVES_AFTER = 500;

/** V8 checks neither that the code is whole nor that it is this source's, so the file starts with a checksum of both. */
function readCompiled(file: string, stamp: string): Buffer | undefined {
  try {
    const bytes = readIfFile(file);
    return bytes && bytes.readUInt32LE(0) === crc32(bytes.subarray(8), crc32(stamp)) ? bytes.subarray(8) : undefined;
  } catch {
    return undefined;
  }
}

function saveCompiled(host: Host, file: string, stamp: string, script: Script): void {
  try {
    // Someone who has only looked at the help or the demo gets no files from us.
    if (fs.statSync(dataFolder(host), { throwIfNoEntry: false })?.uid !== process.getuid?.()) return;
    const code = script.createCachedData();
    const header = Buffer.alloc(8);
    header.writeUInt32LE(crc32(code, crc32(stamp)));
    makePrivateFolder(cacheFolder(host));
    replaceFile(file, Buffer.concat([header, code]));
  } catch {
    // The cache only saves time, so a failure to write it is not worth reporting.
  }
}

/**
 * Runs a bundle's `main`. V8 compiles only the functions that have run, so each `use` of a bundle has its own cache
 * file. Without a `use`, nothing is cached.
 */
export function runBundle(host: Host, name: BundleName, use?: string, argument?: string): unknown {
  const filename = programPath(host, `lib/${name}.js`);
  const file = join(cacheFolder(host), `${name}-${use}.v8`);
  const stamp = `${process.version} ${fileStamp(filename)}`;
  const cachedData = use === undefined ? undefined : readCompiled(file, stamp);
  const script = new Script(`(function(module,require){${fs.readFileSync(filename, 'latin1')}\n})`, {
    filename,
    cachedData,
  });
  if (use !== undefined && (!cachedData || script.cachedDataRejected)) {
    const save = () => saveCompiled(host, file, stamp, script);
    // A thread is not told when its process exits.
    if (name === 'browser-thread') setTimeout(save, THREAD_SAVES_AFTER);
    else process.on('exit', save);
  }
  const module = { exports: { main: (_host: Host, _argument?: string): unknown => undefined } };
  script.runInThisContext()(module, process.getBuiltinModule);
  return module.exports.main(host, argument);
}
