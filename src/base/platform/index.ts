import type { Platform } from './interface.ts';
import { linux } from './linux.ts';
import { macos } from './macos.ts';

export const platform: Platform = process.platform === 'linux' ? linux : macos;
