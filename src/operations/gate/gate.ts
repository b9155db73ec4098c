// The one gate for all that `publish`, `sync`, `export` and MCP give out. It knows which files are private and what
// is a credential: a token of a well-known form, or a value from a private settings or key file that looks like one.

import { resolve } from 'node:path';
import type { Secrets } from '../../adapters/agents/conversation-store.ts';
import { readProjectFile } from '../../adapters/workspace/read-file.ts';
import { runBundle } from '../../base/bundles.ts';
import { isBinary } from '../../base/decode.ts';
import { listFolder } from '../../base/files.ts';
import { toProjectPath } from '../../base/project-paths.ts';
import type { Change } from '../../store/changes.ts';
import { isIgnoredChange } from '../../store/changes.ts';
import type { ObjectId } from '../../store/object-id.ts';
import { LARGEST_WHOLE } from '../../store/pieces.ts';
import type { Snapshot } from '../../store/snapshot.ts';
import type { Item } from '../../store/trees.ts';
import { presentFiles } from '../capture/present-files.ts';
import type { Context } from '../context.ts';
import type { TokenFinder } from './known-tokens.ts';
import { KnownValues, withHidden } from './known-values.ts';
import { looksRandom } from './looks.ts';
import { OwnCommit } from './own-commit.ts';
import { PrivatePaths } from './private-paths.ts';
import { credentialsOfSettings, isForCredentials, isSettingsFile } from './settings-files.ts';

/** In a file, such a token is too often a test's fixture. In prose, hiding it costs nothing. */
const AFTER_BEARER = /(?<=\b(?:Bearer|Basic|[Tt]oken) )[\w+/.=-]{20,}/g;

let tokenFinder: TokenFinder | undefined;

export class Gate implements Secrets {
  readonly paths: PrivatePaths;
  readonly #project: Context;
  readonly #tokensIn: TokenFinder;
  readonly #known = new KnownValues();
  /** The contents of key files, which may be binary. */
  readonly #keyFiles = new Set<ObjectId>();
  #ownCommit: OwnCommit | undefined;

  constructor(project: Context, present: Snapshot = presentFiles(project, 'reading').snapshot) {
    const { host, store } = project;
    tokenFinder ??= runBundle(host, 'tokens') as TokenFinder;
    this.#tokensIn = tokenFinder;
    this.#project = project;
    this.paths = new PrivatePaths(project, present);
    const { settings } = this.paths.history;
    for (const [path, versions] of settings) for (const id of versions) this.learnFrom(path, id);
    // The store does not have a file that the user has barred, nor the newest content of one that is no longer ignored.
    for (const path of new Set([...settings.keys(), ...listFolder(store.project).filter(isForCredentials)])) {
      const reading = readProjectFile(store.project, path, LARGEST_WHOLE);
      if (reading && typeof reading !== 'string') this.#known.add(credentialsOfSettings(path, reading.data));
    }
  }

  /** For a version of a file that is private, or that holds credentials by its name. */
  learnFrom(path: string, id: ObjectId): void {
    const data = isSettingsFile(path) ? this.#project.store.objects.tryRead(id) : null;
    if (!data || data.length > LARGEST_WHOLE) return;
    this.#known.add(credentialsOfSettings(path, data));
    if (isForCredentials(path) && isBinary(data)) this.#keyFiles.add(id);
  }

  /** `name` is as an agent's call gives it. */
  isPrivateFile(name: string): boolean {
    const root = this.#project.store.project;
    const path = toProjectPath(root, resolve(root, name));
    return !!path && this.paths.isPrivate(path);
  }

  /** Whether this version of a file must not leave. */
  holdsCredential(path: string, { id }: Item): boolean {
    if (this.#commit().holdsBlob(id)) return false;
    if (isForCredentials(path)) this.learnFrom(path, id);
    return this.#keyFiles.has(id) || this.#credentialsIn(this.#textOf(id), path).length > 0;
  }

  hide = (text: string): string => {
    const loose = [...(text.match(AFTER_BEARER)?.filter(looksRandom) ?? []), ...this.#known.cutShortIn(text)];
    const found = this.#credentialsIn(text, undefined, loose);
    return found.length === 0 ? text : withHidden(text, found);
  };

  /** Whether a change is to be shown by its name alone. */
  isWithheld = (change: Change): boolean => isIgnoredChange(change) || this.paths.isPrivate(change.path);

  /** Call this before hiding in a text that quotes parts of some files, since a part of a key does not look like one. */
  study(changes: readonly Change[]): void {
    for (const change of changes) {
      for (const item of [change.before, change.after]) {
        if (!item || item.pieces) continue;
        if (this.isWithheld(change) || isForCredentials(change.path)) this.learnFrom(change.path, item.id);
        if (!this.isWithheld(change)) this.#known.add(this.#tokensIn(this.#textOf(item.id), change.path));
      }
    }
  }

  #credentialsIn(text: string, path: string | undefined, more: readonly string[] = []): string[] {
    const found = [...this.#known.foundIn(text), ...this.#tokensIn(text, path), ...more];
    return found.length === 0 ? found : this.#commit().lacks(found);
  }

  /** Without its zero bytes, a credential in UTF-16 reads like any other. */
  #textOf(id: ObjectId): string {
    return this.#project.store.objects.read(id).toString().replaceAll('\0', '');
  }

  #commit(): OwnCommit {
    this.#ownCommit ??= new OwnCommit(this.#project);
    return this.#ownCommit;
  }
}
