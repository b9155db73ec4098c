// Every session is a folder that is named by its id. They are not grouped by project.

import { join, resolve } from 'node:path';
import { listFolder } from '../../../base/files.ts';
import type { Host } from '../../../base/host.ts';
import type { ListedFile } from '../jsonl/format.ts';
import { sessionsIn } from '../jsonl/session-files.ts';
import { firstRecord } from '../jsonl/tail.ts';
import { objectOf, textOf } from '../payload.ts';

type Surroundings = Pick<Host, 'env' | 'home' | 'cwd'>;

export function homeFolder({ env, home, cwd }: Surroundings): string {
  return env.COPILOT_HOME ? resolve(cwd, env.COPILOT_HOME) : join(home, '.copilot');
}

const sessionsFolder = (host: Surroundings): string => join(homeFolder(host), 'session-state');

export const sessionFile = (host: Surroundings, session: string): string =>
  join(sessionsFolder(host), session, 'events.jsonl');

export function filesIn(host: Host): ListedFile[] {
  return listFolder(sessionsFolder(host)).flatMap((session) =>
    sessionsIn(join(sessionsFolder(host), session), (file) => {
      if (file !== sessionFile(host, session)) return null;
      const folder = textOf(objectOf(objectOf(firstRecord(file)?.data).context).cwd);
      return folder ? { file, session, folder } : null;
    }),
  );
}
