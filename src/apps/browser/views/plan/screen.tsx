import { Box } from 'ink';
import { type ReactElement, useEffect } from 'react';
import { asOnePlan, isReversal } from '../../../../operations/index.ts';
import { describeTotals } from '../../../wording/summary.ts';
import { useBrowser, useSelector } from '../../components/context.ts';
import { Lines } from '../../components/lines.tsx';
import { Menu } from '../../components/menu.tsx';
import { type Area, scrolledTo } from '../../layout.ts';
import { cellWidth, fitPath } from '../../text/cells.ts';
import { countsLine } from '../../text/counts.ts';
import { clip, fit, type Line, paragraph, spaces, text, under } from '../../text/line.ts';
import { choose } from './choosing.ts';
import { explanationLines, safetyNoteLines } from './explanation.ts';
import { labelOf } from './git-choices.ts';
import { type PlanItem, planItems } from './items.ts';
import type { PlanView } from './state.ts';

const VERB_STYLES: Readonly<Record<string, string>> = {
  restore: 'plus',
  change: 'plus',
  delete: 'minus',
  conflict: 'error',
  leave: 'warning',
};

function itemLine({ verb, path, counts, note }: PlanItem, pathWidth: number): Line {
  const [name] = text(path);
  return [
    text(`${verb} `.padEnd(8), VERB_STYLES[verb]),
    ...fit([[fitPath(name, pathWidth), verb === 'leave' ? 'muted' : '']], pathWidth),
    ...(counts ? countsLine(counts, 5) : []),
    text(`  ${note}`, 'muted'),
  ];
}

/** As many of the plan's files as fit, scrolled to the selected one. */
function fileLines(view: PlanView, width: number, height: number): Line[] {
  const items = planItems(view);
  const room = items.length > height ? Math.max(1, height - 1) : height;
  const top = view.cursor === null ? 0 : scrolledTo(0, view.cursor, room, items.length);
  const visible = items.slice(top, top + room);
  const longestPath = Math.max(0, ...visible.map(({ path }) => cellWidth(text(path)[0])));
  const pathWidth = Math.min(longestPath, Math.max(14, width - 32));
  const lines = visible.map((item, index) => {
    const line = clip(itemLine(item, pathWidth), width - 4);
    return top + index === view.cursor ? under('selection', fit([text(' › '), ...line], width)) : [spaces(3), ...line];
  });
  const hidden = items.length - top - visible.length;
  return hidden > 0 ? [...lines, [text(`   and ${hidden} more`, 'muted')]] : lines;
}

type PlanProps = Area & { readonly view: PlanView };

const ROWS_FOR_LONG_TITLE = 18;
/** With fewer rows, the parts have no blank rows between them. */
const ROWS_FOR_GAPS = 26;
const ROWS_FOR_TOTALS = 8;
const ROWS_FOR_FILES = 5;

/** It waits for one turn of the event loop, so that an Enter which was typed before the plan came cannot confirm it. */
function useReportDrawn(drawn: PlanView['shown']): void {
  const browser = useBrowser();
  useEffect(() => {
    const report = setImmediate(() => browser.updateView('plan', { drawn }));
    return () => clearImmediate(report);
  }, [browser, drawn]);
}

function titleLines(title: string, width: number, mayWrap: boolean): Line[] {
  const wrapped = paragraph(title, width, 'strong');
  return mayWrap && wrapped.length <= 2 ? wrapped : [[text(` ${title}`, 'strong')]];
}

function Choices({ view, width, height }: PlanProps): ReactElement {
  const browser = useBrowser();
  return (
    <Menu
      key={view.preselected}
      items={view.choices.map((choice, index) => ({
        label: labelOf(view, choice, index),
        drawback: choice.failure && 'not possible',
      }))}
      width={width}
      maxHeight={height}
      initialIndex={view.chosen}
      hasFocus={view.cursor === null}
      isBlank={view.isUndecided}
      onHighlight={(index) => choose(browser, index)}
    />
  );
}

/** However much there is to say, the totals and the first files have their rows. The reassurance comes last. */
function Details({ view, width, height, gap }: PlanProps & { readonly gap: number }): ReactElement {
  const rows = useSelector((state) => state.timeline.rows);
  const key = useBrowser().outside.keymap.label('enlarge', 'plan');
  const totals = height >= ROWS_FOR_TOTALS && view.shown ? describeTotals(asOnePlan(view.shown.plan)) : '';
  const heading: Line[] = totals ? [[text(`   ${totals}`, 'muted')]] : [];
  const least = Math.min(planItems(view).length, ROWS_FOR_FILES, Math.max(1, height >> 1) - heading.length);
  const taken = view.showsNotes || least === 0 ? 0 : heading.length + least + gap;
  const explanation = explanationLines(view, rows, { width, height: Math.max(2, height - taken) }, key);
  const room = Math.max(1, height - explanation.length - gap - heading.length);
  const files = view.showsNotes ? [] : [...heading, ...fileLines(view, width, room)];
  const safetyNote = safetyNoteLines(view, width);
  const gapAfterFiles = files.length > 0 ? gap : 0;
  const spareRows = height - files.length - gapAfterFiles - explanation.length;
  return (
    <>
      <Lines width={width} lines={files} />
      <Box flexDirection="column" flexShrink={0} marginTop={gapAfterFiles}>
        <Lines width={width} lines={explanation} />
        {safetyNote.length <= spareRows && <Lines width={width} lines={safetyNote} />}
      </Box>
    </>
  );
}

export function PlanScreen({ view, width, height }: PlanProps): ReactElement {
  useReportDrawn(view.shown);
  const gap = height >= ROWS_FOR_GAPS ? 1 : 0;
  // Which operation an undo takes back depends on the window, and only its plan knows.
  const plan = view.shown?.plan;
  const title = titleLines(
    plan && isReversal(plan.kind) ? plan.title : view.title,
    width,
    height >= ROWS_FOR_LONG_TITLE,
  );
  const hasMenu = view.choices.length > 1;
  const belowTitle = height - title.length - 2 * gap;
  const belowMenu = hasMenu ? belowTitle - view.choices.length - gap : belowTitle;
  return (
    <>
      <Box flexShrink={0} marginY={gap}>
        <Lines width={width} lines={title} />
      </Box>
      {hasMenu && (
        <Box flexShrink={0} marginBottom={gap}>
          <Choices view={view} width={width} height={belowTitle} />
        </Box>
      )}
      <Details view={view} width={width} height={belowMenu} gap={gap} />
    </>
  );
}
