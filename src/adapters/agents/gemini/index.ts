import type { Adapter } from '../adapter.ts';
import { hookTable, unmatched } from '../hook-table.ts';
import { textOf } from '../payload.ts';
import { parseEvent, TOOL_MATCHER } from './events.ts';
import { homeFolder, transcript } from './transcript.ts';

export const gemini: Adapter = {
  name: 'gemini',
  title: 'Gemini CLI',
  recognises: (payload) => textOf(payload.transcript_path)?.includes('/.gemini/tmp/') ?? false,
  parseEvent,
  startFolder: () => undefined,
  settings: {
    ...hookTable({
      homeFolder,
      folder: '.gemini',
      file: 'settings.json',
      events: () => ({
        ...unmatched('SessionStart BeforeAgent AfterAgent SessionEnd'),
        PreCompress: 'manual',
        BeforeTool: TOOL_MATCHER,
        AfterTool: TOOL_MATCHER,
      }),
    }),
    timeout: 10_000,
    nextStep: 'Restart Gemini CLI. It runs hooks only in folders that you have told it to trust.',
  },
  transcript,
  launch: {
    program: 'gemini',
    programPattern: /(^|\/)gemini(\.js)?$/,
    flags: {
      switches: '-d --debug --skip-trust -s --sandbox -y --yolo --screen-reader --raw-output --accept-raw-output-risk',
      withValue: '-m --model -i --prompt-interactive --approval-mode --session-file --session-id',
      withValues:
        '--policy --admin-policy --allowed-mcp-server-names --allowed-tools -e --extensions --include-directories',
      dropped: '-i --prompt-interactive -w --worktree -r --resume --session-file --session-id',
    },
    isHeadless: (args) => args.some((word) => /^(-p|--prompt(=.*)?|--(experimental-)?acp)$/.test(word)),
    sessionArguments: (session, isNew) => [isNew ? '--session-id' : '--resume', session],
  },
};
