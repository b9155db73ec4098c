import type { ConversationId, OperationRequest } from '../../../../operations/index.ts';
import type { CountedPlan } from '../../queries/queries.ts';

/** A function is called again for each plan, for a request that depends on the present files. */
export type Requested = OperationRequest | (() => Promise<OperationRequest>);

export interface Choice {
  readonly label: string;
  readonly request: Requested;
  /** It takes git back, or leaves it, other than by default. */
  readonly git?: 'steps' | 'none';
  /** Why it is not possible. */
  readonly failure?: string;
}

export interface PlanView {
  readonly kind: 'plan';
  readonly title: string;
  /** With only one, no menu is shown. */
  readonly choices: readonly Choice[];
  /** The choice that the menu last reported as highlighted. */
  readonly chosen: number;
  /** Where the menu's highlight was put without a key. The menu starts afresh when this changes. */
  readonly preselected: number;
  /** No choice is a safe default, so none is highlighted or can be confirmed until the user moves. */
  readonly isUndecided: boolean;
  /** The files that changed under a plan that was confirmed. */
  readonly changedBefore?: readonly string[];
  /** The files that the user has chosen to leave alone. */
  readonly except: readonly string[];
  /** The private files that the user has chosen to take back. */
  readonly include: readonly string[];
  /** Whose agent it is for, if the user has had to be asked. */
  readonly conversation?: ConversationId;
  /** The notes are shown in full, in place of the files. */
  readonly showsNotes?: boolean;
  /** The latest plan to have arrived. It belongs to the chosen item only while `awaited` is null. */
  readonly shown: CountedPlan | null;
  /** Identifies the request for a plan that has not been answered yet. */
  readonly awaited: symbol | null;
  /** The latest plan to have reached the terminal. No other can be confirmed. */
  readonly drawn: CountedPlan | null;
  /** The selected file, while the files have the focus. */
  readonly cursor: number | null;
  /** What is being done, once the plan has been confirmed. */
  readonly progress: string | null;
  readonly alert: string | null;
  /** It runs once the plan has been carried out, and returns a sentence for the report. */
  readonly afterwards?: () => Promise<string>;
}
