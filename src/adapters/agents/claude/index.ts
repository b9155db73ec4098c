import type { Adapter } from '../adapter.ts';
import { parseEvent } from './events.ts';
import { launch } from './launch.ts';
import { settings } from './settings.ts';
import { transcript } from './transcript.ts';

export const claude: Adapter = {
  name: 'claude',
  title: 'Claude Code',
  parseEvent,
  // The payload's `cwd` follows the agent's `cd`.
  startFolder: (env) => env.CLAUDE_PROJECT_DIR,
  settings,
  transcript,
  launch,
};
