// The contents of edited files never travel, also not as quoted in a conversation.

import { join } from 'node:path';
import { HIDDEN, type Secrets } from '../../adapters/agents/conversation-store.ts';
import type { ObjectId } from '../../store/object-id.ts';
import type { Snapshot } from '../../store/snapshot.ts';
import type { Store } from '../../store/store.ts';
import type { IgnoredFiles } from '../publish/ignored-files.ts';

const SHORTEST_SECRET = 8;
const LARGEST_READ = 256 * 1024;
const MATCHES_NOTHING = /(?!)/g;
/** The fields of an anchor by which it is found again. */
const IDENTIFIERS = /^(type|id|promptId|callId)$/;

/** A line is secret as a whole, and so are its value and each word of that. */
function secretsIn(line: string): string[] {
  const value = /[=:][\s"']*(.*?)[\s"',;]*$/.exec(line.slice(0, 4000))?.[1] ?? '';
  return [line.trim(), value, ...value.split(/[^\w+-]+/)].map((piece) => piece.slice(0, 2000));
}

/** The longest come first, so that a secret is never left half hidden by a shorter one within it. */
function patternOf(texts: readonly string[]): RegExp {
  const secrets = [...new Set(texts)]
    .filter(({ length }) => length >= SHORTEST_SECRET)
    .sort((a, b) => b.length - a.length);
  if (secrets.length === 0) return MATCHES_NOTHING;
  return new RegExp(secrets.map((secret) => secret.replace(/[^\w]/g, '\\$&')).join('|'), 'g');
}

export class Redactor {
  /** Undefined when no checkpoint has an edited file, so that there is nothing to hide. */
  readonly secrets: Secrets | undefined;

  /** Every line that an edited or `ignored` file has had in one of the checkpoints is withheld. */
  constructor(store: Store, checkpoints: readonly Snapshot[], ignored: IgnoredFiles) {
    const contents = new Set([...ignored.values()].flat());
    const paths = new Set([...ignored.keys()].flatMap((path) => [path, join(store.project, path)]));
    for (const snapshot of new Map(checkpoints.map((own) => [own.extra, own])).values()) {
      const view = store.snapshots.view(snapshot);
      for (const path of view.extra.edited.keys()) {
        const file = view.file(path);
        if (file) contents.add(file.id);
        paths.add(path).add(join(store.project, path));
      }
    }
    const textOf = (id: ObjectId) => store.objects.tryRead(id)?.toString('utf8', 0, LARGEST_READ) ?? '';
    const lines = [...contents].flatMap((id) => textOf(id).split('\n'));
    this.secrets = paths.size > 0 ? { pattern: patternOf(lines.flatMap(secretsIn)), paths } : undefined;
  }

  /** Hides the secrets in a checkpoint's own texts. */
  fields(fields: object): unknown {
    const pattern = this.secrets?.pattern ?? MATCHES_NOTHING;
    return JSON.parse(JSON.stringify(fields), (key, value) => {
      if (pattern === MATCHES_NOTHING || typeof value !== 'string' || IDENTIFIERS.test(key)) return value;
      // A text that was shortened loses its last word, which may be the start of a secret.
      const whole = value.endsWith('…') ? value.replace(/\S*…$/, '…') : value;
      return whole.replace(pattern, HIDDEN);
    });
  }
}
