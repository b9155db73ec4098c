// A timeline belongs to a project, and not to its path. When one project is deleted and an unrelated one is cloned in its
// place, the old timeline must not be rewound into the new one, or synced to its remote.
//
// Every hook asks, so the usual answer costs one `stat`: the `.git` folder is the one that was there last time.

import { hasAnyCommit, projectHead } from '../../adapters/git/repository.ts';
import { readProjectFile } from '../../adapters/workspace/read-file.ts';
import { MEGABYTE } from '../../base/config/settings.ts';
import { type Repository, repositoryAt } from '../../base/git-folders.ts';
import type { Host } from '../../base/host.ts';
import { take } from '../../base/sequences.ts';
import { Timeline } from '../../model/timeline.ts';
import type { Checkpoint } from '../../store/entries.ts';
import { findPlace } from '../../store/find-place.ts';
import { withLockNow } from '../../store/lock.ts';
import { hashObject } from '../../store/object-id.ts';
import { DamagedObject } from '../../store/objects.ts';
import { openOrCreateStore, openStore } from '../../store/open-store.ts';
import { birthOf, describePlace, identityOf, placesLock, savePlace, setAside } from '../../store/places.ts';
import type { Store } from '../../store/store.ts';
import { launchRecorder, withoutRecorder } from '../recorder/control.ts';
import { runningRecorder } from '../recorder/endpoint.ts';
import { openClaims } from './claims.ts';

const CHECKPOINTS_READ = 2000;
const FILES_COMPARED = 200;
/** Unrelated projects can have a few files in common. With more than this share, it is taken to be the same project. */
const NEXT_TO_NONE = 0.2;
/** So many projects have these that the same content under such a name says nothing. */
const BOILERPLATE = /(^|\/)(\.git(ignore|attributes|keep)|\.editorconfig|LICEN[CS]E[^/]*|COPYING)$/;

function sharesFiles(store: Store, { tree }: Checkpoint): boolean {
  const paths: string[] = [];
  store.trees.compare(null, tree, (path, isFolder) => isFolder || BOILERPLATE.test(path) || paths.push(path));
  const sample = paths.filter((_, index) => index % Math.ceil(paths.length / FILES_COMPARED) === 0);
  const shared = sample.filter((path) => {
    const reading = readProjectFile(store.project, path, 25 * MEGABYTE);
    if (reading === null || typeof reading === 'string') return false;
    return hashObject('blob', reading.data) === store.trees.fileAt(tree, path)?.id;
  });
  return sample.length === 0 || shared.length > NEXT_TO_NONE * sample.length;
}

/** `since` is when the repository was made. Watch mode may have taken checkpoints of it already. */
function isUnrelated(host: Host, store: Store, repository: Repository, since: number): boolean {
  if (openClaims(store, host.now()).some(({ paths, deadSession }) => !paths && !deadSession)) return false;
  const recent = [...take(Timeline.of(store).newestFirst(), CHECKPOINTS_READ)];
  const at = recent.findIndex(({ git, time }) => git && Date.parse(time) < since);
  const last = recent[at];
  if (!last) return false;
  // After a step has wiped the project, `git init` is the user's first aid, and the rewind is yet to come.
  const isWipedByStep = recent[at - 1]?.authors?.some(({ by }) => by === 'agent') && !recent[at - 1]?.git;
  if (isWipedByStep && !projectHead(host, store.project)?.commit) return false;
  const commits = new Set(recent.slice(at).flatMap(({ git }) => git?.commit ?? []));
  try {
    return hasAnyCommit(host, repository, [...commits]) === false && !sharesFiles(store, last);
  } catch (error) {
    if (error instanceof DamagedObject) return false;
    throw error;
  }
}

/** Whether the place at this path is that of another project than the one that is there now. */
export function isPathReused(host: Host, project: string): boolean {
  const repository = repositoryAt(project);
  const identity = repository && identityOf(repository.commonFolder);
  const place = identity ? findPlace(host, project) : null;
  if (!repository || !identity || !place || place.repository === identity) return false;
  const store = openStore(host, project);
  if (!store) return false;
  if (isUnrelated(host, store, repository, birthOf(identity) || Infinity)) return true;
  savePlace(host, { ...store.place, ...describePlace(project) });
  return false;
}

/** If an unrelated project has taken this path, the old timeline is set aside under a name of its own. */
export async function startAfreshIfReused(host: Host, project: string): Promise<void> {
  if (!isPathReused(host, project)) return;
  const wasWatching = runningRecorder(host, project)?.watching;
  await withoutRecorder(host, project, () => {
    // Another hook may have been first.
    const place = isPathReused(host, project) ? findPlace(host, project) : null;
    if (place) withLockNow(placesLock(host), () => setAside(host, { ...place, identity: undefined }));
    openOrCreateStore(host, project);
  });
  if (wasWatching) launchRecorder(host, project, true);
}
