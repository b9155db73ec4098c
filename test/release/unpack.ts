// A release's home in a new sandbox. Only the name of the sandbox, which its paths hold, is changed.
import fs from 'node:fs';
import { basename, join } from 'node:path';
import { crc32 } from 'node:zlib';
import { extract } from 'tar';
import { storeFolder } from '../../src/store/places.ts';
import { Sandbox } from '../support/sandbox.ts';

/** Git's links between worktrees, transcripts, the list of a session's projects, and a store's own records. */
const NAMES_PATHS = /(^|\/)(\.git|gitdir)$|\.jsonl$|\/sessions\/|\/(store|local\/\w+)\.json$/;

const reseal = (_: string, body: string) => `${body},"sum":"${crc32(body).toString(16).padStart(8, '0')}"}`;

/** `stores` has each project's store, both by their paths in the home. */
export function unpackHome(archive: string, oldName: string, stores: Record<string, string>) {
  const sandbox = new Sandbox({ git: false });
  const moved = (content: string) => content.replaceAll(oldName, basename(sandbox.folder));
  extract({ file: archive, cwd: sandbox.home, sync: true, preserveOwner: false });
  for (const [project, store] of Object.entries(stores))
    fs.renameSync(join(sandbox.home, store), storeFolder(sandbox.host, join(sandbox.home, project)));
  const sessions = join(sandbox.home, '.claude/projects');
  for (const name of fs.readdirSync(sessions)) fs.renameSync(join(sessions, name), join(sessions, moved(name)));
  for (const name of fs.readdirSync(sandbox.home, { recursive: true }) as string[]) {
    const file = join(sandbox.home, name);
    if (!NAMES_PATHS.test(name) || !fs.lstatSync(file).isFile()) continue;
    const text = moved(sandbox.read(file) as string);
    sandbox.write(file, name.endsWith('/journal.jsonl') ? text.replace(/^(.*),"sum":"\w{8}"}$/gm, reseal) : text);
  }
  return { sandbox, moved };
}
