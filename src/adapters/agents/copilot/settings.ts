// Copilot's permissions and model, which it records in a session and takes from there when that is resumed.

import type { AgentSettings } from '../../../store/entries.ts';
import { type SettingSyntax, stricterOf } from '../command-line/settings.ts';
import type { Replacement } from '../jsonl/format.ts';
import { recordsBackward } from '../jsonl/tail.ts';
import { objectOf, settingsOf } from '../payload.ts';

/** In `manual`, the user has turned Allow All off. In `default` it was never on, and narrower flags still count. */
export const stricterMode = stricterOf(['manual', 'default', 'allow-all'], 'manual');

const ALLOW_ALL = '--allow-all --yolo';

export const settingSyntax: SettingSyntax = {
  mode(mode, args) {
    if (mode === 'default') return { replaces: ALLOW_ALL, words: [] };
    if (mode !== 'allow-all')
      return { replaces: `${ALLOW_ALL} --allow-all-tools --allow-all-paths --allow-all-urls`, words: [] };
    return args.includes('--yolo') ? null : { replaces: ALLOW_ALL, words: ['--allow-all'] };
  },
  model: (model) => ({ replaces: '--model', words: ['--model', model] }),
};

/** No flag revokes the permissions that a session has recorded. So a fork for a stricter mode has them edited out. */
export const WITHOUT_GRANTS: readonly Replacement[] = [
  [/"allowAllPermissions":true/g, '"allowAllPermissions":false'],
  [/"allowAllPermissionMode":"\w*"/g, '"allowAllPermissionMode":"off"'],
];

export function latestSettings(file: string): AgentSettings {
  let mode: string | undefined;
  let model: unknown;
  for (const record of recordsBackward(file, ['"session.permissions_changed"', '"session.model_change"'])) {
    if (record.agentId !== undefined) continue;
    const { allowAllPermissions, newModel } = objectOf(record.data);
    if (record.type === 'session.model_change') model ??= newModel;
    if (record.type === 'session.permissions_changed') mode ??= allowAllPermissions === true ? 'allow-all' : 'manual';
    if (mode && model) break;
  }
  return settingsOf({ mode: mode ?? 'default', model }) ?? {};
}
