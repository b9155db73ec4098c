import { Box } from 'ink';
import { type ReactElement, useEffect } from 'react';
import { asOnePlan, isReversal } from '../../../../operations/index.ts';
import { describeTotals } from '../../../wording/summary.ts';
import { useBrowser, useSelector } from '../../components/context.ts';
import { Lines } from '../../components/lines.tsx';
import { Menu } from '../../components/menu.tsx';
import type { Area } from '../../layout.ts';
import { type Line, paragraph, text } from '../../text/line.ts';
import { choose } from './choosing.ts';
import { explanationLines, safetyNoteLines } from './explanation.ts';
import { fileLines } from './file-lines.ts';
import { labelOf } from './git-choices.ts';
import { planItems } from './items.ts';
import type { PlanView } from './state.ts';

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
