// Paths inside a project: relative to its root, separated by `/`, with '' for the root itself.

import { resolve } from 'node:path';

export const childPath = (folder: string, name: string): string => (folder === '' ? name : `${folder}/${name}`);
export const parentPath = (path: string): string => path.slice(0, Math.max(0, path.lastIndexOf('/')));
export const lastName = (path: string): string => path.slice(path.lastIndexOf('/') + 1);

/** True for the folder itself and everything below it. */
export function isWithin(path: string, folder: string): boolean {
  return folder === '' || path === folder || (path.startsWith(folder) && path[folder.length] === '/');
}

/** True when `paths` is empty, or the path is within one of them. */
export function isSelected(path: string, paths: readonly string[]): boolean {
  return paths.length === 0 || paths.some((folder) => isWithin(path, folder));
}

/** The folders that hold a path, outermost first, starting with the root. */
export function ancestors(path: string): string[] {
  const folders = path === '' ? [] : [''];
  for (let at = path.indexOf('/'); at !== -1; at = path.indexOf('/', at + 1)) folders.push(path.slice(0, at));
  return folders;
}

export const isGitFolderName = (name: string): boolean => name.length === 4 && name.toLowerCase() === '.git';

/** A name that can neither leave its folder nor lead into a repository's own files. */
export function isSafeName(name: string): boolean {
  return name !== '' && name !== '.' && name !== '..' && !/[/\0]/.test(name) && !isGitFolderName(name);
}

export const isSafePath = (path: string): boolean => path.split('/').every(isSafeName);

/** An absolute path as a project path, or null when it lies outside. */
export function toProjectPath(root: string, absolute: string): string | null {
  return isWithin(absolute, root) ? absolute.slice(root.length + 1) : null;
}

/** The project paths that some names stand for, when they are used at the root. Those outside it are left out. */
export const projectPathsOf = (root: string, names: readonly string[]): string[] =>
  names.flatMap((name) => toProjectPath(root, resolve(root, name)) || []);

export const comparePaths = (a: string, b: string): number => (a < b ? -1 : a > b ? 1 : 0);
