// Fetches the reports of the conversations on the screen, the selected one first.

import { describeError } from '../../../../base/errors.ts';
import type { ConversationRow } from '../../../../operations/index.ts';
import type { Browser } from '../../browser.ts';
import type { StateUpdate } from '../../fetcher.ts';
import { topView } from '../../state.ts';
import { entriesOf, firstShown, overviewLayout, selectedConversation } from './state.ts';

const versionOf = ({ version, activity }: ConversationRow): string => `${version} ${activity}`;

export function askForReports({ state, ask }: Browser): Promise<StateUpdate> | undefined {
  const view = topView(state);
  if (view.kind !== 'overview') return undefined;
  const top = firstShown(state, view);
  const visible = entriesOf(state, view).slice(top, top + overviewLayout(state, view).list.height);
  const rows = [
    selectedConversation(state, view) ?? [],
    visible.flatMap((entry) => (entry.type === 'row' ? entry.row : [])),
  ].flat();
  // An agent at work keeps outdating its own, which must not keep the others from getting any.
  const row =
    rows.find(({ key }) => !view.reports.has(key)) ??
    [...view.reports].flatMap(
      ([key, { version }]) => rows.find((each) => each.key === key && versionOf(each) !== version) ?? [],
    )[0];
  if (!row) return undefined;
  const asking = ask('conversationReport', row).catch(describeError);
  return asking.then((report) => ({ views }) => ({
    views: views.map((open) => {
      if (open.kind !== 'overview') return open;
      const others = [...open.reports].filter(([key]) => key !== row.key);
      return { ...open, reports: new Map([...others, [row.key, { version: versionOf(row), report }]]) };
    }),
  }));
}
