import { Box } from 'ink';
import { type ReactElement, useEffect } from 'react';
import { count } from '../../../../base/text.ts';
import { asOnePlan, isReversal, partsOf } from '../../../../operations/index.ts';
import { describeTotals } from '../../../wording/summary.ts';
import { useBrowser, useSelector } from '../../components/context.ts';
import { Lines } from '../../components/lines.tsx';
import { Menu } from '../../components/menu.tsx';
import type { Area } from '../../layout.ts';
import { type Line, paragraph, text } from '../../text/line.ts';
import { choose } from './choosing.ts';
import { explanationLines, safetyNoteLines } from './explanation.ts';
import { fileLines } from './file-lines.ts';
import type { PlanView } from './state.ts';

type PlanProps = Area & { readonly view: PlanView };

/** With fewer rows, the parts have no blank rows between them and the title gets one row. */
const ROWS_FOR_GAPS = 18;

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

/** The highlighted choice says how many commits go back with the code. */
function withCommits({ shown, awaited, chosen }: PlanView, label: string, index: number): string {
  const parts = shown && !awaited && index === chosen ? partsOf(shown.plan) : [];
  const commits = parts.reduce((total, { git }) => total + (git?.isWanted ? git.commits : 0), 0);
  if (commits === 0) return label;
  const listed = label.replace(/ only$/, '').replace(' and ', ', ');
  return `${listed} and ${count(commits, 'commit')}`;
}

function Choices({ view, width, height }: PlanProps): ReactElement {
  const browser = useBrowser();
  return (
    <Menu
      key={view.preselected}
      items={view.choices.map(({ label, failure }, index) => ({
        label: withCommits(view, label, index),
        drawback: failure && 'not possible',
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

/** When rows are short, the explanation comes first, then the files, and the reassurance last. */
function Details({ view, width, height, gap }: PlanProps & { readonly gap: number }): ReactElement {
  const rows = useSelector((state) => state.timeline.rows);
  const explanation = explanationLines(view, rows, width).slice(0, Math.max(1, height - 2));
  const totals = gap > 0 && view.shown ? describeTotals(asOnePlan(view.shown.plan)) : '';
  const heading: Line[] = totals ? [[text(`   ${totals}`, 'muted')]] : [];
  const files = [
    ...heading,
    ...fileLines(view, width, Math.max(1, height - explanation.length - gap - heading.length)),
  ];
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
  const title = titleLines(plan && isReversal(plan.kind) ? plan.title : view.title, width, gap > 0);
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
