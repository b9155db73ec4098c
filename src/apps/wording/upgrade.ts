export const NEWLY_RECORDED = [
  'This version of rewind-tui records more than 0.1.0 did: ignored files such as .env, your unpushed commits and stashes, and how commands ended.',
  'They stay on this machine. To leave ignored files out, run `rewind-tui config set private.enabled false`.',
  'Run `rewind-tui init` to upgrade the hooks, so that agents hear of rewinds and reviews.',
].join(' ');
