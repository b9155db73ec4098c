import type { Adapter } from '../adapter.ts';
import { controller } from './controller.ts';
import { events } from './events.ts';
import { installer } from './installer.ts';
import { conversations } from './store.ts';

export const opencode: Adapter = { name: 'opencode', title: 'opencode', installer, events, conversations, controller };
