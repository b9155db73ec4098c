import { isWithin } from '../../../base/project-paths.ts';

/** What the user has said about paths. */
export interface Selection {
  /** With none, the whole project. */
  readonly paths: readonly string[];
  readonly except: readonly string[];
  readonly include: readonly string[];
}

export const isIncluded = ({ include }: Selection, path: string): boolean =>
  include.some((included) => isWithin(path, included));

export const isExcepted = ({ except }: Selection, path: string): boolean =>
  except.some((excepted) => isWithin(path, excepted));
