// A bare repository in the store's cache, which a sync fetches into and pushes from. So nothing that is fetched reaches
// the store before `Incoming` has checked it.

import { join } from 'node:path';
import type { Transfer } from '../../adapters/git/git-client.ts';
import { GitClient } from '../../adapters/git/git-client.ts';
import { UserGit } from '../../adapters/git/user-git.ts';
import { MEGABYTE } from '../../base/config/settings.ts';
import { Refusal } from '../../base/errors.ts';
import { makePrivateFolder } from '../../base/files.ts';
import { parseChecked } from '../../base/saved-state.ts';
import { writeCommit } from '../../store/commits.ts';
import type { ObjectId } from '../../store/object-id.ts';
import { digest, EMPTY_TREE, isObjectId } from '../../store/object-id.ts';
import { Objects } from '../../store/objects.ts';
import { FOLDER, PLAIN, Trees } from '../../store/trees.ts';
import type { Context } from '../core/context.ts';
import type { Batch } from './batch.ts';
import { BATCH } from './batch.ts';
import type { SyncRemote } from './remote.ts';

const PREFIX = 'refs/rewind-tui/';
const LARGEST_BATCH = 256 * MEGABYTE;

function checkTransfer(verb: 'fetch' | 'push', result: Transfer): void {
  if (result.ok) return;
  if (result.hasOtherHash)
    throw new Refusal(
      'unsupported',
      'That remote is a SHA-256 repository, and checkpoints are SHA-1 objects. Nothing was sent.',
      'Sync with another, such as one made by `git init --bare --object-format=sha1`.',
    );
  throw new Refusal(
    'git-failed',
    `The ${verb} failed: ${result.message}`,
    'Nothing is lost. Run `rewind-tui sync` again once that is put right.',
  );
}

export class Relay {
  readonly objects: Objects;
  readonly trees: Trees;
  readonly #git: UserGit;
  readonly #client: GitClient;
  readonly #url: string;

  constructor({ host, store }: Context, { url, env }: SyncRemote) {
    const folder = store.cachePath(`sync/${digest(url)}`);
    makePrivateFolder(folder);
    const inRelay = { ...env, GIT_DIR: folder };
    this.#git = new UserGit(host, folder, inRelay);
    this.#client = new GitClient(host, folder, { env: inRelay, config: ['gc.auto=0', 'core.hooksPath=/dev/null'] });
    this.#git.run(['init', '--quiet', '--bare', '--template=', '--object-format=sha1']);
    this.#url = url;
    this.objects = new Objects(join(folder, 'objects'));
    this.trees = new Trees(this.objects);
  }

  /** Returns each origin's newest commit. */
  async fetch(): Promise<Map<string, ObjectId>> {
    const options = { flags: ['--quiet', '--prune', '--no-tags'], refspecs: [`+${PREFIX}*:${PREFIX}*`] };
    checkTransfer('fetch', await this.#client.fetch(this.#url, options));
    const refs = await this.#client.refsUnder(PREFIX);
    return new Map([...refs].flatMap(([origin, commit]) => (isObjectId(commit) ? [[origin, commit]] : [])));
  }

  contains(tip: ObjectId | undefined, commit: ObjectId): boolean {
    return tip === commit || (!!tip && this.#git.attempt(['merge-base', '--is-ancestor', commit, tip]).ok);
  }

  /** The batches up to a commit, oldest first, less those up to `known`. */
  batches(tip: ObjectId | undefined, known?: ObjectId): Batch[] {
    const since = known && this.objects.tryRead(known) ? [`^${known}`] : [];
    const commits = tip ? this.#git.run(['rev-list', '--reverse', '--first-parent', '--format=%T', tip, ...since]) : '';
    return commits
      .split('\n')
      .filter(isObjectId)
      .map((tree) => {
        const file = this.trees.read(tree).get('batch.json');
        const data = file && this.objects.read(file.id);
        const batch = data && data.length <= LARGEST_BATCH ? parseChecked(data, BATCH) : null;
        if (!batch) throw new Refusal('damaged', 'a batch is malformed, or from a later version');
        return batch;
      });
  }

  /** The trees that the batch names must have been written here. Returns the new commit. */
  async push(origin: string, parent: ObjectId | undefined, batch: Batch): Promise<ObjectId> {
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
    const options = { flags: ['--quiet', '--no-verify', '--no-signed'], refspecs: [`${commit}:${PREFIX}${origin}`] };
    checkTransfer('push', await this.#client.push(this.#url, options));
    return commit;
  }
}
