// A bare repository in the store's cache, through which all passes. Nothing fetched lands in the store unchecked.

import fs from 'node:fs';
import { join, resolve } from 'node:path';
import { repositoryAt } from '../../adapters/git/repository.ts';
import { UserGit } from '../../adapters/git/user-git.ts';
import { UserRepository } from '../../adapters/git/user-repository.ts';
import { MEGABYTE } from '../../base/config/settings.ts';
import { Refusal } from '../../base/errors.ts';
import { makePrivateFolder, parseJson } from '../../base/files.ts';
import type { Environment, Host } from '../../base/host.ts';
import { writeCommit } from '../../store/commits.ts';
import type { ObjectId } from '../../store/object-id.ts';
import { digest, EMPTY_TREE } from '../../store/object-id.ts';
import { Objects } from '../../store/objects.ts';
import { FOLDER, PLAIN, Trees } from '../../store/trees.ts';
import type { Project } from '../context.ts';
import { gitSaid } from '../publish/push.ts';
import type { Batch } from './batch.ts';
import { BATCH } from './batch.ts';

const PREFIX = 'refs/rewind-tui/';
const LARGEST_BATCH = 256 * MEGABYTE;

/** Where pushes to a remote's name or address go, and the repository's own settings for reaching it. */
export function locateRemote(host: Host, root: string, typed: string | undefined): { url: string; env: Environment } {
  const git = new UserGit(host, root);
  const isRepository = repositoryAt(root) !== null || fs.existsSync(join(root, '.jj'));
  const repository = isRepository ? new UserRepository(host, root) : null;
  const named = typed === undefined ? repository?.remote(undefined) : typed;
  if (named === undefined)
    throw new Refusal('This project has no git remote.', 'Give an address: `rewind-tui sync URL`.');
  const configured = repository?.git.ask('remote', 'get-url', '--push', '--', named);
  if (!configured && !/[/:]/.test(named) && !fs.existsSync(resolve(host.cwd, named)))
    throw new Refusal(`"${named}" is neither a remote nor an address.`, 'See `git remote -v`.');
  const address = configured ?? named;
  const settings =
    (repositoryAt(root) &&
      git.ask('config', '--local', '-z', '--get-regexp', '^(credential|http|url|ssh)\\.|^core\\.sshcommand$')) ||
    '';
  const pairs = settings
    .split('\0')
    .filter(Boolean)
    .map((pair) => pair.split(/\n(.*)/s));
  const variables = pairs.flatMap(([key, value = 'true'], index) => [
    [`GIT_CONFIG_KEY_${index}`, key],
    [`GIT_CONFIG_VALUE_${index}`, value],
  ]);
  return {
    url: /^[^/]*:/.test(address) ? address : resolve(configured ? root : host.cwd, address),
    env: pairs.length > 0 ? { ...Object.fromEntries(variables), GIT_CONFIG_COUNT: String(pairs.length) } : {},
  };
}

export class Relay {
  readonly objects: Objects;
  readonly trees: Trees;
  readonly #git: UserGit;
  readonly #url: string;

  constructor({ host, store }: Project, { url, env }: ReturnType<typeof locateRemote>) {
    const folder = store.cachePath(`sync/${digest(url)}`);
    makePrivateFolder(folder);
    this.#git = new UserGit(host, folder, { ...env, GIT_DIR: folder });
    this.#git.run(['init', '--quiet', '--bare', '--template=', '--object-format=sha1']);
    this.#url = url;
    this.objects = new Objects(join(folder, 'objects'));
    this.trees = new Trees(this.objects);
  }

  /** Returns each origin's newest commit. */
  fetch(): Map<string, ObjectId> {
    this.#reach('fetch', '--quiet', '--prune', '--no-tags', '--', this.#url, `+${PREFIX}*:${PREFIX}*`);
    const lines = this.#git.run(['for-each-ref', '--format=%(refname) %(objectname)', PREFIX]).split('\n');
    return new Map(lines.filter(Boolean).map((line) => line.slice(PREFIX.length).split(' ') as [string, string]));
  }

  /** The batches up to a commit, oldest first, less those up to `known`. */
  batches(tip: ObjectId | undefined, known?: ObjectId): Batch[] {
    const since = known && this.objects.tryRead(known) ? [`^${known}`] : [];
    const commits = tip ? this.#git.run(['rev-list', '--reverse', '--first-parent', '--format=%T', tip, ...since]) : '';
    return (commits.match(/^[0-9a-f]{40}$/gm) ?? []).map((tree) => {
      const data = this.objects.read(this.trees.read(tree).get('batch.json')?.id ?? '');
      const { data: batch } = BATCH.safeParse(data.length <= LARGEST_BATCH ? parseJson(data) : null);
      if (!batch) throw new Refusal('a batch is malformed, or from a later version');
      return batch;
    });
  }

  /** The trees that the batch names must have been written here. Returns the new commit. */
  push(origin: string, parent: ObjectId | undefined, batch: Batch): ObjectId {
    const trees = [...batch.checkpoints, ...batch.transcripts]
      .filter(({ tree }) => tree !== EMPTY_TREE)
      .map(({ tree: id }) => [`trees/${id}`, { id, mode: FOLDER }] as const);
    const json = { id: this.objects.write('blob', Buffer.from(JSON.stringify(BATCH.parse(batch)))), mode: PLAIN };
    const time = batch.checkpoints.at(-1)?.time ?? '';
    const commit = writeCommit(this, {
      tree: this.trees.build([...trees, ['batch.json', json]]),
      parents: parent ? [parent] : [],
      author: 'rewind-tui',
      time,
      message: 'Checkpoints',
    });
    this.#reach('push', '--quiet', '--no-verify', '--no-signed', '--', this.#url, `${commit}:${PREFIX}${origin}`);
    return commit;
  }

  #reach(...args: string[]): void {
    const { ok, stderr } = this.#git.attempt(['-c', 'gc.auto=0', '-c', 'core.hooksPath=/dev/null', ...args]);
    if (!ok)
      throw new Refusal(
        `The ${args[0]} failed: ${gitSaid(stderr)}`,
        'Nothing is lost. Run `rewind-tui sync` again once that is put right.',
      );
  }
}
