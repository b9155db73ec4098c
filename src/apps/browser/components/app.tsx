import { Box } from 'ink';
import type { ReactElement } from 'react';
import { useStore } from 'zustand';
import type { Browser } from '../browser.ts';
import { type Area, type Layout, layoutOf, scrolledTo } from '../layout.ts';
import { footerLine, headerLine } from '../screens/bars.ts';
import { branchesLines } from '../screens/branches.ts';
import { helpLines } from '../screens/help.ts';
import { planScreen } from '../screens/plan.ts';
import { previewLines, readerLines } from '../screens/reader.ts';
import { timelineLines } from '../screens/timeline.ts';
import { welcomeLines } from '../screens/welcome.ts';
import { type PlanView, type Prompt, type State, topView } from '../state.ts';
import { type Line, rule, spread, text, under } from '../text/line.ts';
import type { Painter } from '../theme/painter.ts';
import { Menu } from './menu.tsx';
import { PainterContext, Pane } from './pane.tsx';

interface BodyProps {
  readonly browser: Browser;
  readonly state: State;
  readonly layout: Layout;
}

const DIVIDER: Line = [text('│', 'rule')];

function TimelineBody({ browser, state, layout: { body, list, preview, isWide } }: BodyProps): ReactElement {
  const now = browser.outside.host.now();
  return (
    <Box flexDirection={isWide ? 'row' : 'column'} {...body}>
      {list && <Pane {...list} lines={timelineLines(state, list, now)} />}
      {isWide && <Pane width={1} height={body.height} lines={Array(body.height).fill(DIVIDER)} />}
      {preview && <Pane {...preview} lines={previewLines(state, preview, now)} />}
    </Box>
  );
}

function PlanBody({
  state,
  view,
  area,
}: {
  readonly state: State;
  readonly view: PlanView;
  readonly area: Area;
}): ReactElement {
  const { title, menu, rest } = planScreen(state, view, area);
  const shown = menu.slice(0, Math.max(0, area.height - title.length));
  return (
    <Box flexDirection="column" {...area}>
      <Pane width={area.width} height={title.length} lines={title} />
      <Menu width={area.width} lines={shown} />
      <Pane width={area.width} height={rest.length} lines={rest} />
    </Box>
  );
}

function PickerBody({ prompt, area }: { readonly prompt: Prompt; readonly area: Area }): ReactElement {
  const items = prompt.items?.(prompt.text) ?? [];
  const { picked = 0 } = prompt;
  const top = scrolledTo(0, picked, area.height - 1, items.length);
  const lines = items.slice(top, top + area.height - 1).map(({ label, note = '' }, index) => {
    const isPicked = top + index === picked;
    const line = spread([text(isPicked ? ' › ' : '   '), text(label)], [text(` ${note} `, 'muted')], area.width);
    return isPicked ? under('selection', line) : line;
  });
  const heading = rule(
    [text(items.length > 0 ? 'Type to narrow, ↑ ↓ to choose' : 'Nothing matches', 'muted')],
    [text(String(items.length), 'muted')],
    area.width,
  );
  return (
    <Box flexDirection="column" {...area}>
      <Pane width={area.width} height={1} lines={[heading]} />
      <Menu width={area.width} lines={lines} />
    </Box>
  );
}

function Body(props: BodyProps): ReactElement {
  const { browser, state, layout } = props;
  const { body } = layout;
  const { keymap } = browser.outside;
  const view = topView(state);
  if (state.prompt?.items) return <PickerBody prompt={state.prompt} area={body} />;
  if (view?.kind === 'plan') return <PlanBody state={state} view={view} area={body} />;
  if (view?.kind === 'branches')
    return <Pane {...body} lines={branchesLines(view, body, browser.outside.host.now())} />;
  if (view?.kind === 'help') {
    const heading = rule([text(`Keys in the ${view.about}`, 'strong')], [], body.width);
    return <Pane {...body} lines={[heading, ...helpLines(keymap, view.about, body.width).slice(view.top)]} />;
  }
  if (view) return <Pane {...body} lines={readerLines(state, view, body)} />;
  if (state.timeline.rows.length === 0 || (state.timeline.scan && !state.timeline.head))
    return <Pane {...body} lines={welcomeLines(state.timeline, keymap, body.width)} />;
  return <TimelineBody {...props} />;
}

export function App({ browser, painter }: { readonly browser: Browser; readonly painter: Painter }): ReactElement {
  const state = useStore(browser.drawn);
  const layout = layoutOf(state);
  const width = state.size.columns;
  return (
    <PainterContext value={painter}>
      <Box flexDirection="column" width={width}>
        <Pane width={width} height={1} lines={[headerLine(state)]} />
        <Body browser={browser} state={state} layout={layout} />
        <Pane
          width={width}
          height={layout.notices.length + 1}
          lines={[...layout.notices, footerLine(state, browser.outside.keymap)]}
        />
      </Box>
    </PainterContext>
  );
}
