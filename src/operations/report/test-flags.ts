// The flags about tests: turned off, removed, or not run again.

import type { Span } from '../../model/spans.ts';
import { mayHoldTests, type Test, testsIn } from '../../model/test-files.ts';
import type { Snapshot } from '../../store/snapshot.ts';
import { isByproduct, isGenerated } from '../diff/generated.ts';
import { type Flag, isTelling, MOST_FILES_READ, type TurnFiles, withoutLayout } from './flag.ts';
import type { CheckOutcome } from './outcomes.ts';

/** With this share of its lines among those that the turn added, a test has moved or has another name. */
const SHARE_MOVED = 0.6;

const countOf = (tests: readonly Test[], name: string): number => tests.filter((test) => test.name === name).length;

const skipsOf = (tests: readonly Test[], name: string): number =>
  tests.reduce((total, test) => total + (test.name === name ? test.skips : 0), 0);

const namesOf = (tests: readonly Test[]): string[] => [...new Set(tests.map(({ name }) => name))];

/** The tests of one file, before the turn and after each of its changes. */
interface TestFile {
  readonly path: string;
  readonly spans: readonly Span[];
  readonly first: readonly Test[];
  readonly last: readonly Test[];
  testsAt(snapshot: Snapshot): readonly Test[];
}

function readTestFile(files: TurnFiles, path: string): TestFile {
  const known = new Map<string | undefined, Test[]>();
  const testsAt = (snapshot: Snapshot | undefined): Test[] => {
    const item = files.fileAt(snapshot, path);
    const tests = known.get(item?.id) ?? testsIn(path, item?.ignored ? '' : files.textOf(item));
    known.set(item?.id, tests);
    return tests;
  };
  const spans = files.spans.get(path) ?? [];
  return { path, spans, first: testsAt(spans[0]?.from), last: testsAt(spans.at(-1)?.to), testsAt };
}

/** A test that a step has turned off, and that is off at the end. One that is written as skipped is not meant. */
function skippedIn(files: TurnFiles, { path, spans, first, last, testsAt }: TestFile): Flag[] {
  const stayOff = namesOf(last.filter(({ skips }) => skips > 0)).filter(
    (name) => skipsOf(last, name) > skipsOf(first, name),
  );
  if (stayOff.length === 0) return [];
  return spans.flatMap((span): Flag[] => {
    const [before, after] = [testsAt(span.from), testsAt(span.to)];
    const tests = stayOff.filter(
      (name) => skipsOf(after, name) > skipsOf(before, name) && countOf(after, name) <= countOf(before, name),
    );
    return tests.length > 0 ? [{ kind: 'test-skipped', step: files.stepOf(span), path, tests }] : [];
  });
}

/** A new test stands between the same two that have stayed, so this one has been rewritten. */
function isReplaced(gone: Test, { first, last }: TestFile): boolean {
  const [oldNames, newNames] = [new Set(namesOf(first)), new Set(namesOf(last))];
  const stayingBefore = (tests: readonly Test[], test: Test) =>
    tests.slice(0, tests.indexOf(test)).findLast(({ name }) => oldNames.has(name) && newNames.has(name))?.name;
  const place = stayingBefore(first, gone);
  return last.some(
    (test) => test.skips <= gone.skips && !oldNames.has(test.name) && stayingBefore(last, test) === place,
  );
}

function removedIn(files: TurnFiles, file: TestFile, all: readonly TestFile[], gained: ReadonlySet<string>): Flag[] {
  const { path, spans, first, last, testsAt } = file;
  const bodies = new Set(last.map(({ name, body }) => [name, ...body].join('\n')));
  const hasTurnedUp = (name: string) => all.some((other) => countOf(other.last, name) > countOf(other.first, name));
  const hasMoved = ({ body }: Test): boolean => {
    const lines = body.filter(isTelling).map(withoutLayout);
    return lines.length > 0 && lines.filter((line) => gained.has(line)).length >= SHARE_MOVED * lines.length;
  };
  const missing = first.filter(
    (test) => countOf(last, test.name) < countOf(first, test.name) && !bodies.has([test.name, ...test.body].join('\n')),
  );
  const tests = namesOf(
    missing.filter((test) => !hasTurnedUp(test.name) && !isReplaced(test, file) && !hasMoved(test)),
  );
  const [name] = tests;
  if (name === undefined) return [];
  const span = spans.findLast(({ from, to }) => countOf(testsAt(to), name) < countOf(testsAt(from), name));
  return [{ kind: 'test-removed', step: files.stepOf(span), path, tests, isWholeFile: !files.change(path).after }];
}

export function flagsOfTestFiles(files: TurnFiles): Flag[] {
  const paths = files.paths.filter(mayHoldTests).slice(0, MOST_FILES_READ);
  const all = paths.map((path) => readTestFile(files, path));
  // With files left unread, a test may have moved to one of those.
  const isWhole = paths.length < MOST_FILES_READ;
  const gained = files.gainedIn(paths);
  return all.flatMap((file) => [...skippedIn(files, file), ...(isWhole ? removedIn(files, file, all, gained) : [])]);
}

const NOT_CODE =
  /\.(md|mdx|markdown|rst|adoc|png|jpe?g|gif|svg|ico|webp|pdf)$|(?<!(requirements|constraints)\S*|CMakeLists)\.txt$|(^|\/)(LICEN[CS]E|CHANGE(LOG|S)|AUTHORS|\.\w+ignore|\.gitattributes)$|^(docs?|\.github|\.changeset|\.claude|\.vscode)\//;

const INDENTATION_COUNTS = /\.(py|ya?ml|hs|nim|coffee|pug|sass)$|(^|\/)Makefile$/;

function meaningOf(path: string, text: string): string {
  const markIndents = () => text.replace(/^[ \t]+(?=\S)/gm, (indent) => '>'.repeat(indent.length));
  return withoutLayout(INDENTATION_COUNTS.test(path) ? markIndents() : text);
}

/** The first change to code after the last run of the tests, unless it was taken back or only a formatter's. */
export function staleFlags(files: TurnFiles, checks: readonly CheckOutcome[]): Flag[] {
  const { steps } = files.turn;
  const lastRun = checks.findLast(({ kind }) => kind === 'tests')?.step;
  if (!lastRun) return [];
  const later = new Set(
    steps.slice(steps.findIndex(({ start }) => start.id === lastRun) + 1).flatMap(({ spans }) => spans),
  );
  const stale = files.paths.flatMap((path) => {
    const spans = files.spans.get(path)?.filter((span) => later.has(span)) ?? [];
    return spans.length === 0 || NOT_CODE.test(path) || isGenerated(path) || isByproduct(path) ? [] : { path, spans };
  });
  const found = stale.find(({ path, spans }) => {
    const { before, after } = files.change(path, spans);
    if (before?.id === after?.id || (before ?? after)?.ignored) return false;
    return meaningOf(path, files.textOf(before)) !== meaningOf(path, files.textOf(after));
  });
  return found ? [{ kind: 'tests-stale', step: files.stepOf(found.spans[0]), path: found.path }] : [];
}
