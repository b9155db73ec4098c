import type { Failure } from '../../base/errors.ts';
import type { BranchNode } from '../../model/branch-tree.ts';
import type { Row } from '../../operations/inspect/rows.ts';
import type { Request } from '../../operations/rewind/plan.ts';
import type { Checkpoint } from '../../store/entries.ts';
import type { Context } from './bindings.ts';
import type { ChangeSource, DiffOptions, Jump, Page, TurnSource } from './documents/document.ts';
import type { Timeline } from './follower.ts';
import type { Filter, Fold, List, ListEntry } from './list.ts';
import type { CountedPlan, Stats } from './queries/queries.ts';
import type { Size } from './terminal/terminal.ts';

/** Where the reader is in a document, and the page that has been fetched for it. */
export interface Reading {
  readonly top: number;
  readonly jump?: Jump;
  readonly page: Page | null;
}

export interface Choice {
  readonly label: string;
  readonly request: Request;
  /** Why it is not possible. */
  readonly failure?: Failure;
}

export interface DiffView {
  readonly kind: 'diff';
  readonly title: string;
  readonly source: ChangeSource;
  /** What restoring one file goes back to. */
  readonly before: Checkpoint | null;
  readonly row?: Row;
  readonly reading: Reading;
}

export interface ConversationView {
  readonly kind: 'conversation';
  readonly row: Row;
  readonly turn: TurnSource;
  readonly unfolded: boolean;
  readonly reading: Reading;
}

export interface PlanView {
  readonly kind: 'plan';
  readonly title: string;
  readonly choices: readonly Choice[];
  readonly chosen: number;
  readonly except: readonly string[];
  /** The latest plan to have arrived. It is the highlighted choice's only while `awaited` is null. */
  readonly shown: CountedPlan | null;
  readonly awaited: symbol | null;
  /** The selected file, while the files have the focus. */
  readonly cursor: number | null;
  readonly working: string | null;
  readonly alert: string | null;
}

export interface HelpView {
  readonly kind: 'help';
  readonly about: Context;
  readonly top: number;
}

export interface BranchesView {
  readonly kind: 'branches';
  readonly nodes: readonly BranchNode[];
  readonly cursor: number;
  readonly mark: string | null;
}

export type View = BranchesView | DiffView | ConversationView | PlanView | HelpView;

export interface PickerItem {
  readonly label: string;
  readonly note?: string;
  readonly pick: () => void;
}

/** A line being typed. With `items`, it narrows a list to pick from. */
export interface Prompt {
  readonly label: string;
  readonly text: string;
  readonly onChange?: (text: string) => void;
  readonly onSubmit?: (text: string) => void;
  readonly onCancel?: () => void;
  readonly items?: (text: string) => readonly PickerItem[];
  readonly picked?: number;
}

export interface Message {
  readonly tone: 'success' | 'error' | 'muted';
  readonly text: string;
}

export interface State {
  readonly size: Size;
  readonly timeline: Timeline;
  readonly list: List;
  readonly filter: Filter | null;
  readonly folds: ReadonlyMap<string, Fold>;
  readonly selected: string;
  /** The selection stays on the newest turn until the user moves it. */
  readonly following: boolean;
  readonly listTop: number;
  readonly focus: 'list' | 'preview';
  readonly preview: Reading;
  /** By the key of each row's source. Rows that are off the screen are dropped. */
  readonly stats: ReadonlyMap<string, Stats>;
  readonly search: string;
  readonly mark: Row | null;
  /** Raised to have the present files read again. */
  readonly epoch: number;
  /** Whatever is open over the timeline, the topmost last. */
  readonly views: readonly View[];
  readonly diffOptions: Omit<DiffOptions, 'sideBySide'> & { readonly sideBySide: boolean | null };
  readonly prompt: Prompt | null;
  /** Shown until the next key. */
  readonly message: Message | null;
}

export const UNREAD: Reading = { top: 0, page: null };

export const topView = (state: State): View | undefined => state.views.at(-1);
export const contextOf = (state: State): Context => topView(state)?.kind ?? 'timeline';
export const selectedIndex = (state: State): number => state.list.indexOf.get(state.selected) ?? 0;
export const selectedEntry = (state: State): ListEntry | undefined => state.list.entries[selectedIndex(state)];

export function selectedRow(state: State): Row | undefined {
  const entry = selectedEntry(state);
  return entry && 'row' in entry ? entry.row : undefined;
}
