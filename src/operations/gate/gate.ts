// The one gate for all that `publish`, `sync`, `export` and MCP give out. It knows which files are private and what
// is a credential: a token of a well-known form, or a value from a private settings or key file that looks like one.

import { HIDDEN } from '../../adapters/agents/conversation-store.ts';
import { runBundle } from '../../base/bundles.ts';
import { isBinary } from '../../base/decode.ts';
import { projectPathsOf } from '../../base/project-paths.ts';
import { redirectsIn } from '../../model/checks.ts';
import type { Change } from '../../store/changes.ts';
import { isIgnoredChange } from '../../store/changes.ts';
import type { ObjectId } from '../../store/object-id.ts';
import { LARGEST_WHOLE } from '../../store/pieces.ts';
import type { Snapshot } from '../../store/snapshot.ts';
import type { Store } from '../../store/store.ts';
import type { Item } from '../../store/trees.ts';
import { otherPlacesOf } from '../../store/visits.ts';
import type { Context } from '../core/context.ts';
import { presentFiles } from '../recorder/present-files.ts';
import { looksRandom } from './credential-shapes.ts';
import type { TokenFinder } from './known-tokens.ts';
import { KnownValues, withHidden } from './known-values.ts';
import { PrivateHistory } from './private-history.ts';
import { PrivatePaths } from './private-paths.ts';
import { isForCredentials, isSettingsFile } from './settings-files.ts';
import { credentialsOfNeighbours, credentialsOnDisk } from './settings-on-disk.ts';
import { credentialsOfSettings } from './settings-values.ts';

/** In a file, such a token is too often a test's fixture. In prose, hiding it costs nothing. */
const AFTER_BEARER = /(?<=\b(?:Bearer|Basic|[Tt]oken) )[\w+/.=-]{20,}/g;

/** A command that spells out a file, on its own lines or as the journal has it, all on one. */
const HERE_DOCUMENT = /\b((?:cat|tee)\b[^\n<]{0,300}<<-? ?['"]?(\w+)['"]?(?: *>+ *\S+)?)[\s\S]*?(?:\s\2\b|$)/g;

/** A command that writes its own words to a file. */
const ECHO = /\b(echo|printf) (?:'[^']{0,5000}'|"[^"]{0,5000}"|[^\n;&|>'"]){1,5000}(>+ *\S+)/g;

let tokenFinder: TokenFinder | undefined;

/** An agent may carry a credential over from another worktree, or from any project that it has worked in. */
function placesAround(store: Store): Store[] {
  const visited = store.summary().sessions.flatMap(({ conversation }) => otherPlacesOf(store, conversation));
  const byFolder = new Map([...store.everyPlace(), ...visited].map((place) => [place.place.folder, place]));
  byFolder.delete(store.place.folder);
  return [...byFolder.values()];
}

export class Gate {
  readonly paths: PrivatePaths;
  readonly #project: Context;
  readonly #tokensIn: TokenFinder;
  readonly #known: KnownValues;
  /** Tokens of a known form, from the files that a text quotes. */
  readonly #studied = new KnownValues();
  /** The contents of key files, which may be binary. */
  readonly #keyFiles = new Set<ObjectId>();
  readonly #learnt = new Set<string>();

  constructor(project: Context, present: Snapshot = presentFiles(project, 'reading').snapshot) {
    const { host, store } = project;
    tokenFinder ??= runBundle(host, 'tokens') as TokenFinder;
    this.#tokensIn = tokenFinder;
    this.#project = project;
    this.paths = new PrivatePaths(project, present);
    const others = placesAround(store).map((place) => ({ place, history: new PrivateHistory(place) }));
    const all = [{ place: store, history: this.paths.history }, ...others];
    this.#known = new KnownValues(all.flatMap(({ history }) => history.traces));
    this.#known.add(credentialsOfNeighbours(host, store.project));
    for (const { place, history } of all) {
      this.#known.add(credentialsOnDisk(place.project, history));
      for (const [path, versions] of history.settings) for (const id of versions) this.learnFrom(path, id, place);
    }
  }

  /** For a version of a file that is private, or that holds credentials by its name. */
  learnFrom(path: string, id: ObjectId, store = this.#project.store): void {
    if (!isSettingsFile(path) || this.#learnt.has(`${id} ${path}`)) return;
    this.#learnt.add(`${id} ${path}`);
    const data = store.objects.tryRead(id);
    if (!data || data.length > LARGEST_WHOLE) return;
    this.#known.add(credentialsOfSettings(path, data));
    if (isForCredentials(path) && isBinary(data)) this.#keyFiles.add(id);
  }

  /** `name` is as an agent's call gives it. */
  isPrivateFile(name: string): boolean {
    return this.#pathsOf([name]).some(this.paths.isPrivate);
  }

  #pathsOf(names: readonly string[]): string[] {
    return projectPathsOf(this.#project.store.project, names);
  }

  hasCredentialInName(path: string): boolean {
    const found = this.#known.foundIn(path);
    return (
      found.length > 0 && !this.paths.ownCommit().holdsPath(path) && this.paths.ownCommit().lacks(found).length > 0
    );
  }

  /** The first line that keeps this version of a file from leaving, if any does. `read` gives one that the store may lack. */
  lineWithCredential(path: string, { id }: Pick<Item, 'id'>, read?: () => Buffer): number | undefined {
    if (this.paths.ownCommit().holdsBlob(id)) return undefined;
    if (isForCredentials(path)) this.learnFrom(path, id);
    if (this.#keyFiles.has(id)) return 1;
    const text = this.#textOf(id, read);
    const [first] = this.#credentialsIn(text, path);
    return first === undefined ? undefined : text.slice(0, text.indexOf(first)).split('\n').length;
  }

  hide = (whole: string): string => {
    const text = this.#withoutPrivateWrites(whole);
    const loose = [...(text.match(AFTER_BEARER)?.filter(looksRandom) ?? []), ...this.#studied.cutShortIn(text)];
    const found = [...this.#credentialsIn(text, undefined, loose), ...this.#unsettledIn(text)];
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
        if (!this.isWithheld(change)) this.#studied.add(this.#tokensIn(this.#textOf(item.id), change.path));
      }
    }
  }

  #withoutPrivateWrites(text: string): string {
    if (!text.includes('>') && !text.includes('<<')) return text;
    const targetsOf = (words: string) => this.#pathsOf(redirectsIn(words));
    return text
      .replace(HERE_DOCUMENT, (all, start: string) =>
        targetsOf(start).some(this.paths.isPrivate) ? `${start} ${HIDDEN}` : all,
      )
      .replace(ECHO, (all, program: string, end: string) =>
        targetsOf(end).some((path) => this.paths.isIrreplaceable(path)) ? `${program} ${HIDDEN} ${end}` : all,
      );
  }

  #credentialsIn(text: string, path: string | undefined, more: readonly string[] = []): string[] {
    const found = [
      ...this.#known.foundIn(text),
      ...this.#studied.foundIn(text),
      ...this.#tokensIn(text, path),
      ...more,
    ];
    return found.length === 0 ? found : this.paths.ownCommit().lacks(found);
  }

  /** Hiding costs little, so a private file's value stays hidden for longer than it holds a file back. */
  #unsettledIn(text: string): string[] {
    const found = [...this.#known.foundIn(text), ...this.#known.cutShortIn(text)];
    return found.length === 0 ? found : this.paths.ownCommit().unsettled(found);
  }

  /** Without its zero bytes, a credential in UTF-16 reads like any other. */
  #textOf(id: ObjectId, read?: () => Buffer): string {
    const { objects } = this.#project.store;
    const data = read ? (objects.tryRead(id) ?? read()) : objects.read(id);
    return data.toString().replaceAll('\0', '');
  }
}
