// What can be done with the line under the cursor, in a diff or a review.
import { join } from 'node:path';
import { openAtLine } from '../../../base/editor-and-pager.ts';
import type { Checkpoint } from '../../../operations/index.ts';
import { describeWriter } from '../../wording/blame.ts';
import type { Browser } from '../browser.ts';
import type { CursorTarget } from '../queries/queries.ts';
import { showHistory } from '../views/timeline/filtering.ts';
import { reveal } from '../views/timeline/revealing.ts';
import { offerToCopy, rowOffers } from './copying.ts';
import type { FilesView } from './file-tree.ts';
import { nearestPlace } from './reading.ts';
import { jumpTo } from './scrolling.ts';

export const cursorTargetIn = (view: FilesView): CursorTarget => ({
  source: view.kind === 'diff' ? view.source : 'review',
  place: nearestPlace(view.reading),
});

export const whyNoFile = (_: Browser, { reading }: FilesView): string | undefined =>
  nearestPlace(reading).file ? undefined : 'The cursor is on no file.';

/** The checkpoints that may have a file as one side of the view shows it. */
function likelyCheckpoints(view: FilesView): Checkpoint[] {
  if (view.kind === 'review') return view.listing ? [view.listing.at] : [];
  const steps = view.row?.steps.flatMap(({ checkpoint, end }) => [checkpoint, end]) ?? [];
  return [view.after ?? view.row?.end, view.before, ...steps].filter((checkpoint) => !!checkpoint);
}

export async function goToWriter(browser: Browser, view: FilesView): Promise<void> {
  const target = cursorTargetIn(view);
  const { file, line, removedLine } = target.place;
  const writer = await browser.ask('writer', target, likelyCheckpoints(view));
  if (!file || browser.state.views.at(-1)?.kind !== view.kind) return;
  const what = line === undefined ? file.path : `${file.path}:${(removedLine ?? line) + 1}`;
  if (!writer || writer.by === 'unrecorded') return browser.say('muted', `No recorded turn or edit wrote ${what}.`);
  const who = writer.prompt === null ? describeWriter(writer, 0) : `"${describeWriter(writer, 80)}"`;
  const id = writer.turn ?? writer.step;
  if (!id || !(await reveal(browser, { id, isAgents: writer.turn !== null })))
    return browser.say('muted', `${what} is from ${who}, which is no longer in the timeline.`);
  jumpTo(browser, { to: 'file', path: file.path });
  browser.say('muted', `${what} is from ${who}.`);
}

/** Resolves to false if there was nothing to edit. */
export async function editLine(browser: Browser, view: FilesView): Promise<boolean> {
  const { host, terminal } = browser.outside;
  const target = cursorTargetIn(view);
  const path = target.place.file?.path ?? '';
  const line = await browser.ask('lineNow', target);
  if (line === undefined) {
    browser.say('muted', `${path} is no longer there.`);
    return false;
  }
  if (!terminal.lend(() => openAtLine(host, join(browser.follower.root, path), line + 1)))
    browser.say('error', 'The editor failed. Check $EDITOR.');
  browser.invalidateFiles();
  return true;
}

export function showFileHistory(browser: Browser, { reading }: FilesView): Promise<void> {
  browser.closeAll();
  return showHistory(browser, nearestPlace(reading).file?.path ?? '');
}

export function copyFromFiles(browser: Browser, view: FilesView): void {
  const target = cursorTargetIn(view);
  const { file, hunk } = target.place;
  offerToCopy(browser, [
    ...(hunk === undefined ? [] : [{ noun: 'hunk', read: () => browser.ask('hunkText', target) }]),
    ...(file ? [{ noun: 'path', text: file.path }] : []),
    ...(view.kind === 'diff' && view.row ? rowOffers(browser, view.row) : []),
  ]);
}
