// The settings and the folder that an agent had at a checkpoint. The journal gives them only where they may have changed.

import { completionOf, intentOf, isLocal, localOf } from '../store/checkpoint-facts.ts';
import type { AgentSettings, Checkpoint } from '../store/entries.ts';
import type { Store } from '../store/store.ts';
import { opensTurn } from './boundaries.ts';
import { Timeline } from './timeline.ts';

export interface AgentSetup {
  readonly settings?: AgentSettings;
  readonly folder?: string;
}

export function setupAt(store: Store, target: Checkpoint): AgentSetup {
  if (!isLocal(target)) return {};
  let { settings, folder } = target;
  let firstAfterPrompt: Checkpoint | undefined;
  let isPastTarget = false;
  for (const checkpoint of Timeline.of(store).newestFirst()) {
    if (!isPastTarget) {
      isPastTarget = checkpoint.id === target.id;
      if (!isPastTarget && checkpoint.turn === target.id && !checkpoint.anchor?.subagent) firstAfterPrompt = checkpoint;
    }
    if (!isPastTarget || checkpoint.anchor?.session !== target.anchor?.session) continue;
    settings ??= checkpoint.settings;
    folder ??= checkpoint.folder;
    // These checkpoints always record the settings and the folder if they are known, so there is no need to read on.
    if (opensTurn(checkpoint) || intentOf(checkpoint) || completionOf(checkpoint)) break;
  }
  // A prompt's hook may not name the model. The turn's next hook does, but its mode may be one that the turn changed to.
  const reported = localOf(firstAfterPrompt)?.settings;
  return { settings: reported ? { ...reported, mode: settings?.mode ?? reported.mode } : settings, folder };
}
