import type { Adapter } from '../adapter.ts';
import { jsonlStore } from '../jsonl/store.ts';
import { controller } from './controller.ts';
import { events } from './events.ts';
import { installer } from './installer.ts';
import { transcript } from './transcript.ts';

export const droid: Adapter = {
  name: 'droid',
  title: 'Droid',
  installer,
  events,
  conversations: jsonlStore('droid', transcript),
  controller,
};
