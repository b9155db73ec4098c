import { Box } from 'ink';
import type { ReactElement } from 'react';
import type { Browser } from './browser.ts';
import { BrowserContext, PainterContext, useSelector, useShallowSelector } from './components/context.ts';
import { Footer, Notices } from './components/footer.tsx';
import { Header } from './components/header.tsx';
import { bodyArea } from './layout.ts';
import { topView } from './state.ts';
import type { Painter } from './theme/painter.ts';
import { BranchesScreen } from './views/branches/screen.tsx';
import { ConversationScreen } from './views/conversation/screen.tsx';
import { DiffScreen } from './views/diff/screen.tsx';
import { FileScreen } from './views/file/screen.tsx';
import { HelpScreen } from './views/help/screen.tsx';
import { OverviewScreen } from './views/overview/screen.tsx';
import { PlanScreen } from './views/plan/screen.tsx';
import { PickerScreen } from './views/prompt/picker-screen.tsx';
import { ReviewScreen } from './views/review/screen.tsx';
import { TimelineScreen } from './views/timeline/screen.tsx';

function CurrentView(): ReactElement {
  const view = useSelector(topView);
  const picker = useSelector(({ prompt }) => (prompt?.kind === 'picker' ? prompt : null));
  const area = useShallowSelector(bodyArea);
  if (picker) return <PickerScreen picker={picker} {...area} />;
  switch (view.kind) {
    case 'timeline':
      return <TimelineScreen {...area} />;
    case 'diff':
      return <DiffScreen view={view} {...area} />;
    case 'review':
      return <ReviewScreen view={view} {...area} />;
    case 'conversation':
      return <ConversationScreen view={view} {...area} />;
    case 'plan':
      return <PlanScreen view={view} {...area} />;
    case 'branches':
      return <BranchesScreen view={view} {...area} />;
    case 'file':
      return <FileScreen view={view} {...area} />;
    case 'overview':
      return <OverviewScreen view={view} {...area} />;
    case 'help':
      return <HelpScreen view={view} {...area} />;
  }
}

function Frame(): ReactElement {
  const { columns, rows } = useSelector((state) => state.size);
  return (
    <Box flexDirection="column" width={columns} height={rows}>
      <Header width={columns} />
      <Box flexDirection="column" flexGrow={1} flexBasis={0} overflowY="hidden">
        <CurrentView />
      </Box>
      <Notices width={columns} />
      <Footer width={columns} />
    </Box>
  );
}

export function App({ browser, painter }: { readonly browser: Browser; readonly painter: Painter }): ReactElement {
  return (
    <BrowserContext value={browser}>
      <PainterContext value={painter}>
        <Frame />
      </PainterContext>
    </BrowserContext>
  );
}
