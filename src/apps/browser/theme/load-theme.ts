import fs from 'node:fs';
import { join } from 'node:path';
import DEFAULT_STYLES from '../../../../themes/default.json';
import { Refusal } from '../../../base/errors.ts';
import { listFolder } from '../../../base/files.ts';
import { configFolder, type Host } from '../../../base/host.ts';
import { JsonDocument } from '../../../base/json-document.ts';
import { parseStyle, type Style } from './style.ts';

export type Styles = ReadonlyMap<string, Style>;

const foldersOf = (host: Host): string[] => [join(host.packageRoot, 'themes'), join(configFolder(host), 'themes')];

function readStyles(file: string): [string, Style][] {
  const document = JsonDocument.read(file);
  return Object.entries(document.value).map(([name, value]) => {
    if (!Object.hasOwn(DEFAULT_STYLES, name)) throw document.refuse([name], `there is no style "${name}"`);
    const style = typeof value === 'string' ? parseStyle(value) : null;
    if (!style) throw document.refuse([name], `"${name}" must be a style such as "bold cyan" or "#ffffff on #005f00"`);
    return [name, style];
  });
}

/** The default theme, then the built-in one of that name, then the user's file of that name. */
export function loadTheme(host: Host, name: string): Styles {
  const files = foldersOf(host)
    .map((folder) => join(folder, `${name}.json`))
    .filter((file) => fs.existsSync(file));
  if (files.length === 0) {
    const names = foldersOf(host)
      .flatMap(listFolder)
      .flatMap((file) => /^(.+)\.json$/.exec(file)?.[1] ?? []);
    throw new Refusal(
      'not-found',
      `There is no theme "${name}".`,
      `Set browser.theme to one of: ${[...new Set(names)].join(', ')}.`,
    );
  }
  const defaults = Object.entries(DEFAULT_STYLES).map(([key, value]): [string, Style] => [
    key,
    parseStyle(value) ?? { attributes: [] },
  ]);
  return new Map([...defaults, ...files.flatMap(readStyles)]);
}
