import type { Adapter } from '../adapter.ts';
import { jsonlStore } from '../jsonl/store.ts';
import { controller } from './controller.ts';
import { events } from './events.ts';
import { installer } from './installer.ts';
import { transcript } from './transcript.ts';

export const copilot: Adapter = {
  name: 'copilot',
  title: 'Copilot CLI',
  installer,
  events,
  conversations: jsonlStore('copilot', transcript),
  controller,
};
