// The plugin that runs inside opencode.

export { version1 } from './version1.ts';
export { version2Server } from './version2-server.ts';
export { version2Window } from './version2-window.ts';
