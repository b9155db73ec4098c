// The contents of edited files never travel, also not as quoted in a conversation.

import { join } from 'node:path';
import { isJsonObject } from '../../base/json-document.ts';
import type { ObjectId } from '../../store/object-id.ts';
import type { Snapshot } from '../../store/snapshot.ts';
import type { Store } from '../../store/store.ts';

const SHORTEST_SECRET = 8;
const LARGEST_READ = 256 * 1024;
/** The fields that hold a transcript together. */
const STRUCTURE = /^(type|role|name|model|signature|timestamp|cwd|.*(id|Id|Uuid))$/;

/** The input or the outcome of a call on an edited file, with no text left but the file's name. */
function blanked(call: object): unknown {
  return JSON.parse(JSON.stringify(call), (key, value) =>
    typeof value === 'string' && !/^(type|file_?path)$/i.test(key) ? '[hidden]' : value,
  );
}

export class Redactor {
  readonly #pattern: RegExp | undefined;
  readonly #paths = new Set<unknown>();

  /** Every line that an edited file has had in a checkpoint is withheld, and so are its value and each word of that. */
  constructor(store: Store, checkpoints: readonly Snapshot[]) {
    const contents = new Set<ObjectId | undefined>();
    for (const snapshot of new Map(checkpoints.map((own) => [own.extra, own])).values()) {
      const view = store.snapshots.view(snapshot);
      for (const path of view.extra.edited.keys()) {
        contents.add(view.file(path)?.id);
        this.#paths.add(path).add(join(store.project, path));
      }
    }
    const lines = [...contents].flatMap(
      (id) =>
        store.objects
          .tryRead(id ?? '')
          ?.toString('utf8', 0, LARGEST_READ)
          .split('\n') ?? [],
    );
    const pieces = lines.flatMap((line) => {
      const value = /[=:][\s"']*(.*?)[\s"',;]*$/.exec(line.slice(0, 4000))?.[1] ?? '';
      return [line.trim(), value, ...value.split(/[^\w+-]+/)];
    });
    const secrets = [...new Set(pieces.map((piece) => piece.slice(0, 2000)))]
      .filter(({ length }) => length >= SHORTEST_SECRET)
      .sort((a, b) => b.length - a.length);
    this.#pattern =
      secrets.length > 0
        ? new RegExp(secrets.map((secret) => secret.replace(/[^\w]/g, '\\$&')).join('|'), 'g')
        : undefined;
  }

  /** For a checkpoint's own texts. One that was shortened loses its last word, which may be the start of a secret. */
  fields(fields: object): unknown {
    const withoutCutWord = (_: string, value: unknown) =>
      this.#pattern && typeof value === 'string' && value.endsWith('…') ? value.replace(/\S*…$/, '…') : value;
    return JSON.parse(this.json(JSON.stringify(fields, withoutCutWord)));
  }

  /** The same JSON, with the secrets taken out of its strings. What is not JSON is returned as text. */
  json(source: string): string {
    const pattern = this.#pattern ?? /(?!)/;
    if (this.#paths.size === 0) return source;
    let isChanged = false;
    const withhold = (key: string, value: unknown) => {
      const namesEdited = isJsonObject(value) && this.#paths.has(value.file_path ?? value.filePath);
      const result = namesEdited
        ? blanked(value)
        : typeof value === 'string' && !STRUCTURE.test(key)
          ? value.replace(pattern, '[hidden]')
          : value;
      isChanged ||= result !== value;
      return result;
    };
    try {
      const value: unknown = JSON.parse(source, withhold);
      return isChanged ? JSON.stringify(value) : source;
    } catch {
      return source.replace(pattern, '[hidden]');
    }
  }
}
