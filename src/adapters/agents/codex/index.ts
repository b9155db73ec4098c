import type { Adapter } from '../adapter.ts';
import { hookTable, unmatched } from '../hook-table.ts';
import { textOf } from '../payload.ts';
import { parseEvent } from './events.ts';
import { homeFolder, transcript } from './transcript.ts';

const DAEMON = "it runs in Codex's shared daemon, which would go on with a turn (`codex --no-daemon` avoids that)";

export const codex: Adapter = {
  name: 'codex',
  title: 'Codex',
  recognises: (payload) => /\/rollout-[^/]*\.jsonl$/.test(textOf(payload.transcript_path) ?? ''),
  parseEvent,
  startFolder: () => undefined,
  settings: {
    // Codex trusts a hook by its place in the list, which is why ours only ever go at the end.
    ...hookTable({
      homeFolder,
      folder: '.codex',
      file: 'hooks.json',
      events: () =>
        unmatched('SessionStart UserPromptSubmit PreToolUse PostToolUse Stop Interrupt PreCompact SessionEnd'),
    }),
    timeout: 10,
    nextStep:
      'Start Codex, and trust the hooks when it asks you to review them: until then it skips them. Use `codex --no-daemon` for rewinds to restart it.',
  },
  transcript,
  launch: {
    program: 'codex',
    programPattern: /(^|\/)codex(\.js)?$/,
    flags: {
      switches: `--strict-config --oss --approve-for-me --dangerously-bypass-approvals-and-sandbox --dangerously-bypass-hook-trust
        --worktree --search --no-alt-screen --no-daemon --last --all --include-non-interactive`,
      withValue:
        '-c --config --enable --disable -m --model --local-provider -p --profile -s --sandbox -C --cd --add-dir -a --ask-for-approval',
      withValues: '-i --image',
      dropped: '-i --image -C --cd --worktree --last --all --include-non-interactive',
    },
    isHeadless: (args) => args.some((word) => /^(exec|e|review|app-server|mcp-server)$/.test(word)),
    whyShared: (args) => (args.includes('app-server') ? DAEMON : null),
    startsSilently: true,
    sessionArguments: (session, isNew) => (isNew ? [] : ['resume', session]),
  },
};
