// All that differs between agents. To add one, implement the four parts in a folder of its own and list it in
// `registry.ts`. The folders `hooks/`, `jsonl/` and `command-line/` hold implementations that several agents share.

import type { Controller } from './controller.ts';
import type { ConversationStore } from './conversation-store.ts';
import type { EventParser } from './events.ts';
import type { Installer } from './installer.ts';

export interface Adapter {
  /** Its name on the command line and in the journal. */
  readonly name: string;
  /** Its name in a sentence. */
  readonly title: string;
  readonly installer: Installer;
  readonly events: EventParser;
  readonly conversations: ConversationStore;
  readonly controller: Controller;
}
