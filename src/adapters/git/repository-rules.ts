import { join } from 'node:path';
import { readText, repositoryAt } from '../../base/git-folders.ts';
import type { Host } from '../../base/host.ts';
import { ancestors, childPath } from '../../base/project-paths.ts';
import { BUILT_IN_RULES, matchingLine } from '../../store/ignore-rules.ts';
import { digest } from '../../store/object-id.ts';
import { ignoreSettings, repositoryStamp, trackedButIgnored } from './repository.ts';

/** What git last said about one repository. Asking takes two processes, so it is kept in the stat cache. */
export interface GitAnswers {
  readonly stamp: string;
  readonly excludeFiles: readonly string[];
  readonly ignoresCase: boolean;
  readonly tracked: readonly string[];
}

/** The tracked paths that rules would otherwise ignore, with the folders that lead to them. */
export class TrackedPaths {
  readonly key: string;
  readonly #paths = new Set<string>();
  readonly #spell: (path: string) => string;

  constructor(folder: string, tracked: readonly string[], ignoresCase = false) {
    this.#spell = ignoresCase ? (path) => path.toLowerCase() : String;
    this.key = tracked.length === 0 ? '' : digest(tracked.join('\0'));
    for (const path of tracked)
      for (const part of [...ancestors(path), path]) this.#paths.add(this.#spell(childPath(folder, part)));
  }

  has(path: string): boolean {
    return this.#paths.has(this.#spell(path));
  }
}

/** What each repository in the project adds to the ignore rules, for the length of one scan. */
export class RepositoryRules {
  /** By folder: the answers that this scan used. */
  readonly answers = new Map<string, GitAnswers>();
  readonly #host: Host;
  readonly #project: string;
  readonly #known: Map<string, GitAnswers>;
  readonly #asked = new Set<string>();

  constructor(host: Host, project: string, known: Iterable<readonly [string, GitAnswers]>) {
    this.#host = host;
    this.#project = project;
    this.#known = new Map(known);
  }

  /** For the project's root, or a folder with a `.git`. Null when that is no repository. */
  at(folder: string): { excludes: string; tracked: TrackedPaths } | null {
    const answers = this.#answersFor(folder, false);
    if (!answers) return null;
    const texts = answers.excludeFiles.map((file) => readText(file)?.replace(/^\ufeff/, '') ?? '');
    const { tracked, ignoresCase } = answers;
    return {
      excludes: [matchingLine(ignoresCase), ...BUILT_IN_RULES, ...texts].join('\n'),
      tracked: new TrackedPaths(folder, tracked, ignoresCase),
    };
  }

  /** Where the repositories that this scan has met keep their objects. */
  objectFolders(): string[] {
    const repositories = [...this.answers.keys()].flatMap((folder) => repositoryAt(join(this.#project, folder)) ?? []);
    return repositories.map(({ commonFolder }) => join(commonFolder, 'objects'));
  }

  /** Asks git again, after an ignore file has changed. True when an answer is new. */
  refresh(): boolean {
    const differs = ([folder, { tracked }]: [string, GitAnswers]) =>
      this.#answersFor(folder, !this.#asked.has(folder))?.tracked.join('\0') !== tracked.join('\0');
    return [...this.answers].filter(differs).length > 0;
  }

  #answersFor(folder: string, askAgain: boolean): GitAnswers | null {
    const repository = repositoryAt(join(this.#project, folder));
    if (!repository && folder !== '') return null;
    const stamp = repository ? repositoryStamp(this.#host, repository) : '';
    let answers = this.#known.get(folder);
    if (answers?.stamp !== stamp || askAgain) {
      const tracked = repository ? trackedButIgnored(this.#host, repository) : [];
      answers = {
        // When git fails, the last answer stands, and the next scan asks again.
        stamp: tracked ? stamp : 'failed',
        ...ignoreSettings(this.#host, repository),
        tracked: tracked ?? answers?.tracked ?? [],
      };
      this.#asked.add(folder);
      this.#known.set(folder, answers);
    }
    this.answers.set(folder, answers);
    return answers;
  }
}
