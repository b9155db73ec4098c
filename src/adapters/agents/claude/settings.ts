// The permission mode, the model and the effort: their flags, and the changes to them that fire no hook.

import { join } from 'node:path';
import { contentBlocks } from '../anthropic/messages.ts';
import { type SettingSyntax, stricterOf } from '../command-line/settings.ts';
import type { LatestSettings, SettingsReading } from '../conversation-store.ts';
import { blocksText } from '../jsonl/format.ts';
import { recordsBackward } from '../jsonl/tail.ts';
import { type JsonObject, objectOf, readJsonObject, settingsOf, textOf } from '../payload.ts';
import { relocatedFolder } from './locations.ts';
import { tagged } from './prompts.ts';

/** `dontAsk` refuses whatever `default` would ask about. */
export const stricterMode = stricterOf(
  ['plan', 'dontAsk', 'default', 'acceptEdits', 'auto', 'bypassPermissions'],
  'default',
);

const SKIP_PERMISSIONS = '--dangerously-skip-permissions';
const ALLOW_SKIPPING = '--allow-dangerously-skip-permissions';
const EFFORTS = ['low', 'medium', 'high', 'xhigh', 'max'];

export const settingSyntax: SettingSyntax = {
  mode(mode, args) {
    const couldSkip = args.some(
      (word) =>
        [SKIP_PERMISSIONS, ALLOW_SKIPPING].includes(word) || /^(--permission-mode=)?bypassPermissions$/.test(word),
    );
    // Without this flag, Shift-Tab could no longer reach the mode that the user started in.
    const reachable = couldSkip ? [ALLOW_SKIPPING] : [];
    return {
      replaces: `--permission-mode ${SKIP_PERMISSIONS} ${ALLOW_SKIPPING}`,
      words: ['--permission-mode', mode, ...reachable],
    };
  },
  model(model, args) {
    // This alias changes the model with the mode, and a payload names only the one that was in use.
    const isAlias = args.some((word) => /^(--model=)?opusplan/.test(word)) && /opus|sonnet/.test(model);
    return isAlias ? null : { replaces: '--model', words: ['--model', model] };
  },
  effort: (effort) => (EFFORTS.includes(effort) ? { replaces: '--effort', words: ['--effort', effort] } : null),
};

const textIn = (record: JsonObject): string =>
  textOf(record.content) ?? blocksText(contentBlocks(objectOf(record.message).content));

/** The picker's answer gives only a model's display name, but the choice is saved in the user's settings. */
function chosenModel(file: string, command: string, answer: string): unknown {
  if (!answer.startsWith('Set model to')) return undefined;
  const typed = tagged(command, 'command-args')?.trim();
  if (typed) return typed;
  if (!answer.includes('saved as your default')) return undefined;
  return readJsonObject(join(file, '../../../settings.json'))?.model ?? 'default';
}

/**
 * Claude Code records its mode now and then, and as it exits if that differs from the last record. After `/resume` it
 * repeats the mode that the session had before. So a record that changes nothing may be right, and may be stale.
 * `/clear` ends a session with the same `cost-state` as an exit does, but records no mode.
 */
function recordedMode(file: string, { isLeft }: SettingsReading): Pick<LatestSettings, 'mode' | 'possibleMode'> {
  let last: string | undefined;
  let hasExited = false;
  let isRecent = false;
  let isPastReply = false;
  for (const record of recordsBackward(file, ['"permissionMode"', '"type":"assistant"', '"type":"cost-state"'])) {
    hasExited ||= record.type === 'cost-state' && !isPastReply;
    isPastReply ||= record.type === 'assistant';
    const mode = record.type === 'permission-mode' ? textOf(record.permissionMode) : undefined;
    if (mode === undefined) continue;
    if (last !== undefined && mode !== last) return { mode: last };
    isRecent ||= !isPastReply;
    last = mode;
    if (isPastReply) break;
  }
  return isRecent || (hasExited && !isLeft) ? { possibleMode: last } : {};
}

/** What has changed since the model last answered. The hooks have reported every earlier change. */
export function latestSettings(file: string, how: SettingsReading = {}): LatestSettings {
  const found: { model?: unknown; effort?: unknown } = {};
  let folder: string | undefined;
  let answer = '';
  for (const record of recordsBackward(file, ['"type":"assistant"', 'command-name>', 'command-stdout>'])) {
    if (record.type === 'assistant') break;
    const text = textIn(record);
    if (text.startsWith('<command-name>/model<')) found.model ??= chosenModel(file, text, answer);
    if (text.startsWith('<command-name>/cd<')) folder ??= relocatedFolder(file);
    answer = text.startsWith('<local-command-stdout>') ? (tagged(text, 'local-command-stdout') ?? '') : '';
    found.effort ??= /^Set (?:effort level to|model to .* with) \W*([a-z]+)/.exec(answer)?.[1];
  }
  const { mode, possibleMode } = recordedMode(file, how);
  return { ...settingsOf({ ...found, mode }), possibleMode: settingsOf({ mode: possibleMode })?.mode, folder };
}
