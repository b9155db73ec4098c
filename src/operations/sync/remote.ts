// Works out which remote a sync is with, and how to reach it from outside the user's repository.

import fs from 'node:fs';
import { resolve } from 'node:path';
import { UserGit } from '../../adapters/git/user-git.ts';
import { UserRepository } from '../../adapters/git/user-repository.ts';
import { Refusal } from '../../base/errors.ts';
import { repositoryAt } from '../../base/git-folders.ts';
import type { Environment, Host } from '../../base/host.ts';

export interface SyncRemote {
  readonly url: string;
  /** The repository's own settings for reaching it, as git's `GIT_CONFIG_*` variables. */
  readonly env: Environment;
}

const ACCESS_SETTINGS = '^(credential|http|url|ssh)\\.|^core\\.sshcommand$';

/** They are read raw, because their order counts, and because a key that has no value means true. */
function accessSettings(host: Host, root: string): Environment {
  if (!repositoryAt(root)) return {};
  const listed = new UserGit(host, root).ask('config', '--local', '-z', '--get-regexp', ACCESS_SETTINGS);
  if (!listed) return {};
  const settings = listed.split('\0').filter(Boolean);
  const env: Record<string, string | undefined> = { GIT_CONFIG_COUNT: String(settings.length) };
  for (const [index, setting] of settings.entries()) {
    const [key, value = 'true'] = setting.split(/\n(.*)/s);
    env[`GIT_CONFIG_KEY_${index}`] = key;
    env[`GIT_CONFIG_VALUE_${index}`] = value;
  }
  return env;
}

/** `typed` is a remote's name or an address. Without it, the remote is the one that git would use. */
export async function locateRemote(host: Host, root: string, typed: string | undefined): Promise<SyncRemote> {
  const repository = UserRepository.find(host, root);
  const named = typed ?? (await repository?.chooseRemote(undefined, []));
  if (named === undefined)
    throw new Refusal('not-found', 'This project has no git remote.', 'Give an address: `rewind-tui sync URL`.');
  const configured = await repository?.client.pushUrl(named);
  if (!configured && !/[/:]/.test(named) && !fs.existsSync(resolve(host.cwd, named)))
    throw new Refusal('not-found', `"${named}" is neither a remote nor an address.`, 'See `git remote -v`.');
  const address = configured ?? named;
  const isPath = !/^[^/]*:/.test(address);
  return { url: isPath ? resolve(configured ? root : host.cwd, address) : address, env: accessSettings(host, root) };
}
