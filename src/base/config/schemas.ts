// The shape of each file that people edit. Each error text completes the sentence `"key" must be …`.
import * as z from 'zod/mini';
import type { JsonDocument, JsonPath } from '../json-document.ts';

const flag = z.boolean('true or false');
const positive = () => z.number('a number above 0').check(z.positive('a number above 0'));
const amount = () => z.number('a number, 0 or more').check(z.nonnegative('a number, 0 or more'));
const text = z.string('text, in quotes');
const fileName = () => text.check(z.regex(/^[\w-]{1,64}$/, 'a name of letters, digits and dashes'));
const listOf = <Item extends z.ZodMiniType>(item: Item) => z.array(item, 'a list, in [ ]');
const oneOf = <const Word extends string>(words: readonly [Word, ...Word[]]) =>
  z.enum(words, `one of ${words.join(', ')}`);

function compiles(source: string): boolean {
  try {
    return new RegExp(source, 'i').source !== '';
  } catch {
    return false;
  }
}

/** Building a schema takes time, and every hook loads this file. So each is built only for a setting that is given. */
export const SETTING_SCHEMAS = {
  enabled: () => flag,
  tier: () => fileName(),
  criticalFiles: () => listOf(text.check(z.minLength(1, 'a glob pattern'))),
  riskyPatterns: () => listOf(text.check(z.refine(compiles, 'a valid regular expression'))),
  'limits.fileMegabytes': () => positive().check(z.maximum(1024, 'at most 1024')),
  'limits.projectFiles': () => positive(),
  'limits.projectMegabytes': () => positive(),
  'limits.payloadMegabytes': () => positive().check(z.maximum(500, 'at most 500')),
  'private.enabled': () => flag,
  'private.fileMegabytes': () => positive().check(z.maximum(1024, 'at most 1024')),
  'private.megabytes': () => positive(),
  'private.files': () => positive(),
  'git.megabytes': () => amount(),
  'retention.checkpoints': () => amount(),
  'retention.days': () => amount(),
  'retention.megabytes': () => amount(),
  'retention.totalMegabytes': () => amount(),
  'retention.alwaysDays': () => amount(),
  'retention.safetyDays': () => amount(),
  'history.enabled': () => flag,
  'notes.enabled': () => flag,
  'notes.flags': () => flag,
  'sync.origin': () => text.check(z.regex(/^(\w[\w-]{0,39})?$/, 'a name of letters, digits and dashes')),
  contextThresholds: () => listOf(positive().check(z.maximum(100, 'a percentage, at most 100'))),
  'recorder.enabled': () => flag,
  'recorder.idleSeconds': () => positive().check(z.maximum(604_800, 'at most 604800')),
  'recorder.debounceMilliseconds': () => positive().check(z.maximum(600_000, 'at most 600000')),
  'recorder.rescanSeconds': () => positive().check(z.maximum(604_800, 'at most 604800')),
  'browser.theme': () => fileName(),
  'browser.ascii': () => flag,
  'browser.mouse': () => flag,
  'browser.keys': () => z.record(text, z.union([text, listOf(text)], 'a key or a list of keys'), 'an object, in { }'),
};

export const TIER_SCHEMA = z.lazy(() =>
  z.strictObject({
    description: text,
    captures: listOf(oneOf(['session-start', 'prompt', 'write', 'edit', 'shell', 'stop', 'compact', 'session-end'])),
    alwaysMajor: listOf(oneOf(['session-start', 'prompt', 'context', 'stop', 'compact', 'new-file', 'shell-change'])),
    edits: z.nullable(
      z.strictObject(
        {
          minCharacters: amount(),
          everyFileCritical: flag,
          batchSize: positive(),
          batchSeconds: amount(),
          cooldownSeconds: amount(),
        },
        'an object, or null',
      ),
    ),
    flagRiskyPrompts: flag,
  }),
);

/** Checks a value from a document, and names the line and the cause if it is wrong. */
export function checked<Schema extends z.ZodMiniType>(
  schema: Schema,
  value: unknown,
  document: JsonDocument,
  at: JsonPath = [],
): z.infer<Schema> {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  const path = [...at, ...((issue?.path ?? []) as JsonPath)];
  if (issue?.code === 'unrecognized_keys') {
    throw document.refuse([...path, ...issue.keys.slice(0, 1)], `there is no setting "${issue.keys[0]}"`);
  }
  throw document.refuse(path, `"${path.join('.')}" must be ${issue?.message}`);
}
