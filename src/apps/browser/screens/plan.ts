import type { Failure } from '../../../base/errors.ts';
import { summarise } from '../../../operations/rewind/plan-words.ts';
import { isReversal } from '../../../store/entries.ts';
import { type Area, scrolledTo } from '../layout.ts';
import { type PlanItem, planItems } from '../plan-items.ts';
import type { PlanView, State } from '../state.ts';
import { cellWidth, fitPath } from '../text/cells.ts';
import { countsLine } from '../text/counts.ts';
import { clip, fit, type Line, paragraph, spaces, text, under } from '../text/line.ts';

export interface PlanScreen {
  readonly title: readonly Line[];
  readonly menu: readonly Line[];
  readonly rest: readonly Line[];
}

const VERB_STYLES: Readonly<Record<string, string>> = {
  restore: 'plus',
  change: 'plus',
  delete: 'minus',
  conflict: 'error',
  leave: 'warning',
};
const TURNS_LISTED = 3;

/** The browser has no flags to add. */
const inWords = ({ message, hint = '' }: Failure): string =>
  `${message} ${hint.replace(/, or add --force|Add --code.*/, '')}`.trim();

function itemLine({ verb, path, counts, note }: PlanItem, pathWidth: number, width: number): Line {
  const [name] = text(path);
  const start: Line = [
    text(verb.padEnd(verb.length < 8 ? 8 : 9), VERB_STYLES[verb]),
    ...fit([[fitPath(name, pathWidth), verb === 'leave' ? 'muted' : '']], pathWidth),
  ];
  return clip([...start, ...(counts ? countsLine(counts, 5) : []), text(`  ${note}`, 'muted')], width);
}

function itemLines(view: PlanView, width: number, height: number): Line[] {
  const items = planItems(view);
  const room = items.length > height ? Math.max(1, height - 1) : height;
  const top = view.cursor === null ? 0 : scrolledTo(0, view.cursor, room, items.length);
  const visible = items.slice(top, top + room);
  const pathWidth = Math.min(
    Math.max(0, ...visible.map(({ path }) => cellWidth(text(path)[0]))),
    Math.max(14, width - 32),
  );
  const lines = visible.map((item, index) => {
    const line = itemLine(item, pathWidth, width - 4);
    return top + index === view.cursor ? under('selection', fit([text(' › '), ...line], width)) : [spaces(3), ...line];
  });
  const hidden = items.length - top - visible.length;
  return hidden > 0 ? [...lines, [text(`   and ${hidden} more`, 'muted')]] : lines;
}

function explanation({ timeline }: State, view: PlanView, width: number): Line[] {
  const failure = view.choices[view.chosen]?.failure;
  const alert = view.alert ? paragraph(`! ${view.alert}`, width, 'error') : [];
  if (view.working) return paragraph(view.working, width, 'accent');
  if (failure) return [...alert, ...paragraph(inWords(failure), width, 'warning')];
  if (!view.shown) return [...alert, ...paragraph('Working out the plan…', width, 'muted')];
  const { plan } = view.shown;
  if (plan.obstacle) return [...alert, ...paragraph(`✗ ${inWords(plan.obstacle)}`, width, 'error')];
  const left = !isReversal(plan.request.kind)
    ? []
    : timeline.rows.filter(
        ({ kind, checkpoint }) => kind === 'turn' && plan.conversation?.abandons.includes(checkpoint?.id ?? ''),
      );
  return [
    ...alert,
    ...paragraph(summarise(plan), width).filter(([, content]) => content?.[0]),
    ...left.slice(0, TURNS_LISTED).map(({ title }): Line => [text('   ◆ ', 'turn'), text(title)]),
    ...plan.notes.flatMap((note) => paragraph(note, width, 'warning')),
  ];
}

export function planScreen(state: State, view: PlanView, { width, height }: Area): PlanScreen {
  const gap: Line[] = height >= 18 ? [[]] : [];
  const wrapped = paragraph(view.title, width, 'strong');
  const heading = height >= 18 && wrapped.length <= 2 ? wrapped : [clip([text(` ${view.title}`, 'strong')], width)];
  const title = [...gap, ...heading, ...gap];
  const menu =
    view.choices.length === 1
      ? []
      : view.choices.map(({ label, failure }, index): Line => {
          const line = [text(label, failure ? 'muted' : ''), text(failure ? '  (not possible)' : '', 'muted')];
          if (index !== view.chosen) return [spaces(3), ...line];
          return view.cursor === null
            ? under('selection', fit([text(' › ', 'strong'), ...line], width))
            : under('strong', [text(' › '), ...line]);
        });
  const room = height - title.length - menu.length;
  const words = explanation(state, view, width).slice(0, Math.max(1, room - 2));
  const above = menu.length > 0 ? gap : [];
  const items = itemLines(view, width, Math.max(1, room - words.length - above.length - gap.length));
  const undo =
    view.shown && !view.working && !view.shown.plan.obstacle
      ? paragraph('A safety checkpoint is taken first, so this can be undone.', width, 'muted')
      : [];
  const rest = [...above, ...items, ...(items.length > 0 ? gap : []), ...words];
  return {
    title,
    menu,
    rest: [...rest, ...(rest.length + undo.length <= room ? undo : [])].slice(0, Math.max(0, room)),
  };
}
