import { showInPager } from '../../../base/editor-and-pager.ts';
import type { Browser } from '../browser.ts';
import type { ChangeSource } from '../documents/spec.ts';

export async function openInPager(
  browser: Browser,
  source: ChangeSource | undefined,
  showsPrivate = false,
): Promise<void> {
  const { host, terminal } = browser.outside;
  // Other pagers than less, such as delta, add their own colours.
  const isColoured = !host.env.NO_COLOR && /^(less\b|$)/.test(host.env.PAGER ?? '');
  const patch = source && (await browser.ask('patch', source, isColoured, showsPrivate));
  if (!patch) return browser.say('muted', 'There is no diff to show.');
  const wasFound = terminal.lend(() => showInPager(host, patch, 'R'));
  if (!wasFound) browser.say('error', `The pager "${host.env.PAGER || 'less'}" was not found. Set PAGER.`);
}
