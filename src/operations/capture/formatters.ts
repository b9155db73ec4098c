// The user's own hooks run beside ours, so a formatter may rewrite a file just after we have recorded the agent's edit.
// That change counts as part of the edit, so that taking the edit back takes the formatting with it.

import { ADAPTERS } from '../../adapters/agents/registry.ts';
import { SECOND } from '../../base/durations.ts';
import type { Claim } from '../../model/attribution.ts';
import { checkingsIn } from '../../model/checks.ts';
import type { ToolCall } from '../../store/entries.ts';
import type { SessionState } from '../../store/session-state.ts';
import type { Snapshot } from '../../store/snapshot.ts';
import type { Store } from '../../store/store.ts';
import type { Context } from '../core/context.ts';
import { changeTime } from './change-time.ts';
import { stepClaim } from './step-claims.ts';

const LONGEST_FORMATTING = 10 * SECOND;
const LARGEST_COMPARED = 1024 * 1024;

/** A formatter moves white space, and adds or drops quotes, brackets and separators. */
const withoutLayout = (data: Buffer): string => data.toString('latin1').replace(/[\s;,'"`()]+/g, '');

function differsOnlyInLayout(store: Store, before: Snapshot, after: Snapshot, path: string): boolean {
  const [old, current] = [before, after].map((snapshot) => {
    const item = store.snapshots.view(snapshot).file(path);
    return item && store.objects.tryRead(item.id);
  });
  if (!old || !current || current.length > LARGEST_COMPARED) return false;
  return !old.equals(current) && withoutLayout(old) === withoutLayout(current);
}

function claimsOfSession({ host, store }: Context, state: SessionState, isLayout: (path: string) => boolean): Claim[] {
  const { conversation, anchor, turn, justEdited = [], steps } = state;
  const isSoonAfter = (time: number, path: string) => changeTime(store.project, path) - time < LONGEST_FORMATTING;
  const installer = ADAPTERS.find(({ name }) => name === anchor.agent)?.installer;
  let known: boolean | undefined;
  const hasOwnHooks = (): boolean => {
    known ??= installer?.hasOwnHooksAfterEdits?.(host, store.project) === true;
    return known;
  };
  const claims = justEdited.map((step): Claim => {
    const only = (path: string) => isSoonAfter(step.ended, path) && (isLayout(path) || hasOwnHooks());
    return { ...stepClaim(conversation, step), only };
  });
  const last = justEdited.at(-1);
  if (last) {
    // Such a hook may format the whole project.
    const only = (path: string) => isSoonAfter(last.ended, path) && hasOwnHooks() && isLayout(path);
    claims.push({ ...stepClaim(conversation, last), paths: undefined, isWeak: true, only });
  }
  const { id, ended, named = [] } = turn ?? {};
  if (ended !== undefined) {
    // Or it may run at the end of the turn.
    const only = (path: string) => named.includes(path) && isSoonAfter(ended, path) && isLayout(path);
    claims.push({ by: 'agent', conversation, turn: id, isWeak: true, only });
  }
  // A linter that is told to mend what it finds is a formatter too.
  const lints = ({ command, detail }: ToolCall) => checkingsIn(command ?? detail).includes('lints');
  for (const step of steps.filter(({ tool, isWaiting }) => tool.onlyChecks && !isWaiting && lints(tool)))
    claims.push({ ...stepClaim(conversation, step), isWeak: true, only: isLayout });
  return claims;
}

/** Claims to the changes that a formatter is likely to have made since the newest checkpoint. */
export function formatterClaims(project: Context, snapshot: Snapshot): Claim[] {
  const { head, sessions } = project.store.summary();
  if (!head) return [];
  const isLayout = (path: string) => differsOnlyInLayout(project.store, head, snapshot, path);
  return sessions.flatMap((state) => claimsOfSession(project, state, isLayout));
}
