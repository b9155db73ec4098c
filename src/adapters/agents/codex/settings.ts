// What Codex may do is two settings: when it asks, and its sandbox. A payload's `permission_mode` tells only of the first,
// so the mode is read from the rollout. It is written as both, for example `on-request/workspace-write`.

import type { AgentSettings } from '../../../store/entries.ts';
import { type SettingSyntax, stricterOf } from '../command-line/settings.ts';
import { recordsBackward } from '../jsonl/tail.ts';
import { type JsonObject, objectOf, settingsOf, textOf } from '../payload.ts';

const SANDBOXES = ['read-only', 'workspace-write', 'danger-full-access'];
/** `reviewed` stands for `on-request` with a model that answers in the user's place. */
const APPROVALS = ['untrusted', 'on-request', 'reviewed', 'on-failure', 'never'];
const SANDBOX_FLAGS = '-s --sandbox --approve-for-me --dangerously-bypass-approvals-and-sandbox --yolo --full-auto';

export function stricterMode(a: string, b: string): string {
  const [approvalA = '', sandboxA = ''] = a.split('/');
  const [approvalB = '', sandboxB = ''] = b.split('/');
  const approval = stricterOf(APPROVALS, 'on-request')(approvalA, approvalB);
  return `${approval}/${stricterOf(SANDBOXES, 'read-only')(sandboxA, sandboxB)}`;
}

export const settingSyntax: SettingSyntax = {
  mode(mode) {
    const [approval = '', sandbox = ''] = mode.split('/');
    if (!APPROVALS.includes(approval) || !SANDBOXES.includes(sandbox)) return null;
    const replaces = `${SANDBOX_FLAGS} -a --ask-for-approval`;
    if (mode === 'reviewed/workspace-write') return { replaces, words: ['--approve-for-me'] };
    // The flag no longer takes this policy, so whatever chose it is left as it is.
    if (approval === 'untrusted') return { replaces: SANDBOX_FLAGS, words: ['-s', sandbox] };
    return { replaces, words: ['-a', approval === 'never' ? approval : 'on-request', '-s', sandbox] };
  },
  model: (model) => ({ replaces: '-m --model', words: ['-m', model] }),
};

/** A profile of the user's own has no sandbox that a flag could name, and `-s` would override it. */
function sandboxOf(settings: JsonObject): string | undefined {
  const profile = textOf(objectOf(settings.active_permission_profile).id);
  if (profile !== undefined && !profile.startsWith(':')) return undefined;
  const named = textOf(objectOf(settings.sandbox_policy).type);
  if (named !== undefined) return named;
  const permissions = objectOf(settings.permission_profile);
  if (permissions.type === 'disabled') return 'danger-full-access';
  if (permissions.type !== 'managed') return undefined;
  return JSON.stringify(permissions).includes('"write"') ? 'workspace-write' : 'read-only';
}

function modeOf(settings: JsonObject): string | undefined {
  const isReviewed = settings.approval_policy === 'on-request' && (settings.approvals_reviewer ?? 'user') !== 'user';
  const approval = isReviewed ? 'reviewed' : (textOf(settings.approval_policy) ?? '');
  const sandbox = sandboxOf(settings) ?? '';
  return APPROVALS.includes(approval) && SANDBOXES.includes(sandbox) ? `${approval}/${sandbox}` : undefined;
}

/** Each turn begins with its settings, and a change between turns is recorded as it is made. */
export function latestSettings(file: string): AgentSettings {
  const [record] = recordsBackward(file, ['"type":"turn_context"', '"type":"thread_settings_applied"']);
  const payload = objectOf(record?.payload);
  const settings = objectOf(payload.thread_settings ?? payload);
  return settingsOf({ mode: modeOf(settings), model: settings.model }) ?? {};
}
