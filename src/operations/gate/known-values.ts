// A set of credentials, and the search for them in a text.

import { HIDDEN } from '../../adapters/agents/conversation-store.ts';
import { digest } from '../../store/object-id.ts';
import { looksRandom } from './credential-shapes.ts';

/** V8 refuses a regular expression that is too large. */
const VALUES_PER_PATTERN = 200;
const CUT_SHORT = /(?<!\S)\S{4,2000}(?=…)/g;
const SHORTEST_START = 5;

function patternsFor(values: Iterable<string>): RegExp[] {
  const escaped = [...values].sort((a, b) => b.length - a.length).map((value) => value.replace(/[^\w]/g, '\\$&'));
  const patterns: RegExp[] = [];
  while (escaped.length > 0) patterns.push(new RegExp(escaped.splice(0, VALUES_PER_PATTERN).join('|'), 'g'));
  return patterns;
}

export const withHidden = (text: string, values: Iterable<string>): string =>
  patternsFor(values).reduce((rest, pattern) => rest.replace(pattern, HIDDEN), text);

const XML_NAMES: Record<string, string> = { '&': 'amp', '<': 'lt', '>': 'gt', '"': 'quot', "'": 'apos' };
const xmlEntity = (sign: string): string => `&${XML_NAMES[sign]};`;
const percentEscapes = (text: string): string => Buffer.from(text).toString('hex').toUpperCase().replace(/../g, '%$&');

/** A value as it is written, as it may be meant, and as each common format has to escape it. */
export function spellingsOf(written: string): string[] {
  const meant = written.replace(/\\([^\w\s])|\$(\$)/g, '$1$2');
  const spellings = [written, meant].flatMap((value) => [
    value,
    JSON.stringify(value).slice(1, -1),
    value.replace(/[$"`\\]/g, '\\$&'),
    value.replace(/[$"`\\!]/g, '\\$&'),
    value.replace(/[^\w.,:/@%+=-]/g, '\\$&'),
    value.replaceAll("'", "\\'"),
    value.replaceAll("'", "'\\''"),
    ...['$', '%', "'"].map((sign) => value.split(sign).join(sign + sign)),
    value.replace(/[&<>]/g, xmlEntity),
    value.replace(/[&<>"']/g, xmlEntity),
    value.replace(/[^\w.~!'()*-]+/g, percentEscapes),
    value.replace(/[^\w.~-]+/g, percentEscapes),
  ]);
  return [...new Set(spellings)];
}

/** Enough to know a credential again once its file has been forgotten, and not enough to read it. */
export type Trace = readonly [start: string, length: number, digest: string];

export const traceOf = (value: string): Trace => [value.slice(0, 2), value.length, digest(value)];

function tracedIn(text: string, [start, length, wanted]: Trace): string[] {
  for (let at = text.indexOf(start); at !== -1; at = text.indexOf(start, at + 1))
    if (digest(text.slice(at, at + length)) === wanted) return [text.slice(at, at + length)];
  return [];
}

export class KnownValues {
  readonly #traces: readonly Trace[];
  readonly #values = new Set<string>();
  #patterns: RegExp[] | undefined;

  constructor(traces: readonly Trace[] = []) {
    this.#traces = traces;
  }

  add(values: readonly string[]): void {
    const before = this.#values.size;
    for (const value of values.flatMap(spellingsOf)) this.#values.add(value);
    if (this.#values.size > before) this.#patterns = undefined;
  }

  foundIn(text: string): string[] {
    this.add(this.#traces.flatMap((trace) => tracedIn(text, trace)));
    this.#patterns ??= patternsFor(this.#values);
    return this.#patterns.flatMap((pattern) => text.match(pattern) ?? []);
  }

  /** A text that was shortened when it was recorded may end in the middle of a credential. */
  cutShortIn(text: string): string[] {
    const words = text.includes('…') ? (text.match(CUT_SHORT) ?? []) : [];
    return words.flatMap((word) => {
      for (const value of this.#values) {
        const at = word.lastIndexOf(value.slice(0, SHORTEST_START));
        if (at !== -1 && value.startsWith(word.slice(at))) return word.slice(at);
      }
      return word.match(/(?<![\w-])[\w-]{16,}$/)?.filter(looksRandom) ?? [];
    });
  }
}
