import type { Adapter } from '../adapter.ts';
import { jsonlStore } from '../jsonl/store.ts';
import { controller } from './controller.ts';
import { events } from './events.ts';
import { installer } from './installer.ts';
import { transcript } from './transcript.ts';

export const pi: Adapter = {
  name: 'pi',
  title: 'Pi',
  installer,
  events,
  conversations: jsonlStore('pi', transcript),
  controller,
};
