import type { ReactElement } from 'react';
import { count } from '../../../../base/text.ts';
import { useSelector } from '../../components/context.ts';
import type { Area } from '../../layout.ts';
import { Reader } from '../../reader/reader.tsx';
import { joinWithDots, type Line, text, widthOf } from '../../text/line.ts';
import { describeSince } from './actions.ts';
import { countOf, isOutdated, type ReviewView } from './state.ts';

function tally(view: ReviewView, hasNewerChanges: boolean): Line {
  const [kept, rejected] = ['kept', 'rejected'].map((wanted) => countOf(view, ({ verdict }) => verdict === wanted));
  const comments = countOf(view, ({ comment }) => comment);
  const parts = [
    hasNewerChanges && text('newer changes', 'warning'),
    !!kept && text(`${kept} kept`, 'success'),
    !!rejected && text(`${rejected} rejected`, 'error'),
    comments > 0 && text(`✎ ${comments}`, 'warning'),
  ].filter((part) => part !== false);
  return joinWithDots(parts);
}

/** As much of it as there is room for. */
function titleOf({ listing }: ReviewView, room: number): Line {
  const name = text('Review', 'strong');
  if (!listing) return [name];
  const hunks = count(listing.hunks.size, 'hunk');
  const since = describeSince(listing.since);
  const forms = [`${hunks} in ${count(listing.outline.length, 'file')} ${since}`, `${hunks} ${since}`];
  return [name, text(` · ${forms.find(({ length }) => length + 9 <= room) ?? hunks}`, 'muted')];
}

export function ReviewScreen({ view, ...area }: Area & { readonly view: ReviewView }): ReactElement {
  const hasNewerChanges = useSelector((state) => isOutdated(state, view));
  const status = tally(view, hasNewerChanges);
  const undecided = new Set(
    [...(view.listing?.hunks ?? [])].flatMap(([name, { path }]) => (view.decisions.get(name)?.verdict ? [] : [path])),
  );
  const title = titleOf(view, area.width - widthOf(status) - 6);
  return (
    <Reader
      title={title}
      status={status}
      reading={view.reading}
      files={view}
      isDone={(path) => !undecided.has(path)}
      {...area}
    />
  );
}
