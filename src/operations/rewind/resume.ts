import fs from 'node:fs';
import type { StartCommand } from '../../adapters/agents/controller.ts';
import { Refusal } from '../../base/errors.ts';
import { liveAgents } from '../../store/live-agents.ts';
import { readResumeNote } from '../../store/resume-note.ts';
import type { Store } from '../../store/store.ts';
import { commandFor } from './agent-control.ts';

/** How to start the agent on the conversation that was last rewound. */
export function resumeLaunch(store: Store): StartCommand & { readonly cwd: string; readonly prompt: string | null } {
  const note = readResumeNote(store);
  if (!note)
    throw new Refusal(
      'not-found',
      'No conversation has been rewound here.',
      'Run `rewind-tui back` to take back the last turn.',
    );
  const running = liveAgents(store).find(({ session }) => session === note.session);
  if (running)
    throw new Refusal(
      'in-use',
      `${note.agent} is already running on that conversation, as process ${running.pid}.`,
      'Go on there, or quit it first.',
    );
  return {
    ...commandFor(note, note.argv, note.prompt),
    prompt: note.prompt,
    cwd: fs.existsSync(note.cwd) ? note.cwd : store.project,
  };
}
