// The shape of the browser's zustand store. Each view declares its own part in its folder.
import type { Followed, Notice, ProjectRows } from '../../operations/index.ts';
import type { Size } from './terminal/terminal.ts';
import type { BranchesView } from './views/branches/state.ts';
import type { ConversationView } from './views/conversation/state.ts';
import type { DiffSlice, DiffView } from './views/diff/state.ts';
import type { FileView } from './views/file/state.ts';
import type { HelpView } from './views/help/state.ts';
import type { OverviewView } from './views/overview/state.ts';
import type { PlanView } from './views/plan/state.ts';
import type { Prompt } from './views/prompt/state.ts';
import type { ReviewView } from './views/review/state.ts';
import type { TimelineSlice, TimelineView } from './views/timeline/state.ts';

/** A view that opens over the timeline. It carries its own state, which ends when the view is closed. */
export type StackedView =
  BranchesView | ConversationView | DiffView | FileView | HelpView | OverviewView | PlanView | ReviewView;
export type View = TimelineView | StackedView;
export type ViewKind = View['kind'];
export type ViewOf<Kind extends ViewKind> = Extract<View, { readonly kind: Kind }>;

export interface Message {
  /** The kind of standing notice that would say the same. */
  readonly covers?: Notice['kind'];
  readonly tone: 'success' | 'error' | 'muted';
  readonly text: string;
}

export interface State extends TimelineSlice, DiffSlice {
  readonly size: Size;
  /** The time that ages are counted from. A timer advances it only while an agent works, so an idle browser draws nothing. */
  readonly now: number;
  readonly timeline: Followed;
  /** The conversations of every project. It is read after the first frame, unless that shows it. */
  readonly projects: readonly ProjectRows[];
  /** Documents made from the present files have this in their cache key, so raising it has them read again. */
  readonly filesVersion: number;
  /** The topmost is last. */
  readonly views: readonly StackedView[];
  readonly prompt: Prompt | null;
  /** What is being searched for in the topmost of those views. */
  readonly query: string;
  /** It is shown until the next key. */
  readonly message: Message | null;
}

const TIMELINE: TimelineView = { kind: 'timeline' };

export const topView = (state: State): View => state.views.at(-1) ?? TIMELINE;

/** The topmost open view of a kind, even if another view covers it. */
export function findView<Kind extends StackedView['kind']>(state: State, kind: Kind): ViewOf<Kind> | undefined {
  return state.views.findLast((view): view is ViewOf<Kind> & StackedView => view.kind === kind);
}

/** While a plan is being executed, no key but Ctrl-c does anything. */
export const isBusy = (view: View): boolean => view.kind === 'plan' && view.progress !== null;
